package randomtest

import (
	"flag"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/raftlab/raftlab/internal/lesson/flawed"
	"github.com/raftlab/raftlab/internal/lesson/reference"
	"github.com/raftlab/raftlab/kvraft"
	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/raft"
)

var (
	seeds     = flag.Uint64("seeds", 3, "how many seeds each random fault test runs")
	firstSeed = flag.Uint64("first-seed", 1, "the first of those seeds")
)

func eachSeed(run func(seed uint64)) {
	for i := range *seeds {
		run(*firstSeed + i)
	}
}

// passSeeds plays each seed, and checks that every kind of fault fired.
func passSeeds(t *testing.T, v variant) tally {
	t.Helper()
	var total tally
	var held []string
	eachSeed(func(seed uint64) {
		result, count := runRandom(v, seed, nil)
		require.Equal(t, record.Pass, result.Status, "-first-seed %d -seeds 1\n%v", seed, result.Cause)
		total.add(count, result)
		held = append(held, result.Held...)
	})
	slices.Sort(held)
	t.Logf("%d seeds: %+v\nheld: %s", *seeds, total, strings.Join(slices.Compact(held), ", "))
	if v.changes && *seeds < manySeeds {
		return total
	}
	for _, rule := range lab.Invariants() {
		if rule != record.RPCStorm { // which is a limit, and not a property
			assert.Contains(t, held, rule.Name, "it was never evaluated")
		}
	}
	assert.Positive(t, total.Lost)
	assert.Positive(t, total.Duplicated)
	assert.Positive(t, total.Crashes)
	assert.Positive(t, total.Partitions)
	assert.Positive(t, total.Installs)
	assert.Positive(t, total.Resumed)
	return total
}

func TestRandomFaults(t *testing.T) { passSeeds(t, variant{}) }

var variants = map[string]variant{
	"serial":          {},
	"window":          {window: 3},
	"last-sequence":   {lastSequence: true},
	"generations":     {lastSequence: true, generations: true},
	"one-transaction": {transactions: true},
	"shortcut":        {server: kvraft.Options{LeaderShortcut: true}},
	"pre-vote":        {server: kvraft.Options{Raft: raft.Options{PreVote: true}}},
	"check-quorum":    {server: kvraft.Options{Raft: raft.Options{CheckQuorum: true}}},
	"no-op":           {server: kvraft.Options{Raft: raft.Options{NoOpOnElection: true}}},
	"read-index":      {server: kvraft.Options{Raft: raft.Options{ReadIndex: true}}},
	"changes":         changing,
	"everything": {window: 3, server: kvraft.Options{
		LeaderShortcut: true,
		Raft:           raft.Options{PreVote: true, CheckQuorum: true, NoOpOnElection: true, ReadIndex: true},
	}},
}

func withExpiry(v variant) variant {
	v.server.IdleLimit = time.Second
	return v
}

func TestRandomFaultsWithExpiry(t *testing.T) {
	for _, name := range slices.Sorted(maps.Keys(variants)) {
		t.Run(name, func(t *testing.T) {
			assert.Positive(t, passSeeds(t, withExpiry(variants[name])).Expired)
		})
	}
}

func TestRandomFaultsFailWithoutDedup(t *testing.T) {
	caughtBy := map[string]uint64{}
	eachSeed(func(seed uint64) {
		result, _ := runRandom(variant{flaw: flawed.ByName["no-dedup"], historyOnly: true}, seed, nil)
		if result.Status == record.Fail {
			caughtBy[result.Cause.Name]++
		}
	})
	t.Logf("%d seeds, failed by rule: %v", *seeds, caughtBy)
	assert.Greater(t, caughtBy[record.Linearizability.Name], *seeds/2)
}

func TestASeedRepeats(t *testing.T) {
	for _, name := range []string{"serial", "everything", "changes"} {
		eachSeed(func(seed uint64) {
			var events int
			plain, _ := runRandom(withExpiry(variants[name]), seed, nil)
			recorded, _ := runRandom(withExpiry(variants[name]), seed, func(record.Event) { events++ })
			require.Positive(t, events)
			require.Equal(t, plain.Digest, recorded.Digest, "%s, seed %d", name, seed)
		})
	}
}

func TestTheBareRaftCommitsUnderTheLab(t *testing.T) {
	for servers := 1; servers <= 7; servers++ {
		t.Run(fmt.Sprint(servers, " servers"), func(t *testing.T) {
			config := lab.Config{Seed: 1, Servers: servers, SnapshotEvery: 5, Node: reference.Implementation(raft.Options{}).Raft}
			committed := 0
			result := lab.Run(config, func(c *lab.Cluster) {
				for round := range 12 {
					if !c.Await(5*time.Second, func() bool { return c.Leader() != nil }) {
						return
					}
					if p := c.Leader().Propose(); c.Await(time.Second, func() bool { return p.AppliedBy(c.Servers...) }) {
						committed++
					}
					c.Servers[round%servers].Restart()
				}
			})
			assert.Nil(t, result.Cause)
			assert.Equal(t, 12, committed)
		})
	}
}
