package tests_test

import (
	"context"
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/raftlab/raftlab/internal/lesson/reference"
	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/lab/scenario"
	_ "github.com/raftlab/raftlab/lab/tests"
	"github.com/raftlab/raftlab/linearizability"
	"github.com/raftlab/raftlab/raft"
)

// That the scenarios catch bugs and pass correct code is tested in the gallery.

var solution = reference.Implementation(raft.Options{})

func find(t *testing.T, name string) scenario.Scenario {
	t.Helper()
	s, err := scenario.Find(name)
	require.NoError(t, err)
	return s
}

func TestTheReferenceRepeatsWithNoOverlay(t *testing.T) {
	for _, name := range []string{"persistence/lossy-churn", "snapshots/install-lossy", "kv/lossy"} {
		s, events := find(t, name), 0
		first, _ := s.Run(solution, scenario.Options{Seed: 3})
		recorded, _ := s.Run(solution, scenario.Options{Seed: 3, Sink: func(record.Event) { events++ }})
		other, _ := s.Run(solution, scenario.Options{Seed: 4})
		require.Equal(t, record.Pass, first.Status, first.Cause)
		assert.Equal(t, first, recorded, name)
		assert.NotEqual(t, first.Digest, other.Digest, name)
		assert.Positive(t, events)
		assert.Positive(t, first.Faults.Lost, name)
	}
}

func TestSkippedMovesAreNotPlayed(t *testing.T) {
	s := find(t, "persistence/crashing-leaders")
	whole, moves := s.Run(solution, scenario.Options{Seed: 1})
	require.Positive(t, whole.Faults.Crashes)

	skip := make([]int, moves)
	for i := range skip {
		skip[i] = i
	}
	calm, _ := s.Run(solution, scenario.Options{Seed: 1, Skip: skip})
	assert.Equal(t, record.Pass, calm.Status)
	assert.Zero(t, calm.Faults.Crashes)
}

func TestAStageOutsideTheContractIsSkippedAndNotPassed(t *testing.T) {
	old := solution
	old.Snapshots = false
	result, _ := find(t, "snapshots/trim").Run(old, scenario.Options{})
	assert.Equal(t, record.Skipped, result.Status)
}

func TestAClerkThatIsAlwaysInDoubtPassesNothing(t *testing.T) {
	idle := solution
	idle.Contract = lab.Contract{Versioned: true}
	idle.Clerk = func(lab.ClerkBoot) lab.Clerk {
		return func(_ context.Context, input linearizability.Input) linearizability.Output {
			if input.Kind == linearizability.PutVersioned {
				return linearizability.Output{Outcome: linearizability.Unknown}
			}
			return linearizability.Output{Outcome: linearizability.OK, Refusal: linearizability.NoKey}
		}
	}
	for _, s := range scenario.All() {
		if s.Stage == scenario.KV || s.Stage == scenario.KVSnapshots {
			result, _ := s.Run(idle, scenario.Options{Seed: 1})
			assert.Equal(t, record.Fail, result.Status, s.Name)
		}
	}
}

func TestNamesAreUniqueAndAnUnknownOneListsThem(t *testing.T) {
	var names []string
	for _, s := range scenario.All() {
		assert.NotEmpty(t, s.About, s.Name)
		names = append(names, s.Name)
	}
	assert.Len(t, slices.Compact(slices.Sorted(slices.Values(names))), len(names))
	_, err := scenario.Find("figure-9")
	assert.ErrorContains(t, err, "replication/figure-8")
}

func ExampleScenario_Run() {
	s, err := scenario.Find("replication/figure-8")
	if err != nil {
		panic(err)
	}
	result, _ := s.Run(solution, scenario.Options{Seed: 1})
	fmt.Println(s.About+":", result.Status)
	// Output: an entry of an earlier term is not committed by counting its copies: pass
}
