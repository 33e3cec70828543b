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
		plans := slices.Concat(space.Openings(), slices.Collect(space.Placements(1)))
		for varied := space.Episode(dice); len(plans) < 1000; varied = space.Vary(dice, varied) {
			plans = append(plans, varied, space.Episode(dice))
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
	space, dice := spaces["persistence"], rand.New(rand.NewPCG(1, 2))
	dealt := space.Deal(dice, 0, 2, 0).String() + space.Deal(dice, 1, 2, 0).String()
	for _, opening := range space.Openings() {
		assert.Contains(t, dealt, "level,"+opening.String()+",survive")
	}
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
