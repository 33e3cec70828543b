package delivery

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/raftlab/raftlab/internal/fileio"
	"github.com/raftlab/raftlab/internal/grading/report"
	"github.com/raftlab/raftlab/lab/record"
)

// Records is a folder that keeps the record of each failure.
type Records string

// Claim makes the folder, unless it would be among the inputs.
func (r Records) Claim(inputs ...string) error {
	if err := fileio.Spare(string(r), nil, inputs...); err != nil {
		return err
	}
	return fileio.MarkOutput(string(r))
}

// Keep saves the run of a submission's test, and notes the file in the test.
func (r Records) Keep(name string, test *report.Test, run *record.Record) error {
	folder := filepath.Join(string(r), fileio.FileName(name))
	if err := os.MkdirAll(folder, 0o750); err != nil {
		return err
	}
	test.Record = filepath.Join(folder, fmt.Sprintf("%s-%d.jsonl", fileio.FileName(strings.ReplaceAll(test.Name, "/", "-")), test.Seed))
	return SaveRecord(test.Record, run)
}

// SaveRecord writes a record to a file, whole or not at all.
func SaveRecord(file string, run *record.Record) error {
	return fileio.Write(file, func(w io.Writer) error { return record.Write(w, run) })
}
