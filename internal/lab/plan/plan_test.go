package plan

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/raftlab/raftlab/lab/script"
)

var spaces = []*Space{&Replication, &Persistence, &Snapshots, &KV, &KVSnapshots, &Sessions}

func textOf(steps []script.Step) (text string) {
	for _, step := range steps {
		text += step.String() + "; "
	}
	return text
}

func TestEveryPlanOfOursReadsBack(t *testing.T) {
	for _, space := range spaces {
		dice, plans := rand.New(rand.NewPCG(1, 2)), slices.Collect(space.Placements(1))
		for _, text := range expand(slices.Concat(space.onThree, space.onFive, space.first, space.compacted, space.steps, space.afterwards)...) {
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

func TestTheRunsOfASeedPlayEveryOpening(t *testing.T) {
	for _, space := range spaces {
		dice, dealt := rand.New(rand.NewPCG(1, 2)), map[int]string{}
		for run := range 3 {
			p := space.Deal(dice, run, 3, 2)
			dealt[p.Servers] += textOf(p.Steps)
		}
		for servers, patterns := range map[int][]string{3: slices.Concat(space.onThree, space.compacted), 5: space.onFive} {
			for _, opening := range expand(patterns...) {
				assert.Contains(t, dealt[servers], textOf(Steps(servers, "level; "+opening+closing)))
			}
		}
		for run, opening := range expand(space.first...) {
			assert.True(t, strings.HasPrefix(textOf(space.Deal(dice, run, 3, 0).Steps), textOf(Steps(3, opening+closing))), opening)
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
