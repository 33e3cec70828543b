package plan

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/raftlab/raftlab/lab/script"
)

var spaces = []*Space{&Replication, &Persistence, &Snapshots, &KV, &KVSnapshots, &Sessions, &RSM, &Membership, &KVServer, &Lock, &Controller, &ShardKV, &Mover}

func textOf(steps []script.Step) (text string) {
	for _, step := range steps {
		text += step.String() + "; "
	}
	return text
}

func TestEveryPlanOfOursReadsBack(t *testing.T) {
	for _, space := range spaces {
		dice, plans := rand.New(rand.NewPCG(1, 2)), slices.Collect(space.Placements(1))
		for _, text := range expand(slices.Concat(slices.Concat(space.conditions...), space.steps, space.afterwards)...) {
			plans = append(plans, Plan{5, Steps(5, text)})
		}
		for varied, n := space.Fresh(dice), 0; n < 100; varied, n = space.Vary(dice, varied), n+1 {
			plans = append(plans, varied, space.Fresh(dice))
		}
		for _, p := range plans {
			require.Equal(t, p.Steps, Steps(p.Servers, textOf(p.Steps)))
		}
	}
}

func TestTheFirstRunsOfASeedBeginWithTheCorpus(t *testing.T) {
	for _, space := range spaces {
		require.Equal(t, space.corpus != nil, len(space.Corpus()) > 0)
		for run, opening := range space.Corpus() {
			p := space.Deal(rand.New(rand.NewPCG(1, 2)), run, 2)
			begins := Plan{p.Servers, p.Steps[:len(opening.Steps)]}
			assert.Equal(t, opening, begins)
			assert.NotContains(t, textOf(p.Steps[len(opening.Steps):]), "need", "a drawn episode may go any way")
		}
	}
}

func TestEachPlacementComesOnceAndIsCounted(t *testing.T) {
	for k := range 3 {
		seen := map[string]bool{}
		for p := range Replication.Placements(k) {
			seen[fmt.Sprint(p.Steps)] = true
		}
		assert.Len(t, seen, Replication.CountPlacements(k))
	}
}
