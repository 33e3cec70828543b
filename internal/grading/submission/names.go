package submission

import (
	"fmt"
	"io/fs"
	"os"
	"strings"
	"syscall"
	"unicode/utf8"
)

// validName spells the bytes of a name that are not UTF-8 as a URL would. Such
// names come from old archivers, and neither JSON nor every disk can hold them.
func validName(name string) string {
	var valid strings.Builder
	for len(name) > 0 {
		r, size := utf8.DecodeRuneInString(name)
		if r == utf8.RuneError && size == 1 {
			fmt.Fprintf(&valid, "%%%02X", name[0])
		} else {
			valid.WriteString(name[:size])
		}
		name = name[size:]
	}
	return valid.String()
}

// rootFS is os.Root.FS without its refusal of names that are not UTF-8.
type rootFS struct{ root *os.Root }

func (r rootFS) Open(name string) (fs.File, error) {
	file, err := r.root.Open(name)
	if err != nil {
		return nil, err
	}
	return file, nil
}

// Stat does not open the file, which may be a pipe.
func (r rootFS) Stat(name string) (fs.FileInfo, error) { return r.root.Stat(name) }

// ReadDir does not open what is no folder, for the same reason.
func (r rootFS) ReadDir(name string) ([]fs.DirEntry, error) {
	if info, err := r.Stat(name); err == nil && !info.IsDir() {
		return nil, &fs.PathError{Op: "readdir", Path: name, Err: syscall.ENOTDIR}
	}
	return fs.ReadDir(struct{ fs.FS }{r}, name)
}
