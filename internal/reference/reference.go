// Package reference joins the reference Raft and key/value service to the lab.
// Neither imports the other, so that the lab can test any implementation and
// the reference can be handed in like any student's.
package reference

import (
	"context"
	"errors"

	"github.com/raftlab/raftlab/kvraft"
	"github.com/raftlab/raftlab/kvraft/kvapi"
	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/linearizability"
	"github.com/raftlab/raftlab/raft"
	"github.com/raftlab/raftlab/raft/raftapi"
)

// Implementation is the whole reference, with the given options for its Raft.
func Implementation(options raft.Options) lab.Implementation {
	return lab.Implementation{
		Raft:     func(boot lab.Boot) lab.Node { return bareRaft(boot, options) },
		KV:       Design{Options: kvraft.Options{Raft: options}}.Node,
		Clerk:    clerk,
		Contract: lab.Contract{Snapshots: true, Sessions: true, Expiry: true, Windows: true},
	}
}

func bareRaft(boot lab.Boot, options raft.Options) lab.Node {
	persister, applyCh := mount(boot.Disk), make(chan raftapi.ApplyMsg)
	rf, err := raft.New(boot.Peers, boot.Me, raft.NewStorage(persister), applyCh, options)
	if err != nil {
		panic(err) // the lab never damages a disk
	}
	killed := make(chan struct{})
	node := nodeOf(rf, persister)
	node.Start, node.Snapshot = rf.Start, rf.Snapshot
	node.Kill = func() {
		rf.Kill()
		close(killed)
	}
	node.NextApply = func() (lab.Apply, bool) {
		select {
		case msg := <-applyCh:
			return lab.Apply(msg), true
		case <-killed:
			return lab.Apply{}, false
		}
	}
	return node
}

func mount(disk lab.Disk) *raftapi.Persister {
	persister := raftapi.MakePersister()
	persister.Save(disk.State, disk.Snapshot)
	return persister
}

func nodeOf(rf *raft.Raft, persister *raftapi.Persister) lab.Node {
	return lab.Node{
		Services: []any{rf},
		GetState: rf.GetState,
		Inspect:  func() record.Raft { return ShowRaft(rf.Status()) },
		Disk: func() lab.Disk {
			now := persister.Copy()
			return lab.Disk{State: now.ReadRaftState(), Snapshot: now.ReadSnapshot()}
		},
	}
}

func clerk(boot lab.ClerkBoot) lab.Clerk {
	ck := kvraft.MakeClerk(boot.Shuffled)
	return func(ctx context.Context, input linearizability.Input) linearizability.Output {
		return Output(ck.Do(ctx, Command(input)))
	}
}

// Command turns an operation of a history into the service's terms.
func Command(input linearizability.Input) kvapi.Command {
	return kvapi.Command{Op: kvapi.Op(input.Kind), Key: input.Key, Value: input.Value, Amount: input.Amount}
}

// Input turns a business command, or a Read, into a history's terms.
func Input(command kvapi.Command) linearizability.Input {
	if command.Op == kvapi.Read {
		command.Op = kvapi.Get
	}
	return linearizability.Input{Kind: linearizability.Kind(command.Op), Key: command.Key, Value: command.Value, Amount: command.Amount}
}

// Output turns what a clerk's Do returned into a history's terms.
func Output(result kvapi.Result, err error) linearizability.Output {
	switch {
	case errors.Is(err, kvapi.ErrNotSent):
		return linearizability.Output{Outcome: linearizability.Failed}
	case err != nil:
		return linearizability.Output{Outcome: linearizability.Unknown}
	}
	return linearizability.Output{Outcome: linearizability.OK, Value: result.Value, Refusal: linearizability.Refusal(result.Refusal)}
}
