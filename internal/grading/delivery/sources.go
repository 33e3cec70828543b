package delivery

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/raftlab/raftlab/internal/fileio"
	"github.com/raftlab/raftlab/internal/starter"
)

// Sources is a folder with each student's own Go files in a folder of their own, which is what JPlag, Dolos and Moss read.
type Sources string

// sourcesMark says that all in its folder was written by [Sources.Keep], and may be replaced.
const sourcesMark = ".raftlab-sources"

// Claim makes the folder. It refuses one that is among the inputs, or that holds anything else.
func (s Sources) Claim(inputs ...string) error {
	folder := string(s)
	if err := fileio.Spare(folder, nil, inputs...); err != nil {
		return err
	}
	entries, err := os.ReadDir(folder)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if _, err := os.Stat(filepath.Join(folder, sourcesMark)); err != nil && len(entries) > 0 {
		return fmt.Errorf("%s is not empty; give --sources a new folder", folder)
	}
	return starter.Files{sourcesMark: nil}.Write(folder)
}

// Keep writes a submission's files, in place of the Go files that an earlier grade wrote for it.
func (s Sources) Keep(name string, files map[string][]byte) error {
	folder := filepath.Join(string(s), fileio.FileName(name))
	err := filepath.WalkDir(folder, func(file string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && filepath.Ext(file) == ".go" {
			return os.Remove(file)
		}
		return err
	})
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return starter.Files(files).Write(folder)
}
