package flawed

import (
	"crypto/sha256"
	"fmt"

	"github.com/raftlab/raftlab/internal/lesson/reference"
	"github.com/raftlab/raftlab/kvraft/kvapi"
	"github.com/raftlab/raftlab/kvraft/machine"
)

// rule decides a business operation, and may defer to the right policy.
type rule func(right machine.Policy, state *machine.State, request kvapi.Request) kvapi.Reply

type overruled struct {
	machine.Policy
	rule rule
}

func policy(wrong rule) Flaw {
	return func(d *reference.Design) { d.Policy = overruled{d.DedupPolicy(), wrong} }
}

func (p overruled) Apply(state *machine.State, request kvapi.Request) kvapi.Reply {
	if request.Command.Op.IsBusiness() {
		return p.rule(p.Policy, state, request)
	}
	return p.Policy.Apply(state, request)
}

func ok(result kvapi.Result) kvapi.Reply { return kvapi.Reply{Code: kvapi.OK, Result: result} }

// noDedup runs every entry of the log.
func noDedup(_ machine.Policy, state *machine.State, request kvapi.Request) kvapi.Reply {
	return ok(state.Execute(request.Command))
}

// keyedByNumber looks at q and not at s, so all clients share the first row.
func keyedByNumber(right machine.Policy, state *machine.State, request kvapi.Request) kvapi.Reply {
	request.Session = 1
	return right.Apply(state, request)
}

// keyedByClient looks at s and not at q, so a client seen before is a repeat.
func keyedByClient(right machine.Policy, state *machine.State, request kvapi.Request) kvapi.Reply {
	if session := state.Sessions[request.Session]; session != nil && session.Highest > 0 {
		return ok(session.Last.Result)
	}
	return right.Apply(state, request)
}

// doneFlag remembers that a request ran but not what it returned, and answers
// a retry from the present state.
func doneFlag(right machine.Policy, state *machine.State, request kvapi.Request) kvapi.Reply {
	if _, code := right.Lookup(state, request.Session, request.Seq); code == kvapi.OK {
		return ok(kvapi.Result{Value: state.Data[request.Command.Key]})
	}
	reply := right.Apply(state, request)
	if session := state.Sessions[request.Session]; session != nil {
		session.Last = machine.Saved{}
	}
	return reply
}

// commandDigest saves room: it keeps 32 bits of a hash in place of the last command.
func commandDigest(right machine.Policy, state *machine.State, request kvapi.Request) kvapi.Reply {
	hash := sha256.Sum256([]byte(request.Command.String()))
	digest := kvapi.Command{Op: kvapi.Op(fmt.Sprintf("hash-%x", hash[:4]))}
	if saved, code := right.Lookup(state, request.Session, request.Seq); code == kvapi.OK && saved.Command == digest {
		return ok(saved.Result)
	}
	reply := right.Apply(state, request)
	if session := state.Sessions[request.Session]; session != nil && session.Last.Command == request.Command {
		session.Last.Command = digest
	}
	return reply
}

// implicitSessions is helpful to a session that it does not know: it opens it.
func implicitSessions(right machine.Policy, state *machine.State, request kvapi.Request) kvapi.Reply {
	if state.Sessions[request.Session] == nil {
		state.Sessions[request.Session] = &machine.Session{}
	}
	return right.Apply(state, request)
}

// noTombstones forgets an id altogether when it ends.
type noTombstones struct{ machine.Policy }

func (p noTombstones) Apply(state *machine.State, request kvapi.Request) kvapi.Reply {
	defer clear(state.Tombstones)
	return p.Policy.Apply(state, request)
}
