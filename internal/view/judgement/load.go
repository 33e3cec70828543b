package judgement

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/raftlab/raftlab/internal/fileio"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/linearizability"
	"github.com/raftlab/raftlab/linearizability/historyfile"
)

// Load begins a report with the history at path, or on stdin if path is "-".
// It reads our own records too, and its errors name the file and the line.
func Load(path string, stdin io.Reader, opts historyfile.Options) (report Report, err error) {
	opts.ReadRecord = readRecord
	if path == "-" {
		report.Name = "standard input"
		report.File, err = historyfile.Read(stdin, opts)
	} else {
		report.Name = path
		report.File, err = readFile(path, opts)
	}
	if err == nil {
		return report, nil
	}

	where := report.Name
	if flaw, ok := errors.AsType[*historyfile.Error](err); ok {
		where, err = fmt.Sprintf("%s:%d", where, flaw.Line), flaw.Err
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return Report{}, errors.New(fileio.PrintableLine(where + ": " + err.Error()))
}

func readFile(path string, opts historyfile.Options) (*historyfile.File, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if info, err := file.Stat(); err == nil && info.Size() > historyfile.MaxSize {
		return nil, historyfile.ErrTooLarge
	}
	return historyfile.Read(file, opts)
}

// readRecord is stricter than a viewer of records need be: what is missing from
// one could be the very answer that is wrong.
func readRecord(r io.Reader) (linearizability.History, error) {
	const firstEventLine = 2
	run, err := record.Read(r)
	if err != nil {
		return nil, err
	}
	if run.Cut {
		return nil, &historyfile.Error{Line: firstEventLine + len(run.Events), Err: errors.New("the record is cut off before its end")}
	}
	called := map[int]bool{}
	for i, e := range run.Events {
		if e.Kind == record.Call {
			called[e.Op] = true
		} else if e.Kind == record.Return && !called[e.Op] {
			return nil, &historyfile.Error{Line: firstEventLine + i, Err: errors.New("this return has no call")}
		}
	}
	return run.History(), nil
}
