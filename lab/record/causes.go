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

// GroupByCause joins the causes that tell of one mistake, and puts the worst first.
// Of equals, the surer and then the earlier comes first.
func GroupByCause(causes []Cause) []Cause {
	certainties := []Certainty{WrongStep, Symptom, Guess, Undiagnosed}
	bySureness := func(a, b Cause) int {
		return slices.Index(certainties, a.Certainty) - slices.Index(certainties, b.Certainty)
	}
	worstFirst := func(a, b Cause) int { return cmp.Or(a.Severity.Compare(b.Severity), bySureness(a, b)) }

	groups := []Cause{}
	for _, next := range slices.SortedStableFunc(slices.Values(causes), func(a, b Cause) int { return cmp.Or(bySureness(a, b), worstFirst(a, b)) }) {
		i := slices.IndexFunc(groups, func(group Cause) bool { return group.explains(next.Finding) })
		if i < 0 {
			next.Tests = slices.Clone(next.Tests)
			groups = append(groups, next)
			continue
		}
		groups[i].Tests = append(groups[i].Tests, next.Tests...)
		groups[i].Severity = slices.MinFunc([]Severity{groups[i].Severity, next.Severity}, Severity.Compare)
	}
	slices.SortStableFunc(groups, worstFirst)
	return groups
}

// explains is true of the same cause, and of a less sure finding that points first at this one's function.
func (f *Finding) explains(other Finding) bool {
	if f.Cause == other.Cause {
		return true
	}
	return f.Certainty == WrongStep && other.Certainty != WrongStep && other.Severity != RaceHarm && len(other.Where) > 0 &&
		other.Where[0].File == f.Where[0].File && other.Where[0].Function == f.Where[0].Function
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
		lead := "The same cause broke"
		if c.Certainty != WrongStep {
			lead = "These failed alike"
		}
		lines = append(lines, lead+": "+strings.Join(c.Tests[1:], ", "))
	}
	return strings.Join(lines, "\n")
}
