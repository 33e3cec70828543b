package submission

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
)

// contents is what a walk of a tree turned up.
type contents struct {
	rafts   []string // folders that could be the Raft to grade
	sources []string
	others  []string // files that are not Go
}

// A pattern finds these, not a parser, so that a Raft with a syntax error is
// still found and gets the compiler's message.
var (
	packageRaft = regexp.MustCompile(`(?m)^\s*package\s+raft\b`)
	funcMake    = regexp.MustCompile(`(?m)^\s*func\s+Make\s*\(`)
)

var errTooManyFiles = fmt.Errorf("it holds more than the limit of %d files", maxFiles)

// readContents looks for the Raft. A folder with the course's name for it outranks
// any other, so a backup such as raft_old is no rival to raft.
func readContents(tree fs.FS) (contents, error) {
	var (
		found contents
		seen  int
	)
	err := fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
		if seen++; seen > maxFiles {
			return errTooManyFiles
		}
		switch {
		case err != nil:
			return err
		case entry.IsDir() && name != "." && isVirtualEnv(tree, name):
			return fs.SkipDir
		case entry.IsDir() && name != "." && (isClutter(entry.Name()) || isDependencies(entry.Name()) || entry.Name() == "testdata"):
			return fs.SkipDir
		case entry.IsDir() || isClutter(entry.Name()):
		case IsSource(entry.Name()):
			found.sources = append(found.sources, name)
		case entry.Type().IsRegular():
			found.others = append(found.others, name)
		}
		return nil
	})
	if err != nil {
		return contents{}, err
	}

	named := slices.DeleteFunc(slices.Clone(found.sources), func(name string) bool { return !IsRaftFolder(path.Dir(name)) })
	if found.rafts = foldersWithMake(tree, named, func(makes int) bool { return makes > 0 }); found.rafts != nil {
		return found, nil
	}
	if found.rafts = foldersWithMake(tree, found.sources, func(makes int) bool { return makes == 1 }); found.rafts != nil {
		return found, nil
	}
	// With no Make anywhere, the build will say what the folder lacks.
	found.rafts = foldersWithMake(tree, named, func(int) bool { return true })
	return found, nil
}

// foldersWithMake returns the folders whose count of raft.Make functions is wanted.
func foldersWithMake(tree fs.FS, sources []string, wanted func(makes int) bool) []string {
	makes := map[string]int{}
	for _, name := range sources {
		// A file that cannot be read is reported if the build needs it.
		text, _ := ReadText(tree, name)
		count := 0
		if packageRaft.Match(text) && funcMake.Match(text) {
			count = 1
		}
		makes[path.Dir(name)] += count
	}
	var folders []string
	for folder, count := range makes {
		if wanted(count) {
			folders = append(folders, folder)
		}
	}
	slices.Sort(folders)
	return folders
}

func (c contents) archives(tree fs.FS) []string {
	return slices.DeleteFunc(slices.Clone(c.others), func(name string) bool {
		return !isArchive(name, func() (io.ReadCloser, error) { return tree.Open(name) })
	})
}

const oneOrClass = "grade the one that you mean or, if each is a student's, add --as class"

var errNoRaft = errors.New("found no Raft: no folder holds a package raft with one func Make")

// IsRaftFolder reports whether folder has a name that the course gives to Raft.
func IsRaftFolder(folder string) bool {
	name := strings.ToLower(path.Base(folder))
	return name == "raft" || name == "raft1"
}

// IsSource reports whether the go command would build a file of this name.
func IsSource(name string) bool {
	return strings.HasSuffix(name, ".go") && !strings.HasSuffix(name, "_test.go") &&
		!strings.HasPrefix(name, ".") && !strings.HasPrefix(name, "_")
}

// isClutter reports whether a name is one that tools leave behind.
func isClutter(name string) bool {
	return strings.HasPrefix(name, ".") || name == "__MACOSX" || name == "node_modules"
}

func isDependencies(name string) bool { return name == "vendor" }

func isVirtualEnv(tree fs.FS, folder string) bool {
	_, err := fs.Stat(tree, path.Join(folder, "pyvenv.cfg"))
	return err == nil
}
