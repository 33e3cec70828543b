package flawed

import (
	"slices"

	"github.com/raftlab/raftlab/internal/lesson/reference"
	"github.com/raftlab/raftlab/kvraft/machine"
	"github.com/raftlab/raftlab/shardkv"
)

func shardRule(wrap func(shardkv.Rules) shardkv.Rules) Flaw {
	return func(d *reference.Design) { d.Sharding = wrap(d.ShardRules()) }
}

// dataOnly takes a shard to be its keys, and leaves its sessions behind.
type dataOnly struct{ shardkv.Rules }

func (r dataOnly) Pack(shard machine.State) []byte {
	shard.Sessions = nil
	return r.Rules.Pack(shard)
}

// eagerOwner serves whatever the configuration assigns to its group.
type eagerOwner struct{ shardkv.Rules }

func (eagerOwner) Serves(p shardkv.Placement, shard int) bool { return p.Config.Shards[shard] == p.GID }

// anyTransfer installs the first copy of an awaited shard that comes.
type anyTransfer struct{ shardkv.Rules }

func (anyTransfer) Awaits(p shardkv.Placement, t shardkv.Transfer) bool { return p.Awaited[t.Shard] }

// mapOrder stands for a range over a Go map, which begins at a place of each
// process's own. Here the place is the replica's number, so that a lesson repeats.
type mapOrder struct {
	shardkv.Rules
	replica int
}

func (r mapOrder) Order(groups map[int][]string) []int {
	gids := r.Rules.Order(groups)
	first := r.replica % max(1, len(gids))
	return slices.Concat(gids[first:], gids[:first])
}
