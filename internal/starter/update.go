package starter

import (
	"bytes"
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

	"github.com/raftlab/raftlab/internal/fileio"
)

// keptFolder holds what updates have replaced. The go command ignores it for its dot.
const keptFolder = ".replaced"

// labFolders are the lab's, with all that is below them.
var labFolders = []string{"lab", "labrpc", "linearizability", "raft/raftapi", "kvraft/kvapi", "shardkv/shardapi"}

// Updated says what [Update] did.
type Updated struct {
	Labs     []string // the folders that got a skeleton
	Added    int
	Replaced int    // or removed
	KeptIn   string // the folder that has those files as they were
}

// Update brings the lab's files and the handouts of the starter in dir to this
// release's, and adds the labs that it lacks. It changes no file of the
// student's, and keeps each file that it replaces. If it fails, it may be run again.
func Update(dir string) (Updated, error) {
	files, err := New()
	if err != nil {
		return Updated{}, err
	}
	u := updater{dir: filepath.Clean(dir)}
	u.tree = os.DirFS(u.dir)
	module, _ := fs.ReadFile(u.tree, "go.mod") // without one it is no starter
	if modfile.ModulePath(module) != modfile.ModulePath(files["go.mod"]) || !u.hasCode("lab/adapter") {
		return Updated{}, fmt.Errorf("%q is not a starter: name the folder that raftlab new wrote, which holds go.mod and lab/adapter", dir)
	}
	outdated, missing, err := u.compare(files)
	if err == nil {
		err = u.setAside(outdated)
	}
	for _, name := range missing {
		if err == nil {
			err = u.write(name, files[name])
		}
	}
	return u.Updated, err
}

type updater struct {
	Updated
	dir  string
	tree fs.FS
}

// compare returns the files that have to go, and those that are to be written.
func (u *updater) compare(files Files) (outdated, missing []string, err error) {
	for _, name := range slices.Sorted(maps.Keys(files)) {
		old, err := fs.ReadFile(u.tree, name)
		absent, folder := errors.Is(err, fs.ErrNotExist), path.Dir(name)
		switch {
		case err != nil && !absent:
			return nil, nil, err
		case !absent && isLabs(name) && !sameText(old, files[name]):
			outdated, missing = append(outdated, name), append(missing, name)
		case !absent:
		case isLabs(name) || !isCode(name):
			missing, u.Added = append(missing, name), u.Added+1
		case !u.hasCode(folder): // beside code of the student's own, a skeleton would not build
			missing, u.Added, u.Labs = append(missing, name), u.Added+1, append(u.Labs, folder)
		}
	}
	u.Labs = slices.Compact(u.Labs)
	for _, folder := range labFolders {
		err := fs.WalkDir(u.tree, folder, func(name string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() && isCode(name) && files[name] == nil {
				outdated = append(outdated, name) // it would clash with the file that took its place
			}
			return err
		})
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, nil, err
		}
	}
	return outdated, missing, nil
}

func isLabs(name string) bool {
	return path.Base(name) == "HANDOUT.md" || slices.ContainsFunc(labFolders, func(folder string) bool { return strings.HasPrefix(name, folder+"/") })
}

func isCode(name string) bool { return path.Ext(name) == ".go" && !strings.HasSuffix(name, "_test.go") }

func (u *updater) hasCode(folder string) bool {
	names, _ := fs.Glob(u.tree, folder+"/*.go") // the pattern is well formed
	return slices.ContainsFunc(names, isCode)
}

// sameText allows for the line endings that git gives a checkout on Windows.
func sameText(a, b []byte) bool {
	return bytes.Equal(bytes.ReplaceAll(a, []byte("\r\n"), []byte("\n")), b)
}

// setAside moves files to a new folder, so that no update overwrites what an earlier one kept.
func (u *updater) setAside(names []string) error {
	if len(names) == 0 {
		return nil
	}
	if err := u.write(keptFolder+"/.gitignore", []byte("*\n")); err != nil {
		return err
	}
	kept, err := os.MkdirTemp(filepath.Join(u.dir, keptFolder), "")
	if err != nil {
		return err
	}
	u.KeptIn = kept
	for _, name := range names {
		target := filepath.Join(kept, filepath.FromSlash(name))
		if err := os.MkdirAll(filepath.Dir(target), 0o777); err != nil {
			return err
		}
		if err := os.Rename(filepath.Join(u.dir, filepath.FromSlash(name)), target); err != nil {
			return err
		}
		u.Replaced++
	}
	return nil
}

func (u *updater) write(name string, content []byte) error {
	target := filepath.Join(u.dir, filepath.FromSlash(name))
	if err := os.MkdirAll(filepath.Dir(target), 0o777); err != nil {
		return err
	}
	return fileio.WriteBytes(target, content)
}
