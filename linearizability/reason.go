package linearizability

import (
	"cmp"
	"fmt"
	"strings"
)

// suspect is a pattern that fits, and the operation that it is about.
type suspect struct {
	pattern Pattern
	index   int
}

// name gives every pattern that fits.
func (v *Violation) name() string {
	var names []string
	for _, s := range v.suspects {
		names = append(names, string(s.pattern))
	}
	return cmp.Or(strings.Join(names, " or "), "impossible answer")
}

// Reason says in a sentence or two why the answer is wrong, and what would explain it.
func (v *Violation) Reason() string {
	culprit := v.mention(v.Culprit)
	seen, _ := v.answers()
	var suppositions []string
	for _, s := range v.suspects {
		suppositions = append(suppositions, v.supposition(s))
	}
	switch {
	case v.Pattern == StaleRead:
		return "The answer of " + culprit + " was already out of date when it was called."
	case len(suppositions) > 0:
		return "The answer fits if " + strings.Join(suppositions, ". It also fits if ") + "."
	case v.neverWritten:
		return fmt.Sprintf("No write that can have run before %s returned has the value %s.", culprit, seen)
	default:
		return fmt.Sprintf("No order of the operations up to %s lets it see %s. "+
			"The checker found no single lost, repeated or failed write that would explain it.", culprit, seen)
	}
}

func (v *Violation) supposition(s suspect) string {
	return v.mention(s.index) + map[Pattern]string{
		StaleRead:       " saw a state that was already out of date when it was called",
		LostWrite:       " left no trace, though it was acknowledged",
		AppliedTwice:    " took effect twice",
		FailedWriteSeen: " took effect, though it is logged as failed",
	}[s.pattern]
}

// mention gives "put k A (line 3)".
func (v *Violation) mention(index int) string {
	o := v.operations[index]
	return fmt.Sprintf("%s (%s)", o.Input, place(index, &o))
}
