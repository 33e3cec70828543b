// Package submission turns what a TA points at into submissions that can be
// read: folders and archives, one student's or a whole class's. It never
// writes to them, and never reads through a link that leads out of one.
package submission

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/raftlab/raftlab/internal/fileio"
)

// The limits on one submission or archive. MIT's hand-in allows 20 MB.
const (
	maxFiles      = 20_000
	maxUnpacked   = 256 << 20
	maxSourceFile = 4 << 20
)

// Source is a submission that has been found but not yet opened.
type Source struct {
	Name string
	// Path is the folder or archive, as its user would type it.
	Path string
	// Member is set if Path is the archive of a whole class.
	Member bool

	location string // on disk; for a member, in the unpacked class
}

// Tree is an open submission.
type Tree struct {
	fs.FS
	// Raft is the folder, within the tree, of the student's Raft.
	Raft string

	root *os.Root
}

// Open finds the Raft in a submission. Archives are unpacked below scratch.
func (s Source) Open(scratch string) (*Tree, error) {
	tree, err := open(s.location, scratch)
	// Upload forms wrap a student's archive in a folder or in another archive.
	if wrapped, ok := errors.AsType[onlyAnArchive](err); ok {
		return open(wrapped.path, scratch)
	}
	return tree, err
}

type onlyAnArchive struct{ path string }

func (e onlyAnArchive) Error() string {
	return fmt.Sprintf("found no Raft, only %s inside another archive", filepath.Base(e.path))
}

func open(location, scratch string) (*Tree, error) {
	folder, err := asFolder(location, scratch)
	if err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(folder)
	if err != nil {
		return nil, err
	}
	found, err := readContents(root.FS())
	switch {
	case err != nil:
	case len(found.rafts) == 1:
		return &Tree{FS: root.FS(), Raft: found.rafts[0], root: root}, nil
	case len(found.rafts) == 0 && len(found.archives) == 1:
		err = onlyAnArchive{filepath.Join(folder, found.archives[0])}
	default:
		err = found.whyNoRoot()
	}
	return nil, errors.Join(err, root.Close())
}

// asFolder returns location itself, or the folder into which it was unpacked.
func asFolder(location, scratch string) (string, error) {
	info, err := os.Stat(location)
	if err != nil || info.IsDir() {
		return location, err
	}
	folder, err := os.MkdirTemp(scratch, "unpacked")
	if err != nil {
		return "", err
	}
	return folder, unpack(location, folder)
}

// Close releases the tree. What was unpacked goes with the scratch folder.
func (t *Tree) Close() error { return t.root.Close() }

// ReadFile returns the bytes of a file that is small enough to be source code.
func ReadFile(tree fs.FS, name string) ([]byte, error) {
	info, err := fs.Stat(tree, name)
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s is not a plain file", name)
	case info.Size() > maxSourceFile:
		return nil, fmt.Errorf("%s is larger than the limit of %d MB for a source file", name, maxSourceFile>>20)
	}
	return fs.ReadFile(tree, name)
}

// ReadText is [ReadFile] for text, which it returns as UTF-8.
func ReadText(tree fs.FS, name string) ([]byte, error) {
	data, err := ReadFile(tree, name)
	if err != nil {
		return nil, err
	}
	return fileio.DecodeText(data)
}
