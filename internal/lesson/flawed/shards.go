package flawed

import (
	"slices"

	"github.com/raftlab/raftlab/internal/lesson/reference"
	"github.com/raftlab/raftlab/kvraft/machine"
	"github.com/raftlab/raftlab/shardkv/controller"
	"github.com/raftlab/raftlab/shardkv/group"
)

func shardRule(wrap func(group.Rules) group.Rules) Flaw {
	return func(d *reference.Design) { d.Sharding = wrap(d.ShardRules()) }
}

// dataOnly takes a shard to be its keys, and leaves its sessions behind.
type dataOnly struct{ group.Rules }

func (r dataOnly) Pack(shard machine.State) []byte {
	shard.Sessions = nil
	return r.Rules.Pack(shard)
}

// eagerOwner serves whatever the configuration assigns to its group.
type eagerOwner struct{ group.Rules }

func (eagerOwner) Serves(p group.Placement, shard int) bool { return p.Config.Shards[shard] == p.GID }

// anyTransfer installs the first copy of an awaited shard that comes.
type anyTransfer struct{ group.Rules }

func (anyTransfer) Awaits(p group.Placement, t group.Transfer) bool { return p.Awaited[t.Shard] }

// mapOrder stands for a range over a Go map, which begins at a place of each
// process's own. Here the place is the replica's number, so that a lesson repeats.
func mapOrder(replica int) controller.Order {
	return func(groups map[int][]string) []int {
		gids := controller.ByGID(groups)
		first := replica % max(1, len(gids))
		return slices.Concat(gids[first:], gids[:first])
	}
}
