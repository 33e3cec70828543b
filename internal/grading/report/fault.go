package report

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/raftlab/raftlab/lab/record"
)

// Severity is the kind of harm that a failure shows.
type Severity = record.Severity

// The severities.
const (
	Safety   = record.SafetyHarm
	Crash    = record.CrashHarm
	Liveness = record.LivenessHarm
	Race     = record.RaceHarm
	Budget   = record.BudgetHarm
)

// Severities lists them, worst first.
func Severities() []Severity { return record.Severities() }

// Severity is that of the rule that the test broke, or "" if it broke none.
func (t *Test) Severity() Severity {
	if t.Status != Fail || t.Rule == "" {
		return ""
	}
	return record.SeverityOf(t.Rule)
}

var sourceLine = regexp.MustCompile(`\bat (\S.*?\.go:\d+) in `)

// Lines returns the student's lines that a race or a death names, such as
// "raft/raft.go:120". Other failures are seen from outside, and have none.
func (t *Test) Lines() []string {
	wanted := map[string]int{"Data Race": 2, "Panic": 1, "Early Exit": 1}[t.Rule]
	var lines []string
	for _, match := range sourceLine.FindAllStringSubmatch(t.Cause, wanted) {
		lines = append(lines, match[1])
	}
	return slices.Compact(lines)
}

// Fault is the failures that look alike: one rule and, for a race or a death,
// a line in common. No diagnosis goes into it, so a wrong guess costs no points.
type Fault struct {
	Rule     string
	Severity Severity
	Lines    []string
	// Tests is in the order of the stages.
	Tests []*Test
}

// Summary gives "Data Race at raft/raft.go:12, raft/raft.go:80".
func (f Fault) Summary() string {
	if len(f.Lines) == 0 {
		return f.Rule
	}
	return f.Rule + " at " + strings.Join(f.Lines, ", ")
}

func (f Fault) isLike(other Fault) bool {
	isShared := func(line string) bool { return slices.Contains(other.Lines, line) }
	return f.Rule == other.Rule && (len(f.Lines)+len(other.Lines) == 0 || slices.ContainsFunc(f.Lines, isShared))
}

// Faults groups the tests that broke a rule, worst first.
func Faults(tests []*Test) []Fault {
	var faults []Fault
	for _, test := range tests {
		if test.Severity() == "" {
			continue
		}
		// A race between two lines joins the faults of both.
		joined := Fault{test.Rule, test.Severity(), test.Lines(), []*Test{test}}
		var others []Fault
		for _, fault := range faults {
			if fault.isLike(joined) {
				joined.Lines, joined.Tests = slices.Concat(fault.Lines, joined.Lines), slices.Concat(fault.Tests, joined.Tests)
			} else {
				others = append(others, fault)
			}
		}
		slices.Sort(joined.Lines)
		joined.Lines = slices.Compact(joined.Lines)
		slices.SortFunc(joined.Tests, func(a, b *Test) int { return slices.Index(tests, a) - slices.Index(tests, b) })
		faults = append(others, joined)
	}
	slices.SortFunc(faults, func(a, b Fault) int {
		return cmp.Or(a.Severity.Compare(b.Severity), slices.Index(tests, a.Tests[0])-slices.Index(tests, b.Tests[0]))
	})
	return faults
}

// Worst returns the gravest of the scored failures that give a submission its status, or nil.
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
