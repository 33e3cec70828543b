package linearizability

import (
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"
)

// Verdict is the judgement of a history.
type Verdict int

// The zero Verdict is Inconclusive, so nothing passes by default.
const (
	Inconclusive Verdict = iota
	Linearizable
	NotLinearizable
)

// String returns the verdict in words.
func (v Verdict) String() string {
	switch v {
	case Linearizable:
		return "linearizable"
	case NotLinearizable:
		return "not linearizable"
	default:
		return "inconclusive"
	}
}

// Result is what Check found. Operations are given as indexes into the history.
type Result struct {
	Verdict Verdict
	// Order is a linearization, if there is one: every operation with the
	// outcome OK, and those Unknown ones that it needs to have run.
	Order []int
	// Witness is the counterexample: a few operations, in the history's order,
	// that cannot be ordered whichever of the others ran. It is set if
	// NotLinearizable.
	Witness []int
	// Violation says what is wrong with the counterexample. It is nil otherwise.
	Violation *Violation
	// Undecided is the keys that ran out of budget, if Inconclusive.
	Undecided []string
	// Steps is the work done, in the unit of Options.Steps.
	Steps int64

	operations int
	obstacle   string // why it is inconclusive
}

// Violation is an answer that no correct server could have given.
type Violation struct {
	Key string
	// Culprit is the operation that got the first answer that cannot be right.
	// Until it returned, the history was linearizable, with the operations that
	// were still open counted as Unknown. Failed ones never count.
	Culprit int
	Pattern Pattern // empty unless one pattern alone fits
	// Possible is some answers that would have been right, given all that had
	// returned before. For a CAS they hold the values that it could have found.
	Possible           []Output
	PossibleIsComplete bool

	suspects     []suspect         // one for each pattern that fits
	neverWritten bool              // no write supplies what the culprit saw
	operations   map[int]Operation // the counterexample
}

// Summary says in one line what was found.
func (r Result) Summary() string {
	switch {
	case r.Violation != nil:
		v := r.Violation
		where := ""
		if v.Key != "" {
			where = " on key " + clip(v.Key, 0)
		}
		seen, possible := v.answers()
		return fmt.Sprintf("%s%s: saw %s; possible: %s", v.name(), where, seen, possible)
	case r.Verdict == Linearizable && r.operations == 0:
		return "the history is empty"
	case r.Verdict == Linearizable:
		return "one order explains every answer"
	case len(r.Undecided) > 1:
		return fmt.Sprintf("%s; %d keys are undecided", r.obstacle, len(r.Undecided))
	default:
		return r.obstacle
	}
}

// maxListed bounds the operations that Explain lists.
const maxListed = 20

// Explain gives the verdict and its reasons in a few lines, with no final
// newline. Control characters in keys and values are escaped.
func (r Result) Explain() string {
	var text strings.Builder
	fmt.Fprintf(&text, "%s: %s", r.Verdict, r.Summary())
	v := r.Violation
	if v == nil {
		return text.String()
	}

	text.WriteString("\nNo order of these operations gives these answers, whichever others ran:\n")
	listed := r.Witness
	if len(listed) > maxListed {
		end := max(slices.Index(listed, v.Culprit)+1, maxListed)
		listed = listed[end-maxListed : end]
		fmt.Fprintf(&text, "  (%d more are not listed)\n", len(r.Witness)-maxListed)
	}
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	var operations History
	for _, i := range listed {
		operations = append(operations, v.operations[i])
	}
	for n, words := range r.Describe(operations) {
		i, o := listed[n], operations[n]
		fmt.Fprintf(table, "  %s\t%s\t%s\t%s", place(i, &o), clip(o.Client, 0), o.span(), words)
		if i == v.Culprit {
			fmt.Fprint(table, "  ← impossible")
		}
		fmt.Fprintln(table)
	}
	_ = table.Flush() // a strings.Builder takes everything
	text.WriteString(v.Reason())
	return text.String()
}

// Describe words operations that are to be read side by side, as their String
// methods do. But of long values it keeps the parts that tell them from one
// another, and from the answers that were possible.
func (r Result) Describe(operations History) []string {
	var values []string
	for _, o := range operations {
		values = append(values, o.Input.Value, o.Input.Expect, o.Output.Value)
	}
	if r.Violation != nil {
		for _, answer := range r.Violation.Possible {
			values = append(values, answer.Value)
		}
	}
	show, lines := tellingApart(values), make([]string, len(operations))
	for i, o := range operations {
		lines[i] = o.Input.words(show) + " → " + o.Input.Kind.answer(o.Output, show)
	}
	return lines
}

// answers puts the wrong answer and the right ones into words. Long values are
// cut down to the part where they differ.
func (v *Violation) answers() (seen, possible string) {
	o := v.operations[v.Culprit]
	values := []string{o.saw()}
	for _, answer := range v.Possible {
		values = append(values, answer.Value)
	}
	kind, show := o.Input.Kind, tellingApart(values)
	word := func(answer Output) string {
		if kind == CAS {
			return kind.value(answer.Value, show)
		}
		return kind.answer(answer, show)
	}

	const room = 100
	var words []string
	for _, answer := range v.Possible {
		if len(strings.Join(words, ", ")) < room {
			words = append(words, word(answer))
		}
	}
	switch {
	case len(words) < len(v.Possible):
		words = append(words, "and others")
	case len(words) == 0:
		words = append(words, "not worked out")
	case !v.PossibleIsComplete:
		words = append(words, "perhaps others")
	}
	o.Output.Value = o.saw()
	return word(o.Output), strings.Join(words, ", ")
}

// place names an operation by its line, or else by its position from 1.
func place(index int, o *Operation) string {
	if o.Line > 0 {
		return fmt.Sprintf("line %d", o.Line)
	}
	return fmt.Sprintf("operation %d", index+1)
}

func (o *Operation) span() string {
	if o.Output.Outcome == Unknown {
		return fmt.Sprintf("[%d, ∞)", o.Call)
	}
	return fmt.Sprintf("[%d, %d]", o.Call, o.Return)
}
