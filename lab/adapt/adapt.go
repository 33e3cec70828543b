// Package adapt joins code that is written against raftapi and kvapi to the lab.
package adapt

import (
	"errors"

	"github.com/raftlab/raftlab/kvraft/kvapi"
	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/linearizability"
	"github.com/raftlab/raftlab/raft/raftapi"
)

// Persister returns one that holds a server's disk, and whose saves the lab sees.
func Persister(boot lab.Boot) *raftapi.Persister {
	persister := raftapi.MakePersister()
	persister.Save(boot.Disk.State, boot.Disk.Snapshot)
	persister.Intercept(boot.Report.Save)
	return persister
}

// Node returns a node that serves rf's RPCs and saves to persister. It has no
// applyCh: it is for a service to add itself to, or for [Bare] to complete.
func Node(rf raftapi.Raft, persister *raftapi.Persister) lab.Node {
	node := lab.Node{
		Services: []any{rf},
		GetState: rf.GetState,
		Kill:     rf.Kill,
		Disk: func() lab.Disk {
			now := persister.Copy()
			return lab.Disk{State: now.ReadRaftState(), Snapshot: now.ReadSnapshot()}
		},
	}
	if rf, ok := rf.(raftapi.Reconfigurable); ok {
		node.ProposeMembers = rf.ProposeMembers
	}
	return node
}

// Bare returns the node of a Raft that has the lab for its service.
func Bare(rf raftapi.Raft, persister *raftapi.Persister, applyCh <-chan raftapi.ApplyMsg) lab.Node {
	node, killed := Node(rf, persister), make(chan struct{})
	node.Start, node.Snapshot = rf.Start, rf.Snapshot
	node.Kill = func() {
		rf.Kill()
		close(killed)
	}
	node.NextApply = func() (lab.Apply, bool) {
		select {
		case msg, open := <-applyCh:
			return lab.Apply(msg), open
		case <-killed:
			return lab.Apply{}, false
		}
	}
	return node
}

// Command gives an operation of a history as a clerk takes it.
func Command(input linearizability.Input) kvapi.Command {
	return kvapi.Command{Op: kvapi.Op(input.Kind), Key: input.Key, Value: input.Value, Amount: input.Amount}
}

// Output gives what a clerk's Do returned as a history holds it.
func Output(result kvapi.Result, err error) linearizability.Output {
	switch {
	case errors.Is(err, kvapi.ErrNotSent):
		return linearizability.Output{Outcome: linearizability.Failed}
	case err != nil:
		return linearizability.Output{Outcome: linearizability.Unknown}
	}
	return linearizability.Output{Outcome: linearizability.OK, Value: result.Value, Refusal: linearizability.Refusal(result.Refusal)}
}
