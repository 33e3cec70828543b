package reference

import (
	"strconv"

	"github.com/raftlab/raftlab/kvraft/kvapi"
	"github.com/raftlab/raftlab/kvraft/machine"
)

// BusinessKeys runs an Add or a Withdraw once for each business key, such as
// the number of an order, which the command carries as its Value. The result
// goes into B as a receipt, in the same step, and so outlives any session.
type BusinessKeys struct{ machine.Policy }

// Apply implements [machine.Policy].
func (p BusinessKeys) Apply(state *machine.State, request kvapi.Request) kvapi.Reply {
	command := request.Command
	if command.Op != kvapi.Add && command.Op != kvapi.Withdraw || command.Value == "" {
		return p.Policy.Apply(state, request)
	}
	receipt := "receipt/" + command.Value
	_, done := state.Data[receipt]
	saved, _ := p.Lookup(state, request.Session, request.Seq)
	if !done || saved.Command == command {
		reply := p.Policy.Apply(state, request)
		if reply.Code == kvapi.OK {
			state.Data[receipt] = reply.Result.String()
		}
		return reply
	}

	// It is new to its session and old to the business, so it only reads the receipt.
	request.Command = kvapi.Command{Op: kvapi.Get, Key: receipt}
	reply := p.Policy.Apply(state, request)
	if _, err := strconv.ParseInt(reply.Result.Value, 10, 64); err != nil {
		reply.Result = kvapi.Result{Refusal: kvapi.Refusal(reply.Result.Value)}
	}
	return reply
}
