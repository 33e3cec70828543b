package main

import (
	"bufio"
	"bytes"
	"context"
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

// loadRun plays the lesson of that name, or else reads the file.
func loadRun(ctx context.Context, source string) (*record.Record, error) {
	return untilInterrupted(ctx, func() (*record.Record, error) { return findRun(source) })
}

func findRun(source string) (*record.Record, error) {
	lesson, noLesson := traces.Find(source)
	if noLesson == nil {
		return traces.Play(lesson.Name, lesson.Script)
	}
	file, err := os.Open(source)
	if errors.Is(err, fs.ErrNotExist) && source == filepath.Base(source) && filepath.Ext(source) == "" {
		return nil, noLesson
	}
	if err != nil {
		return nil, errors.New(fileio.PrintableLine(err.Error()))
	}
	defer file.Close()
	return readRun(source, file)
}

// readRun tells a record from a script by its first character, which in no script is a brace.
func readRun(name string, file io.Reader) (*record.Record, error) {
	in := bufio.NewReader(fileio.NewTextReader(file))
	head, _ := in.Peek(in.Size()) // an error comes again with the next read
	if bytes.HasPrefix(bytes.TrimSpace(head), []byte("{")) {
		saved, err := record.Read(in)
		if err != nil {
			return nil, errors.New(fileio.PrintableLine(fmt.Sprintf("%s: %v", name, err)))
		}
		return saved, nil
	}
	script, err := io.ReadAll(io.LimitReader(in, traces.MaxScriptBytes+1))
	if err != nil {
		return nil, errors.New(fileio.PrintableLine(err.Error()))
	}
	return traces.Play(name, script)
}
