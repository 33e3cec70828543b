package record

import (
	"cmp"
	"slices"
	"strings"
)

// Cause is one finding, with all the tests that it broke. The first is the one that it tells of.
type Cause struct {
	Finding
	Tests []string `json:"tests"`
}

// GroupByCause joins the findings that have the same Cause. The surest comes first, since a guess
// is often an echo of it. Of equals, one that names a rule does, then the worst, and then the one of the earliest test.
func GroupByCause(causes []Cause) []Cause {
	groups := []Cause{}
	for _, next := range causes {
		i := slices.IndexFunc(groups, func(group Cause) bool { return group.Cause == next.Cause && group.Certainty == next.Certainty })
		if i < 0 {
			next.Tests = slices.Clone(next.Tests)
			groups = append(groups, next)
			continue
		}
		groups[i].Tests = append(groups[i].Tests, next.Tests...)
		groups[i].Severity = slices.MinFunc([]Severity{groups[i].Severity, next.Severity}, Severity.Compare)
	}
	doubt := func(c Cause) int {
		return slices.Index([]Certainty{WrongStep, Symptom, Guess, Undiagnosed}, c.Certainty)
	}
	vagueness := func(c Cause) int { return slices.Index([]bool{false, true}, c.Forbids == "") }
	slices.SortStableFunc(groups, func(a, b Cause) int {
		return cmp.Or(doubt(a)-doubt(b), vagueness(a)-vagueness(b), a.Severity.Compare(b.Severity))
	})
	return groups
}

// Shared says what the finding's tests have in common. Only a wrong step is known to be their cause.
func (c *Cause) Shared() string {
	switch c.Certainty {
	case WrongStep:
		return "the same wrong step"
	case Undiagnosed:
		return "the same message"
	default:
		return "the same lines"
	}
}

// Explain tells a failure, with the finding after its summary.
func (c *Cause) Explain(failure *Check) string {
	seen := *failure
	if len(c.Story) > 0 { // it says all that the evidence would
		seen.Evidence = nil
	}
	lines := append([]string{seen.Summary()}, c.Lines()...)
	if rest := seen.Lines()[1:]; len(rest) > 0 {
		lines = append(append(lines, "What the lab saw:"), rest...)
	}
	if len(c.Tests) > 1 {
		lines = append(lines, "These tests lead to "+c.Shared()+": "+strings.Join(c.Tests[1:], ", "))
	}
	return strings.Join(lines, "\n")
}
