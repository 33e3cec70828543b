// Package load finds what a command's NAME|FILE stands for: a lesson, a script or a saved record.
package load

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/raftlab/raftlab/internal/fileio"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/traces"
)

// Run plays a lesson or a script on the reference, or else reads a record.
func Run(name string) (*record.Record, error) {
	text, saved, err := find(name)
	if saved != nil || err != nil {
		return saved, err
	}
	if lesson, err := traces.Find(name); err == nil {
		name = lesson.Name
	}
	return traces.Play(name, text)
}

// Script returns the text of a lesson or a script.
func Script(name string) ([]byte, error) {
	text, saved, err := find(name)
	if saved != nil {
		return nil, fmt.Errorf("%s is the record of a run, and only a lesson or a script can be played on other code", fileio.PrintableLine(name))
	}
	return text, err
}

// find prefers a lesson to a file of the same name.
func find(name string) (script []byte, saved *record.Record, err error) {
	lesson, noLesson := traces.Find(name)
	if noLesson == nil {
		return lesson.Script, nil, nil
	}
	file, err := os.Open(name)
	if errors.Is(err, fs.ErrNotExist) && name == filepath.Base(name) && filepath.Ext(name) == "" {
		return nil, nil, noLesson
	}
	if err == nil {
		defer file.Close()
		script, saved, err = read(name, file)
	}
	if err != nil {
		return nil, nil, errors.New(fileio.PrintableLine(err.Error()))
	}
	return script, saved, nil
}

// read tells a record from a script by its first character, which in no script is a brace.
func read(name string, file io.Reader) (script []byte, saved *record.Record, err error) {
	in := bufio.NewReader(fileio.NewTextReader(file))
	head, _ := in.Peek(in.Size()) // an error comes again with the next read
	if !bytes.HasPrefix(bytes.TrimSpace(head), []byte("{")) {
		script, err = io.ReadAll(io.LimitReader(in, traces.MaxScriptBytes+1))
		return script, nil, err
	}
	if saved, err = record.Read(in); err != nil {
		return nil, nil, fmt.Errorf("%s: %w", name, err)
	}
	return nil, saved, nil
}
