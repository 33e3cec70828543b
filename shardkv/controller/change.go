package controller

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"unicode/utf8"

	"github.com/raftlab/raftlab/kvraft/kvapi"
	"github.com/raftlab/raftlab/shardkv/shardapi"
)

// Change makes the next configuration. One of its fields is set.
type Change struct {
	Join  map[int][]string
	Leave []int
	Move  *Move
}

// Move gives one shard to one group.
type Move struct{ Shard, GID int }

// Validate says what is wrong with c, whatever the configuration.
func (c Change) Validate() error {
	if c.Move != nil && (c.Move.Shard < 0 || c.Move.Shard >= shardapi.NShards) {
		return fmt.Errorf("there is no shard %d", c.Move.Shard)
	}
	for gid, servers := range c.Join {
		if gid < 1 || len(servers) == 0 {
			return errors.New("a group needs a gid above 0, and a server")
		}
		if slices.ContainsFunc(servers, func(name string) bool { return !utf8.ValidString(name) }) {
			return errors.New("a server's name must be UTF-8")
		}
	}
	return nil
}

// Clone returns a copy that shares no memory with c.
func (c Change) Clone() Change {
	c.Join, c.Leave = maps.Clone(c.Join), slices.Clone(c.Leave)
	for gid, servers := range c.Join {
		c.Join[gid] = slices.Clone(servers)
	}
	if c.Move != nil {
		c.Move = new(*c.Move)
	}
	return c
}

// KeepsShards refuses a Join that would give a group other servers while its
// shards are on the old ones.
const KeepsShards kvapi.Code = "KEEPS_SHARDS"

// strands reports whether c is such a Join. That takes a group which was among
// the last to leave: it keeps its shards, and no move would bring them to the
// new servers.
func (c Change) strands(configs []shardapi.Config) bool {
	latest := len(configs) - 1
	held := configs[latest] // the last configuration that had groups
	for held.Num > 0 && len(held.Groups) == 0 {
		held = configs[held.Num-1]
	}
	for gid, servers := range c.Join {
		isSame := slices.Equal(slices.Sorted(slices.Values(servers)), slices.Sorted(slices.Values(held.Groups[gid])))
		if held.Num < latest && slices.Contains(held.Shards[:], gid) && !isSame {
			return true
		}
	}
	return false
}

// after returns the configuration that follows last. A group's servers do not
// change while it is present, so a Join of such a group is ignored. So are a Leave
// of one that is absent, and a Move to it.
func (c Change) after(last shardapi.Config, order Order) shardapi.Config {
	next := shardapi.Config{Num: last.Num + 1, Shards: last.Shards, Groups: map[int][]string{}}
	maps.Copy(next.Groups, c.Join)
	maps.Copy(next.Groups, last.Groups)
	for _, gid := range c.Leave {
		delete(next.Groups, gid)
	}
	if c.Move == nil {
		next.Shards = rebalance(last.Shards, order(next.Groups))
	} else if next.Groups[c.Move.GID] != nil {
		next.Shards[c.Move.Shard] = c.Move.GID
	}
	return next
}

// rebalance spreads the shards evenly over the groups, and moves the fewest.
func rebalance(owners [shardapi.NShards]int, gids []int) [shardapi.NShards]int {
	if len(gids) == 0 {
		return [shardapi.NShards]int{}
	}
	load := map[int]int{}
	for _, gid := range owners {
		load[gid]++
	}

	// Where the shards do not divide evenly, the groups that have most get the
	// larger shares, and so have less to give up.
	slices.SortStableFunc(gids, func(a, b int) int { return load[b] - load[a] })
	room := map[int]int{}
	for i := range owners {
		room[gids[i%len(gids)]]++
	}

	var moving []int
	for shard, gid := range owners {
		if room[gid] > 0 {
			room[gid]--
		} else {
			moving = append(moving, shard)
		}
	}
	for _, shard := range moving {
		gid := gids[slices.IndexFunc(gids, func(gid int) bool { return room[gid] > 0 })]
		owners[shard] = gid
		room[gid]--
	}
	return owners
}
