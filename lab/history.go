package lab

import (
	"slices"

	"github.com/raftlab/raftlab/internal/lab/check"
	"github.com/raftlab/raftlab/internal/lab/sim"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/linearizability"
)

// Operation is one entry of the history. It spans all retries of a request.
type Operation struct {
	Client *Client
	Input  linearizability.Input
	// Output is valid once Returned is set.
	Output   linearizability.Output
	Returned bool
	// ID is the Op of its events.
	ID int
}

// Call enters an operation in the history. Make it before the first attempt leaves.
func (cl *Client) Call(input linearizability.Input) *Operation {
	c := cl.cluster
	c.operations++
	op := &Operation{Client: cl, Input: input, ID: c.operations}
	cl.attempts = newAttempts(c.enter(record.Event{Kind: record.Call, Node: cl.Name, Op: op.ID, Input: &input}), input)
	cl.attempts.op = op.ID
	return op
}

// Begin is [Client.Call] for work that the history has no operation for, such
// as a change of configuration. The record gets a remark.
func (cl *Client) Begin(what string) record.Clue {
	clue := cl.cluster.Emit(record.Event{Kind: record.Note, Node: cl.Name, Text: "calls " + what})
	clue.Text = cl.Name + " calls " + what
	cl.attempts = newAttempts(clue, words(what))
	return clue
}

// Return enters what the client learned, with a remark such as an error's
// name. After an unknown outcome it may be called again with a better one.
func (op *Operation) Return(output linearizability.Output, remark string) {
	op.Output, op.Returned = output, true
	op.Client.cluster.enter(record.Event{Kind: record.Return, Node: op.Client.Name, Op: op.ID, Input: new(op.Input), Output: &output, Text: remark})
}

func (c *Cluster) enter(e record.Event) record.Clue {
	clue := c.Emit(e)
	e.Seq, e.At = clue.Seq, clue.At
	c.calls = append(c.calls, e)
	return clue
}

// CheckHistory has Porcupine judge the operations so far. It only describes
// the verdict: pass a check that did not hold to [Cluster.Fail], or any check
// to [Cluster.Emit].
func (c *Cluster) CheckHistory() *record.Check {
	history := (&record.Record{Events: c.calls}).History()
	for i := range history {
		history[i].Line = 0 // these events are in no file
	}
	var result linearizability.Result
	sim.Excuse(func() { result = linearizability.Check(history, linearizability.Options{}) })
	verdict := record.Linearizability.Broken(nil, "%s", result.Summary())
	switch result.Verdict {
	case linearizability.Linearizable:
		verdict.Status = record.Pass
	case linearizability.Inconclusive:
		verdict.Status = record.Inconclusive
	case linearizability.NotLinearizable:
		if result.Violation != nil {
			verdict.Op = c.calls[history[result.Violation.Culprit].Call-1].Op
		}
		for _, i := range result.Witness {
			op := history[i]
			verdict.Nodes, verdict.Evidence = append(verdict.Nodes, op.Client), append(verdict.Evidence, c.calls[op.Call-1].Clue())
			if op.Return > 0 {
				verdict.Evidence = append(verdict.Evidence, c.calls[op.Return-1].Clue())
			}
		}
		slices.Sort(verdict.Nodes)
		evidence := check.InOrder(verdict.Evidence)
		verdict.Nodes, verdict.Evidence = slices.Compact(verdict.Nodes), evidence[max(0, len(evidence)-maxQuoted):]
	}
	return verdict
}

// maxQuoted bounds the calls and returns that a failure quotes.
const maxQuoted = 12

type words string

func (w words) String() string { return string(w) }
