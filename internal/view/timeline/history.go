package timeline

import (
	"github.com/raftlab/raftlab/internal/fileio"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/linearizability"
)

// History is the clients' operations, as Porcupine judges them.
type History struct {
	Verdict string `json:"verdict"`
	Summary string `json:"summary"`
	// Reason explains a rejection. It numbers the operations from 1.
	Reason string `json:"reason,omitempty"`
	// Rejected is set if no order of the operations explains their answers.
	Rejected bool `json:"rejected"`
	// KnownAt is the first moment at which a reader has seen all that the verdict rests on.
	KnownAt    int         `json:"knownAt"`
	Operations []Operation `json:"operations,omitempty"` // in the order of their calls
}

// Operation is one request, with all its retries.
type Operation struct {
	Lane int    `json:"lane"`
	Text string `json:"text"` // "get name → A"
	// Request is the start of that text, "get name". Kind and Key are its parts.
	Request string `json:"request"`
	Kind    string `json:"kind"`
	Key     string `json:"key"`
	// Call and Return are moments. Return is None if the outcome stayed unknown.
	Call   int `json:"call"`
	Return int `json:"return"`
	// Order is its place in the linearization, from 1, or 0 if it has none.
	Order int `json:"order"`
	// InCounterexample marks the operations that cannot be ordered, and Culprit the
	// one among them that got an impossible answer.
	InCounterexample bool `json:"inCounterexample,omitempty"`
	Culprit          bool `json:"culprit,omitempty"`
}

// Judge checks the history in r, the record that t was made from. That can
// take far longer than [New], so a view asks only if it shows the answer.
func (t *Timeline) Judge(r *record.Record) History {
	momentAt := append([]int{None}, t.eventMoments...) // a history's stamps count events from 1
	operations := r.History()
	for i := range operations {
		operations[i].Line = 0 // so that the reason names it by its number, as a view does
	}
	result := linearizability.Check(operations, linearizability.Options{})
	h := History{Verdict: result.Verdict.String(), Summary: brief(result.Summary())}
	for _, o := range operations {
		shown := Operation{
			Lane: t.Moments[momentAt[o.Call]].Lane, Text: brief(o.String()), Call: momentAt[o.Call], Return: None,
			Request: brief(o.Input.String()), Kind: brief(string(o.Input.Kind)), Key: brief(o.Input.Key),
		}
		if o.Output.Outcome != linearizability.Unknown {
			shown.Return = momentAt[o.Return]
		}
		h.Operations = append(h.Operations, shown)
	}
	for place, i := range result.Order {
		h.Operations[i].Order = place + 1
	}
	if h.Rejected = result.Verdict == linearizability.NotLinearizable; h.Rejected {
		h.Reason = fileio.PrintableLine(result.Violation.Reason())
	}
	for _, i := range result.Witness {
		o := &h.Operations[i]
		o.InCounterexample, o.Culprit = true, i == result.Violation.Culprit
		h.KnownAt = max(h.KnownAt, o.Call, o.Return)
	}
	if len(result.Witness) == 0 {
		h.KnownAt = t.Steps[len(t.Steps)-1].First
	}
	return h
}

// Judged is all that a page's program is given of a run.
type Judged struct {
	*Timeline
	History History `json:"history"`
}
