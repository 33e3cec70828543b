package grade

import (
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"
)

const (
	scratchPrefix = "raftlab-grade-"
	// A grader holds lockFile for as long as it lives. It writes heldFile once it
	// has the lock, so that a folder just made does not look abandoned.
	lockFile, heldFile = "lock", "held"
)

// newScratch makes a folder for all that one grader writes. It first removes
// those of graders that were killed.
func newScratch() (folder string, lock *flock.Flock, err error) {
	temporary, err := filepath.Abs(os.TempDir())
	if err != nil {
		return "", nil, err
	}
	sweep(temporary)
	if folder, err = os.MkdirTemp(temporary, scratchPrefix); err != nil {
		return "", nil, err
	}
	// A worker may be another user, and must reach its own folder in this one.
	err = os.Chmod(folder, 0o711)
	lock = flock.New(filepath.Join(folder, lockFile))
	if held, _ := lock.TryLock(); held && err == nil { // without locks, nothing is swept
		err = os.WriteFile(filepath.Join(folder, heldFile), nil, 0o600)
	}
	if err != nil {
		return "", nil, errors.Join(err, lock.Close(), os.RemoveAll(folder))
	}
	return folder, lock, nil
}

// sweep drops its errors: what it cannot remove is another user's.
func sweep(temporary string) {
	entries, _ := os.ReadDir(temporary)
	for _, entry := range entries {
		if !entry.IsDir() || !strings.HasPrefix(entry.Name(), scratchPrefix) {
			continue
		}
		folder := filepath.Join(temporary, entry.Name())
		if _, err := os.Stat(filepath.Join(folder, heldFile)); err != nil {
			continue
		}
		lock := flock.New(filepath.Join(folder, lockFile), flock.SetFlag(os.O_RDWR))
		if abandoned, _ := lock.TryLock(); abandoned {
			_, _ = lock.Close(), os.RemoveAll(folder)
		}
	}
}
