package timeline

import (
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/linearizability"
)

// History is the clients' operations, as Porcupine judges them.
type History struct {
	Verdict    string      `json:"verdict"`
	Summary    string      `json:"summary"`
	Operations []Operation `json:"operations,omitempty"` // in the order of their calls
}

// Operation is one request, with all its retries.
type Operation struct {
	Lane int    `json:"lane"`
	Text string `json:"text"` // "get name → A"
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
	result := linearizability.Check(operations, linearizability.Options{})
	h := History{Verdict: result.Verdict.String(), Summary: brief(result.Summary())}
	for _, o := range operations {
		shown := Operation{
			Lane: t.Moments[momentAt[o.Call]].Lane, Text: brief(o.String()), Call: momentAt[o.Call], Return: None,
		}
		if o.Output.Outcome != linearizability.Unknown {
			shown.Return = momentAt[o.Return]
		}
		h.Operations = append(h.Operations, shown)
	}
	for place, i := range result.Order {
		h.Operations[i].Order = place + 1
	}
	for _, i := range result.Witness {
		h.Operations[i].InCounterexample, h.Operations[i].Culprit = true, i == result.Violation.Culprit
	}
	return h
}

// Judged is all that a page's program is given of a run.
type Judged struct {
	*Timeline
	History History `json:"history"`
}
