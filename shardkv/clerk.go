package shardkv

import (
	"context"
	"sync"

	"github.com/raftlab/raftlab/kvraft"
	"github.com/raftlab/raftlab/kvraft/kvapi"
	"github.com/raftlab/raftlab/kvraft/rsm"
	"github.com/raftlab/raftlab/labrpc"
	"github.com/raftlab/raftlab/shardkv/controller"
	"github.com/raftlab/raftlab/shardkv/group"
	"github.com/raftlab/raftlab/shardkv/shardapi"
)

// Clerk is the client of the service. It is a kvraft clerk for each shard, which
// gives requests their identity and knows nothing of groups, on a transport that
// follows the shard from group to group. It is safe for concurrent use.
type Clerk struct {
	shards [shardapi.NShards]*kvraft.Clerk
	peers  *directory

	mu     sync.Mutex
	config shardapi.Config // the latest that it has heard of
}

// MakeClerk returns a clerk, which opens a shard's session when it first writes
// there. Dial returns an end to a server that a configuration names.
func MakeClerk(controllers []*labrpc.ClientEnd, dial func(server string) *labrpc.ClientEnd) *Clerk {
	ck := &Clerk{peers: newDirectory(controllers, dial)}
	for shard := range ck.shards {
		// Each Get goes outside the session, so that no row holds a value that was read.
		ck.shards[shard], _ = kvraft.NewClerk(ck.transport(shard), kvraft.ClerkOptions{SessionlessReads: true}) // these options are valid
	}
	return ck
}

// For returns the clerk of a key's shard, which must be given no key of another.
func (ck *Clerk) For(key string) *kvraft.Clerk { return ck.shards[shardapi.ShardOf(key)] }

// Do is [kvraft.Clerk.Do].
func (ck *Clerk) Do(ctx context.Context, command kvapi.Command) (kvapi.Result, error) {
	return ck.For(command.Key).Do(ctx, command)
}

// Get returns the value of key, or "" if it has none.
func (ck *Clerk) Get(key string) string { return ck.For(key).Get(key) }

// Put sets key to value.
func (ck *Clerk) Put(key, value string) { ck.For(key).Put(key, value) }

// Append adds value to the end of the value of key.
func (ck *Clerk) Append(key, value string) { ck.For(key).Append(key, value) }

// transport takes silence as it takes WrongGroup: either may mean that the shard has moved.
func (ck *Clerk) transport(shard int) kvraft.Transport {
	return func(ctx context.Context, request kvapi.Request) (kvapi.Reply, error) {
		for config := ck.known(); ctx.Err() == nil; config = ck.after(ctx, config) {
			if reply, served := ck.try(ctx, config, shard, request); served {
				return reply, nil
			}
		}
		return kvapi.Reply{}, ctx.Err()
	}
}

func (ck *Clerk) try(ctx context.Context, config shardapi.Config, shard int, request kvapi.Request) (reply kvapi.Reply, served bool) {
	gid := config.Shards[shard]
	owner := ck.peers.group(gid, config.Groups[gid])
	var answered bool
	if request.Command.Op == kvapi.Register {
		reply, answered = registerRPC.Round(ctx, owner, group.Registration{Shard: shard, Window: request.Window})
	} else {
		reply, answered = submitRPC.Round(ctx, owner, request)
	}
	return reply, answered && reply.Code != WrongGroup
}

func (ck *Clerk) known() shardapi.Config {
	ck.mu.Lock()
	defer ck.mu.Unlock()
	return ck.config
}

// after returns the configuration to try when one has failed. If there is no
// later one, the group needs time, for an election or for the shard to arrive.
func (ck *Clerk) after(ctx context.Context, tried shardapi.Config) shardapi.Config {
	answer, _ := ck.peers.ask(ctx, controller.ReadConfig{Num: -1})
	latest := answer.Config
	if latest.Num <= tried.Num {
		rsm.Pause(ctx, pollEvery)
	}
	ck.mu.Lock()
	defer ck.mu.Unlock()
	if latest.Num > ck.config.Num {
		ck.config = latest
	}
	return ck.config
}
