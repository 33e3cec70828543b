package report

import (
	"fmt"
	"io"
	"slices"

	"github.com/raftlab/raftlab/internal/lab/progress"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/lab/scenario"
)

// Finding is one cause of failures, with the tests that it broke.
type Finding = record.Cause

// FindingOf returns the finding that a test is listed under, or nil.
func (s *Submission) FindingOf(test string) *Finding {
	if i := slices.IndexFunc(s.Findings, func(f Finding) bool { return slices.Contains(f.Tests, test) }); i >= 0 {
		return &s.Findings[i]
	}
	return nil
}

// PutScoredFindingsFirst moves to the end the findings that cost no points.
func (s *Submission) PutScoredFindingsFirst() {
	unscored := map[string]bool{}
	for _, t := range s.Tests {
		unscored[t.Name] = t.Unscored
	}
	rank := func(f Finding) int {
		if slices.ContainsFunc(f.Tests, func(test string) bool { return !unscored[test] }) {
			return 0
		}
		return 1
	}
	slices.SortStableFunc(s.Findings, func(a, b Finding) int { return rank(a) - rank(b) })
}

// writeFindings reports each cause once, by the first test that it broke.
func writeFindings(out io.Writer, s *Submission) {
	for _, f := range s.Findings {
		if i := slices.IndexFunc(s.Tests, func(t Test) bool { return len(f.Tests) > 0 && t.Name == f.Tests[0] }); i >= 0 && !s.isTooEarlyFor(s.Tests[i].Stage) {
			fmt.Fprint(out, "\n", s.Tests[i].TextWith(&f))
		}
	}
}

// isTooEarlyFor is true, for a student who grades their own work, of an unwritten
// stage that is built on another unwritten one. Its findings would only distract.
func (s *Submission) isTooEarlyFor(stage string) bool {
	isUnwritten := func(stage string) bool {
		return count(s.TestsOf(stage), Pass) == 0 && count(s.TestsOf(stage), Fail) > 0
	}
	return s.Progress != "" && isUnwritten(stage) && slices.ContainsFunc(s.Stages, func(other Stage) bool {
		return isUnwritten(other.Name) && progress.Needs(scenario.Stage(stage), scenario.Stage(other.Name))
	})
}

// TextWith is [Test.Text] with a finding after the first line of the test's cause.
func (t Test) TextWith(f *Finding) string {
	if f != nil && t.Failure != nil {
		t.Cause = f.Explain(t.Failure)
	}
	return t.Text()
}

// explained returns a test with the finding that explains it, or with a pointer
// to the test that its finding describes.
func (s *Submission) explained(t Test) *Test {
	switch f := s.FindingOf(t.Name); {
	case f == nil, t.Failure == nil:
	case f.Tests[0] == t.Name:
		t.Cause = f.Explain(t.Failure)
	case f.Certainty != record.Undiagnosed:
		t.Cause += "\nIt leads to " + f.Shared() + " as " + f.Tests[0] + "; see there."
	}
	return &t
}
