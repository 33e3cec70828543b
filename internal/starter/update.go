package starter

import (
	"bytes"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"syscall"

	"golang.org/x/mod/modfile"

	"github.com/raftlab/raftlab/internal/fileio"
)

// keptFolder holds what updates have replaced. The go command ignores it for its dot.
const keptFolder = ".replaced"

// Updated says what [Update] did.
type Updated struct {
	Plan
	// KeptIn is the folder that has the replaced and removed files as they were.
	KeptIn string
	// Module is the path of the starter's module, and OldModule the one that raftlab gave it.
	Module, OldModule string
}

// Update brings the lab's files, its tests and the handouts of the starter in dir
// to this release's, and adds the labs that it lacks. It first copies each file
// that it replaces or removes. If it fails, it may be run again.
func Update(dir string) (done Updated, err error) {
	latest, err := New()
	if err != nil {
		return done, err
	}
	dir = filepath.Clean(dir)
	old, err := readOlder(dir, modfile.ModulePath(latest["go.mod"]))
	if err != nil {
		return done, err
	}
	old.manifests = append(old.manifests, latest.manifest())
	files, err := old.renamed(latest)
	if err != nil {
		return done, err
	}
	plan, err := old.plan(files)
	if err != nil {
		return done, err
	}
	keptIn, err := keep(dir, slices.Concat(plan.Replaced, plan.Removed))
	if err != nil {
		return done, err
	}
	done = Updated{Plan: *plan, KeptIn: keptIn, Module: old.module, OldModule: old.ours}
	return done, plan.carryOut(dir, files.manifest().text())
}

// keep copies files to a new folder, so that no update overwrites what an earlier one kept.
func keep(dir string, names []string) (folder string, err error) {
	if len(names) == 0 {
		return "", nil
	}
	copies := Files{}
	for _, name := range names {
		if copies[name], err = fs.ReadFile(os.DirFS(dir), name); err != nil {
			return "", err
		}
	}
	if err := write(dir, keptFolder+"/.gitignore", []byte("*\n")); err != nil {
		return "", err
	}
	if folder, err = os.MkdirTemp(filepath.Join(dir, keptFolder), ""); err != nil {
		return "", err
	}
	return folder, copies.Write(folder)
}

// carryOut writes the manifest last, so that another try still knows the old files.
func (p *Plan) carryOut(dir string, manifest []byte) error {
	for _, name := range p.Removed {
		if err := os.Remove(filepath.Join(dir, filepath.FromSlash(name))); err != nil {
			return err
		}
		for folder := path.Dir(name); folder != "."; folder = path.Dir(folder) {
			_ = syscall.Rmdir(filepath.Join(dir, filepath.FromSlash(folder))) // it fails unless the folder is empty
		}
	}
	for _, name := range slices.Sorted(maps.Keys(p.contents)) {
		if err := write(dir, name, p.contents[name]); err != nil {
			return err
		}
	}
	if old, _ := fs.ReadFile(os.DirFS(dir), manifestFile); bytes.Equal(withLF(old), manifest) {
		return nil
	}
	return write(dir, manifestFile, manifest)
}

func write(dir, name string, content []byte) error {
	target := filepath.Join(dir, filepath.FromSlash(name))
	if err := os.MkdirAll(filepath.Dir(target), 0o777); err != nil {
		return err
	}
	return fileio.WriteBytes(target, content)
}
