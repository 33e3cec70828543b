package tests_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/lab/scenario"
	"github.com/raftlab/raftlab/lab/script"
	"github.com/raftlab/raftlab/linearizability"
)

// playSearch also returns the record's sentences, and the states that the search saw.
func playSearch(t *testing.T, impl lab.Implementation, stage scenario.Stage, steps string) (result lab.Result, story string, states map[uint32]bool) {
	t.Helper()
	parsed, err := script.Parse("cluster 3\nstage " + string(stage) + "\nwith search\n" + strings.ReplaceAll(steps, ";", "\n"))
	require.Nil(t, err)
	s, err := scenario.OfScript(parsed, impl.Contract)
	require.Nil(t, err)
	var sentences strings.Builder
	states = map[uint32]bool{}
	result, _ = s.Run(impl, scenario.Options{
		Seed: 1, Saw: func(state uint32) { states[state] = true },
		Sink: func(e record.Event) { fmt.Fprintln(&sentences, e.Sentence()) },
	})
	return result, sentences.String(), states
}

func TestEachLabsSearchDoesItsOwnWork(t *testing.T) {
	for _, search := range []struct {
		stage        scenario.Stage
		steps, shows string
	}{
		{scenario.Membership, "level; start 1 at a; wait 1s; change at a to demote n3; wait 1s", "voters n1 n2, learners n3"},
		{scenario.KVServer, "use key 2; disturb p replies-lost; begin p append; wait 1s; level; wait 1s", "k2"},
		{scenario.Controller, "ask p to join 2; wait 2s; ask q to join 3; finish q; ask p to move 4; wait 1s", "Move of shard 4"},
		{scenario.ShardKV, "turn to group 2; restart a; wait 1s; ask p to join 2; wait 1s; survive without a", "only a majority of each group runs"},
	} {
		result, story, states := playSearch(t, solution, search.stage, search.steps)
		assert.Equal(t, record.Pass, result.Status, "%s: %v", search.stage, result.Cause)
		assert.Contains(t, story, search.shows, search.stage)
		assert.GreaterOrEqual(t, len(states), 5, search.stage)
	}
}

func TestAChangeOfConfigurationIsANewState(t *testing.T) {
	_, _, same := playSearch(t, solution, scenario.Controller, "level; ask p to query 0; finish p; level")
	_, _, changed := playSearch(t, solution, scenario.Controller, "level; ask p to join 1; finish p; level")
	assert.Len(t, same, 3)
	assert.Len(t, changed, 4)
}

func TestAShardMustBeServedBeforeAnyNewWrite(t *testing.T) {
	const steps = "ask p to join 2; wait 1s; survive without a"
	lazy, clerks := solution, 0
	lazy.Sharded.Clerk = func(boot lab.ClerkBoot) lab.Clerk {
		clerks++
		do, mayRead := solution.Sharded.Clerk(boot), clerks == 1
		return func(ctx context.Context, input linearizability.Input) linearizability.Output {
			if mayRead = mayRead || input.Kind != linearizability.Get; !mayRead {
				<-ctx.Done()
			}
			return do(ctx, input)
		}
	}
	result, story, _ := playSearch(t, lazy, scenario.ShardKV, steps)
	require.Equal(t, record.Fail, result.Status)
	assert.Equal(t, record.Liveness, result.Cause.Rule)
	assert.NotContains(t, story, "the faults end", "it fails while the minority is still down")
}
