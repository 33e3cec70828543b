package report

import (
	"cmp"

	"github.com/raftlab/raftlab/lab/record"
)

// Severity is that of the rule that the test broke, or "" if it broke none.
func (t *Test) Severity() record.Severity {
	if t.Status != Fail || t.Failure == nil {
		return ""
	}
	return cmp.Or(t.Failure.Severity, record.SafetyHarm)
}

// Worst returns the most serious of the scored failures that give a submission its status, or nil.
func (s *Submission) Worst() *Test {
	var worst *Test
	for i := range s.Tests {
		t := &s.Tests[i]
		if t.IsFailure() && !t.Unscored && t.Status == s.Status && (worst == nil || t.Severity().Compare(worst.Severity()) < 0) {
			worst = t
		}
	}
	return worst
}
