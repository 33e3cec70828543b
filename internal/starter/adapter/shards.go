//go:build shards

package main

import (
	"context"

	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/lab/adapt"
	_ "github.com/raftlab/raftlab/lab/tests/shards"
	"github.com/raftlab/raftlab/linearizability"
	"github.com/raftlab/raftlab/shardkv"
	"github.com/raftlab/raftlab/shardkv/shardapi"
)

func init() {
	implementation.Sharded = lab.Sharding{
		Shards: shardapi.NShards, ShardOf: shardapi.ShardOf,
		Controller: startController, ControllerClerk: adapt.ControllerClerk(shardkv.MakeAdmin),
		Server: startGroupServer, Clerk: startShardClerk,
	}
}

func startController(boot lab.Boot) lab.Node {
	persister := adapt.Persister(boot)
	controller := shardkv.StartController(boot.Peers, boot.Me, persister)
	node := adapt.Node(controller.Raft(), persister)
	node.Services, node.Kill = append(node.Services, controller), controller.Kill
	return node
}

func startGroupServer(boot lab.Boot, group lab.ShardBoot) lab.Node {
	persister := adapt.Persister(boot)
	kv := shardkv.StartServer(boot.Peers, boot.Me, persister, boot.MaxRaftState, group.GID, group.Controllers, boot.Dial)
	node := adapt.Node(kv.Raft(), persister)
	node.Services, node.Kill = append(node.Services, kv), kv.Kill
	return node
}

func startShardClerk(boot lab.ClerkBoot) lab.Clerk {
	ck := shardkv.MakeClerk(boot.Shuffled, boot.Dial)
	return func(_ context.Context, input linearizability.Input) linearizability.Output {
		output := linearizability.Output{Outcome: linearizability.OK}
		switch input.Kind {
		case linearizability.Put:
			ck.Put(input.Key, input.Value)
		case linearizability.Append:
			ck.Append(input.Key, input.Value)
		default:
			output.Value = ck.Get(input.Key)
		}
		return output
	}
}
