// Package submission turns what a TA points at into submissions that can be
// read: folders and archives, one student's or a whole class's. It never
// writes to them, and never reads through a link that leads out of one.
package submission

import (
	"fmt"
	"io/fs"
	"os"
	"time"

	"github.com/raftlab/raftlab/internal/fileio"
	"github.com/raftlab/raftlab/internal/grading/report"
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
	// Member is set if Path is a whole class.
	Member bool
	// Layout names the layout to read it as, or is "" if its code is to tell.
	Layout string
	// Students and Submitted are what a course site's download says, if it does.
	Students  []report.Student
	Site      report.Site
	Late      bool
	Submitted time.Time

	uploads []upload // the newest first
}

// upload is a file or folder that was handed in.
type upload struct {
	name     string // as the student gave it
	location string // on disk; for a member of an archive, in the unpacked class
	// isLoose is true of a file that is no archive.
	isLoose bool
	refusal error
}

// Tree is an open submission.
type Tree struct {
	fs.FS
	// Raft is the folder, within the tree, of the student's Raft.
	Raft string
	// Notes names what else was handed in that might have been graded.
	Notes []string

	root *os.Root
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
