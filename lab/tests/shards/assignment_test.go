package shards

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/raftlab/raftlab/lab"
)

// A controller is held to the moves that rebalanced needs, so no even assignment may need fewer or be missed.
func TestRebalancedIsEvenAndNoneIsNearer(t *testing.T) {
	const shards = 5
	isEven := func(config lab.ShardConfig) bool {
		gids, loads := byLoad(config), loadsOf(config)
		return strayShard(config) < 0 && loads[gids[0]] <= loads[gids[len(gids)-1]]+1
	}
	for seed := range uint64(30) {
		dice := rand.New(rand.NewPCG(seed, 0))
		old, groups := make([]int, shards), map[int][]string{}
		for shard := range old {
			old[shard] = dice.IntN(6)
		}
		for range 1 + dice.IntN(4) {
			groups[1+dice.IntN(6)] = nil
		}
		next := lab.ShardConfig{Shards: rebalanced(old, groups), Groups: groups}
		require.True(t, isEven(next), "%v", next)

		gids, other := gidsOf(next), lab.ShardConfig{Groups: groups}
		var try func()
		try = func() {
			if len(other.Shards) == shards {
				require.False(t, isEven(other) && movesBetween(old, other.Shards) < movesBetween(old, next.Shards), "%v to %v", old, other)
				return
			}
			for _, gid := range gids {
				other.Shards = append(other.Shards, gid)
				try()
				other.Shards = other.Shards[:len(other.Shards)-1]
			}
		}
		try()
	}
}

func TestAMoveThatRebalancesIsToldFromOneThatIsUndone(t *testing.T) {
	config := func(shards ...int) lab.ShardConfig {
		return lab.ShardConfig{Shards: shards, Groups: map[int][]string{1: nil, 2: nil}}
	}
	move, old := change{shard: 0, gid: 2}, config(1, 1, 2, 2)
	require.True(t, move.explains(old, config(2, 1, 2, 2)))
	require.False(t, move.explains(old, config(2, 1, 2, 1)))
	require.True(t, move.movesAmongOthers(old, config(2, 1, 2, 1)))
	require.False(t, move.movesAmongOthers(old, config(1, 2, 2, 1)))
}
