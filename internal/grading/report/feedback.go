package report

import (
	"bufio"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/raftlab/raftlab/internal/fileio"
)

// writeFeedback writes what one student is told, to be read in their own folder.
func (s *Submission) writeFeedback(w io.Writer) error {
	out := bufio.NewWriter(w)
	writeSubmission(out, s.ForStudent())
	return out.Flush()
}

// feedbackMark is a file in each folder of feedback.
const feedbackMark = ".raftlab-feedback"

// ClaimFeedback makes a folder ready. It refuses one that holds someone else's work.
func ClaimFeedback(folder string) error {
	if err := os.MkdirAll(folder, 0o750); err != nil {
		return err
	}
	entries, err := os.ReadDir(folder)
	if err != nil {
		return err
	}
	if len(entries) > 0 && !slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() == feedbackMark }) {
		return fmt.Errorf("%s holds files that raftlab did not write; choose another folder for the feedback", folder)
	}
	return os.WriteFile(filepath.Join(folder, feedbackMark), nil, 0o600)
}

var unsafeInName = regexp.MustCompile(`[^\pL\pN\pM ,&()'+=@_-]+`)

// SaveFeedback writes a text for each submission into a folder that has been claimed.
func (r *Report) SaveFeedback(folder string) error {
	taken := map[string]bool{}
	for i := range r.Submissions {
		s := &r.Submissions[i]
		stem := fmt.Sprintf("%.60s", unsafeInName.ReplaceAllString(s.Name, "_"))
		name := stem
		for n := 2; taken[strings.ToLower(name)]; n++ { // as some disks do not tell the cases apart
			name = fmt.Sprintf("%s (%d)", stem, n)
		}
		taken[strings.ToLower(name)] = true
		if err := fileio.Write(filepath.Join(folder, name+".txt"), s.writeFeedback); err != nil {
			return err
		}
	}
	return nil
}
