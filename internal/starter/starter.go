// Package starter writes the module that a student works in.
//
// A starter has this project's own module path, so the lab's packages go into
// it unchanged, and so does the reference solution when that is to be tested.
package starter

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/raftlab/raftlab"
)

//go:embed adapter all:files released
var own embed.FS

// shared are the only modules that the lab's packages import.
var shared = []string{"github.com/anishathalye/porcupine", "golang.org/x/sync"}

// Files maps slash-separated paths to contents.
type Files map[string][]byte

// Lab returns the files of a starter that are not the student's: go.mod and
// go.sum, the lab's packages without their tests, and the worker in lab/adapter.
func Lab() (Files, error) {
	files := Files{}
	err := errors.Join(
		files.add(raftlab.Sources, ".", ""),
		files.add(own, "adapter", "lab/adapter"))
	if err != nil {
		return nil, err
	}
	maps.DeleteFunc(files, func(name string, _ []byte) bool {
		return strings.HasSuffix(name, "_test.go") || strings.Contains(name, "/testdata/")
	})
	return files, files.trimModule()
}

// New returns a whole starter: the lab, the skeletons, their tests and the handout.
func New() (Files, error) {
	files, err := Lab()
	if err != nil {
		return nil, err
	}
	student := Files{}
	err = student.add(own, "files", "")
	for name, content := range student {
		files[strings.TrimSuffix(name, ".txt")] = content
	}
	return files, err
}

// add copies the folder from of source to the folder to.
func (f Files) add(source fs.FS, from, to string) error {
	folder, err := fs.Sub(source, from)
	if err != nil {
		return err
	}
	return fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			f[path.Join(to, name)], err = fs.ReadFile(folder, name)
		}
		return err
	})
}

// trimModule cuts go.mod and go.sum down to the shared modules.
func (f Files) trimModule() error {
	module, err := modfile.ParseLax("go.mod", f["go.mod"], nil)
	if err != nil {
		return err
	}
	var requires, sums strings.Builder
	for _, r := range module.Require {
		if !slices.Contains(shared, r.Mod.Path) {
			continue
		}
		fmt.Fprintf(&requires, "\t%s %s\n", r.Mod.Path, r.Mod.Version)
		for line := range strings.Lines(string(f["go.sum"])) {
			if strings.HasPrefix(line, r.Mod.Path+" "+r.Mod.Version) {
				sums.WriteString(line)
			}
		}
	}
	f["go.mod"] = fmt.Appendf(nil, "module %s\n\ngo %s\n\nrequire (\n%s)\n", module.Module.Mod.Path, module.Go.Version, &requires)
	f["go.sum"] = []byte(sums.String())
	return nil
}

// Write puts the files under dir, in place of any with the same names.
func (f Files) Write(dir string) error {
	for name, content := range f {
		target := filepath.Join(dir, filepath.FromSlash(name))
		if err := os.MkdirAll(filepath.Dir(target), 0o777); err != nil {
			return err
		}
		if err := os.WriteFile(target, content, 0o666); err != nil {
			return err
		}
	}
	return nil
}

// Create writes a new starter in dir, which must be empty or absent. If it
// fails it leaves dir as it found it.
func Create(dir string) error {
	// As they stand, "" and "absent/.." name no folder, yet files joined to them land in this one.
	dir = filepath.Clean(dir)
	entries, err := os.ReadDir(dir)
	absent := errors.Is(err, fs.ErrNotExist)
	switch {
	case err != nil && !absent:
		return err
	case len(entries) > 0:
		return fmt.Errorf("%q is not empty (it holds %q); choose a new folder, or give --update if it is an older starter", dir, entries[0].Name())
	}
	files, err := New()
	if err != nil {
		return err
	}
	files[manifestFile] = files.manifest().text()
	if err = files.Write(dir); err != nil {
		for name := range files {
			top, _, _ := strings.Cut(name, "/")
			_ = os.RemoveAll(filepath.Join(dir, top)) // the first error is the one to report
		}
		if absent {
			_ = os.Remove(dir)
		}
	}
	return err
}
