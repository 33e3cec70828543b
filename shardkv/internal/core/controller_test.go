package core

import (
	"maps"
	"math/bits"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/raftlab/raftlab/kvraft/kvapi"
	"github.com/raftlab/raftlab/kvraft/machine"
	"github.com/raftlab/raftlab/shardkv/shardapi"
)

func loads(config shardapi.Config) map[int]int {
	load := map[int]int{}
	for gid := range config.Groups {
		load[gid] = 0
	}
	for _, gid := range config.Shards {
		load[gid]++
	}
	return load
}

// fewestMoves tries every choice of the groups that get the larger share.
func fewestMoves(before shardapi.Config, gids []int) int {
	load, fewest := loads(before), shardapi.NShards
	for larger := range uint(1) << len(gids) {
		if bits.OnesCount(larger) == shardapi.NShards%len(gids) {
			moves := shardapi.NShards
			for i, gid := range gids {
				moves -= min(load[gid], shardapi.NShards/len(gids)+int(larger>>i&1))
			}
			fewest = min(fewest, moves)
		}
	}
	return fewest
}

func TestARebalanceIsEvenAndMovesTheFewest(t *testing.T) {
	dice, config := rand.New(rand.NewPCG(1, 1)), shardapi.Config{}
	for range 500 {
		a, b := 1+dice.IntN(12), 1+dice.IntN(12)
		change := []Change{
			{Join: map[int][]string{a: {"x"}, b: {"y"}}}, {Leave: []int{a, b}}, {Move: &Move{dice.IntN(shardapi.NShards), a}},
		}[dice.IntN(3)]
		next := change.after(config, SafeRules{})
		if change.Move == nil && len(next.Groups) > 0 {
			load, moves := slices.Collect(maps.Values(loads(next))), 0
			require.Len(t, load, len(next.Groups), "a shard is on an absent group")
			require.LessOrEqual(t, slices.Max(load)-slices.Min(load), 1)
			for shard, gid := range next.Shards {
				if gid != config.Shards[shard] {
					moves++
				}
			}
			require.Equal(t, fewestMoves(config, slices.Collect(maps.Keys(next.Groups))), moves, "%v to %v", config, next)
		}
		config = next
	}
}

func TestAChangeThatMakesNoSenseHereIsIgnored(t *testing.T) {
	config := Change{Join: map[int][]string{1: {"a"}}}.after(shardapi.Config{}, SafeRules{})
	for _, change := range []Change{{Join: map[int][]string{1: {"other"}}}, {Leave: []int{2}}, {Move: &Move{0, 2}}} {
		next := change.after(config, SafeRules{})
		config.Num++
		assert.Equal(t, config, next)
	}
}

func TestTheControllerRunsEachValidChangeOnce(t *testing.T) {
	controller := Controller{SafeRules{}}
	m := machine.New(controller)
	apply := func(q int64, command kvapi.Command) kvapi.Code {
		return m.Apply(m.State().Applied+1, kvapi.Request{Session: 1, Seq: q, Command: command}).Code
	}
	join := Change{Join: map[int][]string{7: {"a"}}}.Command()
	require.Equal(t, kvapi.OK, apply(0, kvapi.Command{Op: kvapi.Register}))
	assert.Equal(t, []kvapi.Code{kvapi.OK, kvapi.OK}, []kvapi.Code{apply(1, join), apply(1, join)})

	for _, command := range []kvapi.Command{
		{Op: kvapi.Put, Key: LatestKey}, {Op: kvapi.Put, Key: changeKey, Value: "{"},
		Change{Move: &Move{shardapi.NShards, 7}}.Command(), Change{Join: map[int][]string{0: {"a"}}}.Command(), Change{Join: map[int][]string{8: nil}}.Command(),
	} {
		assert.Equal(t, kvapi.Malformed, apply(2, command), command)
	}
	const stored = `{"Num":1,"Shards":[7,7,7,7,7,7,7,7,7,7],"Groups":{"7":["a"]}}`
	assert.Equal(t, map[string]string{"v1/config/1": stored, "v1/config/latest": stored}, m.State().Data)
	assert.Equal(t, `put v2/change "{\"Join\":{\"7\":[\"a\"]}}"`, join.String())
}
