package controller

import (
	"maps"
	"math/bits"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/raftlab/raftlab/kvraft/kvapi"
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
		next := change.after(config, ByGID)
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
	config := Change{Join: map[int][]string{1: {"a"}}}.after(shardapi.Config{}, ByGID)
	for _, change := range []Change{{Join: map[int][]string{1: {"other"}}}, {Leave: []int{2}}, {Move: &Move{0, 2}}} {
		next := change.after(config, ByGID)
		config.Num++
		assert.Equal(t, config, next)
	}
}

// commit applies commands as a replica does, and returns the last one's answer.
func commit(m *Machine, commands ...Command) (answer Answer) {
	for _, command := range commands {
		answer = m.Apply(m.State().Applied+1, command)
	}
	return answer
}

func join(q int64, gid int, servers ...string) Request {
	return Request{Session: 1, Seq: q, Change: Change{Join: map[int][]string{gid: servers}}}
}

func leave(q int64, gid int) Request {
	return Request{Session: 1, Seq: q, Change: Change{Leave: []int{gid}}}
}

func TestEachValidChangeRunsOnce(t *testing.T) {
	m := New(ByGID)
	for i, step := range []struct {
		command Command
		want    kvapi.Code
		latest  int
	}{
		{join(1, 7, "a"), kvapi.SessionExpired, 0},
		{Register{}, kvapi.OK, 0},
		{join(0, 7, "a"), kvapi.Malformed, 0},
		{join(1, 7, "a"), kvapi.OK, 1},
		{join(1, 7, "a"), kvapi.OK, 1},
		{join(3, 8, "b"), kvapi.SequenceGap, 1},
		{join(2, 0, "b"), kvapi.Malformed, 1},
		{join(2, 8), kvapi.Malformed, 1},
		{Request{Session: 1, Seq: 2, Change: Change{Move: &Move{shardapi.NShards, 7}}}, kvapi.Malformed, 1},
		{join(2, 8, "b"), kvapi.OK, 2},
		{join(1, 7, "a"), kvapi.ResultForgotten, 2},
	} {
		assert.Equal(t, step.want, commit(m, step.command).Code, i)
		assert.Equal(t, step.latest, m.State().Latest().Num, i)
	}
	for num, want := range map[int]int{-1: 2, 0: 0, 1: 1, 2: 2, 3: 2} {
		assert.Equal(t, want, m.Query(ReadConfig{num}).Config.Num)
	}
}

func TestAJoinIsRefusedForGoodUnlessItIsForced(t *testing.T) {
	m, rejoin := New(ByGID), join(3, 1, "new")
	assert.Equal(t, KeepsShards, commit(m, Register{}, join(1, 1, "a"), leave(2, 1), rejoin).Code)
	other := join(1, 2, "b")
	other.Session = commit(m, Register{}).Session
	assert.Equal(t, KeepsShards, commit(m, other, rejoin).Code, "a retry gets the first result")
	assert.Equal(t, 3, m.State().Latest().Num)

	rejoin.Forced = true
	assert.Equal(t, kvapi.OK, commit(New(ByGID), Register{}, join(1, 1, "a"), leave(2, 1), rejoin).Code)
}

func TestTheSampleOfVersion2Opens(t *testing.T) {
	want := New(ByGID)
	commit(want, Register{}, join(1, 1, "a"), Report{Enrol: true}, Report{Founder: 1, Reached: Progress{8: 1}}, leave(2, 1), join(3, 1, "new"))
	_, snapshot := want.Snapshot()
	data, err := os.ReadFile("testdata/snapshot-v2.bin")
	require.NoError(t, err)
	assert.Equal(t, data, snapshot)

	m := New(ByGID)
	require.NoError(t, m.Restore(data))
	for i := range data {
		require.Error(t, m.Restore(data[:i]), "cut to %d bytes", i)
	}
	assert.Equal(t, want.State(), m.State())
}
