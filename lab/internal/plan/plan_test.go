package plan

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEveryPlanOfOursReadsBack(t *testing.T) {
	for stage, space := range spaces {
		dice := rand.New(rand.NewPCG(1, 2))
		plans := slices.Concat(expandAll(slices.Concat(space.onThree, space.onFive, space.first, space.compacted)), slices.Collect(space.Placements(1)))
		for varied := space.Fresh(dice); len(plans) < 1000; varied = space.Vary(dice, varied) {
			plans = append(plans, varied, space.Fresh(dice))
		}
		for _, p := range plans {
			read, err := Parse(p.String())
			require.NoError(t, err, stage)
			require.NotEmpty(t, read, stage)
			require.Equal(t, p.String(), read.String(), stage)
		}
	}
}

func TestAPlanAsPeopleTypeIt(t *testing.T) {
	p, err := Parse(" Apart, start.a.1\n\tELECT.b.c,")
	require.NoError(t, err)
	assert.Equal(t, "apart,start.a.1,elect.b.c", p.String())
	assert.Equal(t, "apart,elect.b.c", p.Without([]int{1}).String())

	for text, why := range map[string]string{
		"apart,elekt.a.b":                    `step 2 of the plan, "elekt.a.b": the actions are`,
		"elect.a":                            "elect takes 2 words",
		"elect.a.d":                          `"d" is none of [a b c]`,
		strings.Repeat("apart,", MaxSteps+1): "a plan may have 2000 steps",
	} {
		_, err := Parse(text)
		assert.ErrorContains(t, err, why)
	}
}

func TestTheRunsOfASeedPlayEveryOpening(t *testing.T) {
	for stage, space := range spaces {
		dice, dealt := rand.New(rand.NewPCG(1, 2)), map[int]string{}
		for run := range 3 {
			p := space.Deal(dice, run, 3, 2)
			dealt[p.Servers()] += p.String()
		}
		for servers, patterns := range map[int][]string{3: slices.Concat(space.onThree, space.compacted), 5: space.onFive} {
			for _, opening := range expandAll(patterns) {
				assert.Contains(t, dealt[servers], "level,"+opening.String()+",survive", stage)
			}
		}
		for run, opening := range expandAll(space.first) {
			assert.True(t, strings.HasPrefix(space.Deal(dice, run, 3, 0).String(), opening.String()+",survive"), stage)
		}
	}
}

func TestAVariedPlanKeepsItsServers(t *testing.T) {
	space, dice, sizes := spaces["snapshots"], rand.New(rand.NewPCG(1, 2)), map[int]bool{}
	for range 200 {
		p := space.Fresh(dice)
		sizes[p.Servers()] = true
		require.Equal(t, p.Servers(), space.Vary(dice, p).Servers(), p)
	}
	assert.Equal(t, map[int]bool{3: true, 5: true}, sizes)
}

func TestPlacementsAreAllDifferentAndAsManyAsClaimed(t *testing.T) {
	space := spaces["replication"]
	for k, want := range []int{1, 24 * 5, 24 * 25 / 2 * 5 * 5} {
		distinct := map[string]bool{}
		for p := range space.Placements(k) {
			distinct[p.String()] = true
		}
		assert.Len(t, distinct, want)
		assert.Equal(t, want, space.CountPlacements(k))
	}
}
