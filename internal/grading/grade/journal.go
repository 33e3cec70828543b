package grade

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/raftlab/raftlab/internal/fileio"
	"github.com/raftlab/raftlab/internal/grading/report"
)

const journalVersion = 1

// journal is a folder of the grades that an unfinished class has so far, one
// file each. It is not a cache: it goes when the class is done. With no name
// it keeps nothing.
type journal string

type journalEntry struct {
	Version int `json:"version"`
	// Fingerprint is of the code that was graded.
	Fingerprint string            `json:"fingerprint"`
	Submission  report.Submission `json:"submission"`
	Caveats     []string          `json:"caveats,omitempty"`
}

func (j journal) file(name string) string { return filepath.Join(string(j), hash(name)+".json") }

// recall returns the entry for a submission, if its code is as it was. An
// entry that cannot be read is as good as none: the work is done again.
func (j journal) recall(name, fingerprint string) (entry journalEntry, ok bool) {
	if j == "" {
		return entry, false
	}
	text, err := os.ReadFile(j.file(name))
	ok = err == nil && json.Unmarshal(text, &entry) == nil
	return entry, ok && entry.Version == journalVersion && entry.Fingerprint == fingerprint
}

func (j journal) note(entry journalEntry) error {
	if j == "" {
		return nil
	}
	entry.Version = journalVersion
	text, err := json.Marshal(entry)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(string(j), 0o700); err != nil {
		return err
	}
	return fileio.WriteBytes(j.file(entry.Submission.Name), text)
}

func (j journal) remove() error { return os.RemoveAll(string(j)) }

func hash(parts ...string) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", parts))
	return fmt.Sprintf("%x", sum[:8])
}

// recordsExist reports whether the files that a grade points to are still there.
func recordsExist(s report.Submission) bool {
	return !slices.ContainsFunc(s.Tests, func(t report.Test) bool {
		_, err := os.Stat(t.Record)
		return t.Record != "" && err != nil
	})
}
