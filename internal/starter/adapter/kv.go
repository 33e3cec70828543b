//go:build !raftonly && !alone

// The tag lets Raft be tested while kvraft does not build.

package main

import (
	"context"

	"github.com/raftlab/raftlab/kvraft"
	"github.com/raftlab/raftlab/kvraft/kvapi"
	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/lab/adapt"
	_ "github.com/raftlab/raftlab/lab/tests/kv"
	"github.com/raftlab/raftlab/linearizability"
)

// choosy is a server that says which of the optional stages it attempts.
type choosy interface {
	OptionalStages() (expiry, windows bool)
}

func init() {
	implementation.KV, implementation.Clerk = startServer, startClerk
	implementation.Sessions, implementation.Expiry, implementation.Windows = true, true, true
	if server, ok := any(new(kvraft.KVServer)).(choosy); ok {
		implementation.Expiry, implementation.Windows = server.OptionalStages()
	}
}

func startServer(boot lab.Boot) lab.Node {
	persister := adapt.Persister(boot)
	kv := kvraft.StartKVServer(boot.Peers, boot.Me, persister, boot.MaxRaftState)
	node := adapt.Node(kv.Raft(), persister)
	node.Services, node.Kill = append(node.Services, kv), kv.Kill
	return node
}

// startClerk uses the course's three calls where they serve, and Do for the rest.
func startClerk(boot lab.ClerkBoot) lab.Clerk {
	ck := kvraft.MakeClerk(boot.Shuffled)
	return func(ctx context.Context, input linearizability.Input) linearizability.Output {
		var result kvapi.Result
		_, limited := ctx.Deadline()
		switch command := adapt.Command(input); {
		case command.Op == kvapi.Get && !limited:
			result.Value = ck.Get(command.Key)
		case command.Op == kvapi.Put && !limited:
			ck.Put(command.Key, command.Value)
		case command.Op == kvapi.Append && !limited:
			ck.Append(command.Key, command.Value)
		default:
			return adapt.Output(ck.Do(ctx, command))
		}
		return adapt.Output(result, nil)
	}
}
