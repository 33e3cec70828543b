package lab

import (
	"fmt"
	"slices"

	"github.com/raftlab/raftlab/lab/internal/sim"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/labrpc"
	"github.com/raftlab/raftlab/linearizability"
)

// Client is a process outside the cluster. What it calls and what it is
// answered make the history that is checked for linearizability.
type Client struct {
	Name string
	// Ends reach the servers, in their order.
	Ends []*labrpc.ClientEnd

	cluster *Cluster
	owner   sim.Owner
}

// NewClient connects a client to every server.
func (c *Cluster) NewClient(name string) *Client {
	return &Client{Name: name, Ends: c.dialAll(name), cluster: c, owner: c.newOwner(name)}
}

// ClerkBoot returns what a clerk of this client's starts from.
func (cl *Client) ClerkBoot() ClerkBoot {
	shuffled := slices.Clone(cl.Ends)
	cl.cluster.dice.Shuffle(len(shuffled), func(i, j int) { shuffled[i], shuffled[j] = shuffled[j], shuffled[i] })
	return ClerkBoot{Servers: slices.Clone(cl.Ends), Shuffled: shuffled}
}

// Go runs work in a goroutine of the client's, and does not wait. Once work
// has returned, then runs in the script's goroutine, unless the client has
// crashed in between. Then may call Go again, but must not let time pass.
func (cl *Client) Go(work, then func()) {
	owner := cl.owner
	cl.cluster.spawn(owner, work, func() {
		if cl.owner == owner {
			then()
		}
	})
}

// Crash silences the client. Its requests in flight travel on.
func (cl *Client) Crash() {
	cl.cluster.Net.HangUp(cl.Ends...)
	cl.owner.Retire(killGrace)
	cl.owner = cl.cluster.newOwner(cl.Name)
	cl.cluster.mark(record.Event{Kind: record.Crash, Node: cl.Name}, cl.Name+" crashes")
}

// Restart gives a crashed client new [Client.Ends].
func (cl *Client) Restart() {
	cl.Ends = cl.cluster.dialAll(cl.Name)
	cl.cluster.mark(record.Event{Kind: record.Restart, Node: cl.Name}, cl.Name+" restarts")
}

// Operation is one entry of the history. It spans all retries of a request.
type Operation struct {
	Client *Client
	Input  linearizability.Input
	// Output is valid once Returned is set.
	Output   linearizability.Output
	Returned bool

	id int
}

// Call enters an operation in the history. Make it before the first attempt leaves.
func (cl *Client) Call(input linearizability.Input) *Operation {
	c := cl.cluster
	c.operations++
	op := &Operation{Client: cl, Input: input, id: c.operations}
	c.enter(record.Event{Kind: record.Call, Node: cl.Name, Op: op.id, Input: &input})
	return op
}

// Return enters what the client learned, with a remark such as an error's
// name. After an unknown outcome it may be called again with a better one.
func (op *Operation) Return(output linearizability.Output, remark string) {
	op.Output, op.Returned = output, true
	op.Client.cluster.enter(record.Event{Kind: record.Return, Node: op.Client.Name, Op: op.id, Output: &output, Text: remark})
}

func (c *Cluster) enter(e record.Event) {
	clue := c.Emit(e)
	e.Seq, e.At = clue.Seq, clue.At
	c.calls = append(c.calls, e)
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
	check := Linearizability.Broken(nil, "%s", result.Summary())
	switch result.Verdict {
	case linearizability.Linearizable:
		check.Status = record.Pass
	case linearizability.Inconclusive:
		check.Status = record.Inconclusive
	case linearizability.NotLinearizable:
		for _, i := range result.Witness {
			check.Nodes = append(check.Nodes, history[i].Client)
			check.Evidence = append(check.Evidence, c.operationClues(history[i])...)
		}
		slices.Sort(check.Nodes)
		check.Nodes, check.Evidence = slices.Compact(check.Nodes), lastOf(inOrder(check.Evidence), maxWitnessClues)
	}
	return check
}

// maxWitnessClues bounds the calls and returns that a failure quotes.
const maxWitnessClues = 12

func (c *Cluster) operationClues(op linearizability.Operation) []record.Clue {
	call := c.calls[op.Call-1]
	clues := []record.Clue{{Seq: call.Seq, At: call.At, Text: fmt.Sprintf("%s calls %v", op.Client, op.Input)}}
	if op.Return > 0 {
		answer := c.calls[op.Return-1]
		clues = append(clues, record.Clue{Seq: answer.Seq, At: answer.At, Text: fmt.Sprintf("%s gets %s for %v", op.Client, op.Answer(), op.Input)})
	}
	return clues
}
