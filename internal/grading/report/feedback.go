package report

import (
	"bufio"
	"io"
	"slices"
	"strings"
)

// forStudent returns the submission without what is for the staff alone: the
// flags, and every path of the machine that graded it.
func (s *Submission) forStudent() *Submission {
	own := *s
	own.Flags, own.Tests = nil, slices.Clone(s.Tests)
	for i := range own.Tests {
		t := &own.Tests[i]
		if at := strings.LastIndex(t.Replay, " --test "); at >= 0 {
			t.Replay = "raftlab replay ." + t.Replay[at:]
		}
		t.Record = ""
	}
	return &own
}

// WriteFeedback writes what one student is told, to be read in their own folder.
func (s *Submission) WriteFeedback(w io.Writer) error {
	out := bufio.NewWriter(w)
	writeSubmission(out, s.forStudent())
	return out.Flush()
}
