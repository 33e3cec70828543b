package report

import (
	"strings"

	"github.com/raftlab/raftlab/lab/record"
)

// This file reads what a stored report has only as words.

// upgrade fills in what earlier releases left unsaid.
func (r *Report) upgrade() {
	for _, s := range r.Submissions {
		// The first reports told an unscored test only by its having no points.
		for i, t := range s.Tests {
			s.Tests[i].Unscored = t.MaxScore == 0 && t.Status != Skipped && (t.Unscored || s.Deductions == nil)
			s.Tests[i].upgrade()
		}
		// There was one override at most. It could pass the maximum, and stopped at 0.
		if o := s.Override; o != nil && o.Changes == nil {
			o.Changes = []Change{{Points: o.Points, Added: o.Added, Meant: s.Score > s.MaxScore, Reason: o.Reason}}
			if o.Meant = o.Changes[0].Meant; o.Added {
				o.Changes[0].Points = s.Score.Plus(-o.Graded)
			}
		}
	}
}

func (t *Test) upgrade() {
	if at := strings.LastIndex(t.Replay, " --test "); at >= 0 && t.StudentsReplay == "" && t.Stage != ScriptStage {
		t.StudentsReplay = "raftlab replay ." + t.Replay[at:]
	}
	switch {
	case t.Failure != nil, t.Unattempted, t.Required:
	case t.Rule != "":
		t.Failure = record.ReadCheck(record.Status(t.Status), t.Rule, t.Cause)
	default:
		t.Unattempted, t.Required = strings.HasPrefix(t.Cause, NotAttempted), strings.HasSuffix(t.Cause, requiredNote)
	}
}

// MarshalText gives the summary.
func (w Warning) MarshalText() ([]byte, error) { return []byte(w.Summary), nil }

// UnmarshalText takes a summary, which begins with the rule.
func (w *Warning) UnmarshalText(summary []byte) error {
	w.Summary = string(summary)
	rule, _, _ := strings.Cut(w.Summary, ":")
	w.Rule, _, _ = strings.Cut(rule, " (§")
	return nil
}
