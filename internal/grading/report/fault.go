package report

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// Severity is the kind of harm that a failure shows.
type Severity string

// The severities.
const (
	Safety   Severity = "safety"   // a wrong answer, or state that would give one
	Crash    Severity = "crash"    // the process died or locked up
	Liveness Severity = "liveness" // no progress where there should be
	Race     Severity = "race"
	Budget   Severity = "budget" // too many messages, bytes or seconds
)

// Severities lists them, worst first.
func Severities() []Severity { return []Severity{Safety, Crash, Liveness, Race, Budget} }

// Compare orders severities worst first, and "" last.
func (s Severity) Compare(other Severity) int {
	order := append(Severities(), "")
	return cmp.Compare(slices.Index(order, s), slices.Index(order, other))
}

// severities goes by name, as that is all that a saved report has of a rule.
var severities = map[string]Severity{
	"Election Safety": Safety, "Terms Never Fall": Safety, "State Machine Safety": Safety, "Apply Order": Safety,
	"Leader Completeness": Safety, "Snapshot Integrity": Safety, "Linearizability": Safety, "Log Matching": Safety, "Leader Append-Only": Safety,
	"Majority Vote": Safety, "Majority Commit": Safety, "Session Contract": Safety, "Submit Contract": Safety,

	"Panic": Crash, "Early Exit": Crash, "Deadlock": Crash, "Busy Loop": Crash, "Hang": Crash, "Memory Limit": Crash,

	"Liveness": Liveness, "Stable Leader": Liveness, "Election Timeout": Liveness, "RPC Storm": Liveness,

	"Data Race": Race,

	"RPC Budget": Budget, "Speed": Budget, "Log Compaction": Budget, "CPU Limit": Budget,
}

// SeverityOf returns the severity of a rule, or "" if no rule has that name.
func SeverityOf(rule string) Severity { return severities[rule] }

// Severity is that of the rule that the test broke, or "" if it broke none.
func (t *Test) Severity() Severity {
	if t.Status != Fail || t.Rule == "" {
		return ""
	}
	return cmp.Or(SeverityOf(t.Rule), Safety)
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
