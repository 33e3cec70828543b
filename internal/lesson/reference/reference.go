// Package reference joins the reference Raft and key/value service to the lab.
// Neither imports the other, so that the lab can test any implementation and
// the reference can be handed in like any student's.
package reference

import (
	"context"
	"errors"

	"github.com/raftlab/raftlab/kvraft"
	"github.com/raftlab/raftlab/kvraft/kvapi"
	"github.com/raftlab/raftlab/kvsrv"
	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/lab/adapt"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/lab/scenario"
	"github.com/raftlab/raftlab/labrpc"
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
		Single:   singleServer(),
		Sharded:  Design{Options: kvraft.Options{Raft: options}}.Sharded(),
		Contract: scenario.StarterContract(),
	}
}

func bareRaft(boot lab.Boot, options raft.Options) lab.Node {
	persister, applyCh := adapt.Persister(boot), make(chan raftapi.ApplyMsg)
	rf, err := raft.New(boot.Peers, boot.Me, raft.NewStorage(persister), applyCh, options)
	if err != nil {
		return refusal(err)
	}
	node := adapt.Bare(rf, persister, applyCh)
	node.Inspect, node.Clock, node.TransferLeadership = inspector(rf, boot.Report), rf, rf.TransferLeadership
	return node
}

// refusal panics at any error but that of a damaged disk, which is a move's doing.
func refusal(err error) lab.Node {
	if !errors.Is(err, raft.ErrDamaged) {
		panic(err)
	}
	return lab.Node{Refusal: errors.Unwrap(err)}
}

// inspector is called at every poll, so it puts each command into words only once.
func inspector(rf *raft.Raft, report lab.Reporter) func() record.Raft {
	texts := map[any]string{}
	show := func(command any) string {
		if _, isRequest := command.(kvapi.Request); !isRequest {
			return showBriefly(command) // it may be of a type that cannot be a key
		}
		if _, known := texts[command]; !known {
			texts[command] = showBriefly(command)
		}
		return texts[command]
	}
	return func() record.Raft { return showRaft(rf.Status(), report.PeerName, show) }
}

func clerk(boot lab.ClerkBoot) lab.Clerk { return clerkOf(kvraft.MakeClerk(boot.Shuffled).Do) }

func clerkOf(do func(context.Context, kvapi.Command) (kvapi.Result, error)) lab.Clerk {
	return func(ctx context.Context, input linearizability.Input) linearizability.Output {
		return adapt.Output(do(ctx, adapt.Command(input)))
	}
}

// singleServer numbers its clerks, because random ids would make each record of a script different.
func singleServer() lab.SingleServer {
	single := adapt.SingleServer(kvsrv.StartKVServer, kvsrv.MakeClerk)
	single.Clerk = func(boot lab.ClerkBoot) lab.Clerk {
		numbered := func(server *labrpc.ClientEnd) *kvsrv.Clerk {
			return kvsrv.MakeClerkWithID(server, kvsrv.ClerkID(boot.Number))
		}
		return adapt.SingleServer(kvsrv.StartKVServer, numbered).Clerk(boot)
	}
	return single
}

// Input turns a business command, or a Read, into a history's terms.
func Input(command kvapi.Command) linearizability.Input {
	if command.Op == kvapi.Read {
		command.Op = kvapi.Get
	}
	return linearizability.Input{Kind: linearizability.Kind(command.Op), Key: command.Key, Value: command.Value, Amount: command.Amount}
}
