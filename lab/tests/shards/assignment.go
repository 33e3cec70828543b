package shards

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/raftlab/raftlab/lab"
)

// Many assignments of shards are right, so this file knows only their properties.

func gidsOf(config lab.ShardConfig) []int { return slices.Sorted(maps.Keys(config.Groups)) }

func loadsOf(config lab.ShardConfig) map[int]int {
	loads := map[int]int{}
	for _, gid := range config.Shards {
		loads[gid]++
	}
	return loads
}

// describeConfig gives "configuration 2 (groups 1 2; shards on 1 1 1 2 2)".
func describeConfig(config lab.ShardConfig) string {
	return fmt.Sprintf("configuration %d (groups %s; shards on %s)", config.Num, cmp.Or(spaced(gidsOf(config)), "none"), spaced(config.Shards))
}

func spaced(numbers []int) string { return strings.Trim(fmt.Sprint(numbers), "[]") }

func sameGroups(a, b lab.ShardConfig) bool { return maps.EqualFunc(a.Groups, b.Groups, slices.Equal) }

func sameAssignment(a, b lab.ShardConfig) bool {
	return sameGroups(a, b) && slices.Equal(a.Shards, b.Shards)
}

// strayShard returns a shard that is on no group although there are some, or -1.
func strayShard(config lab.ShardConfig) int {
	return slices.IndexFunc(config.Shards, func(gid int) bool {
		_, present := config.Groups[gid]
		return !present && len(config.Groups) > 0
	})
}

// byLoad lists the groups, those with most shards first.
func byLoad(config lab.ShardConfig) []int {
	gids, loads := gidsOf(config), loadsOf(config)
	slices.SortStableFunc(gids, func(a, b int) int { return loads[b] - loads[a] })
	return gids
}

// rebalanced returns one even assignment that the fewest moves reach. The
// groups that have most keep the odd shards.
func rebalanced(shards []int, groups map[int][]string) []int {
	gids := byLoad(lab.ShardConfig{Shards: shards, Groups: groups})
	room := map[int]int{}
	for i, gid := range gids {
		room[gid] = (len(shards) + len(gids) - 1 - i) / len(gids)
	}
	next := make([]int, len(shards))
	for shard, gid := range shards {
		if room[gid] > 0 {
			next[shard] = gid
			room[gid]--
		}
	}
	for _, gid := range gids {
		for range room[gid] {
			next[slices.Index(next, 0)] = gid
		}
	}
	return next
}

func movesBetween(from, to []int) (moves int) {
	for shard := range from {
		if from[shard] != to[shard] {
			moves++
		}
	}
	return moves
}

// change is a Join, a Leave or a Move.
type change struct {
	join       map[int][]string
	leave      []int
	shard, gid int
}

func (c change) isMove() bool { return c.join == nil && c.leave == nil }

func (c change) String() string {
	switch {
	case c.join != nil:
		return "Join of " + spaced(slices.Sorted(maps.Keys(c.join)))
	case c.leave != nil:
		return "Leave of " + spaced(c.leave)
	}
	return fmt.Sprintf("Move of shard %d to %d", c.shard, c.gid)
}

// movingOn returns the Move of a shard to the group after its own, if there is another.
func movingOn(config lab.ShardConfig, shard int) (move change, isPossible bool) {
	gids := gidsOf(config)
	if len(gids) < 2 {
		return change{}, false
	}
	shard %= len(config.Shards)
	return change{shard: shard, gid: gids[(slices.Index(gids, config.Shards[shard])+1)%len(gids)]}, true
}

// after returns a configuration that the change may make of old.
func (c change) after(old lab.ShardConfig) lab.ShardConfig {
	next := lab.ShardConfig{Num: old.Num + 1, Shards: slices.Clone(old.Shards), Groups: map[int][]string{}}
	maps.Copy(next.Groups, old.Groups)
	maps.Copy(next.Groups, c.join)
	for _, gid := range c.leave {
		delete(next.Groups, gid)
	}
	if c.isMove() {
		next.Shards[c.shard] = c.gid
	} else {
		next.Shards = rebalanced(old.Shards, next.Groups)
	}
	return next
}

// explains reports whether the change is what leads from old to next, however it spread the shards.
func (c change) explains(old, next lab.ShardConfig) bool {
	if c.isMove() {
		return sameAssignment(c.after(old), next)
	}
	return !sameGroups(old, next) && sameGroups(c.after(old), next)
}

// movesAmongOthers reports whether the change is a Move, and its shard is one of those that moved.
func (c change) movesAmongOthers(old, next lab.ShardConfig) bool {
	return c.isMove() && sameGroups(old, next) && old.Shards[c.shard] != c.gid && next.Shards[c.shard] == c.gid
}
