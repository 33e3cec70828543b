package suite

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestShrinkKeepsJustWhatTheFailureNeeds(t *testing.T) {
	for _, needed := range []Moves{nil, {0}, {99}, {3, 41, 42, 77}} {
		for _, jobs := range []int{1, 3} {
			kept, err := shrink(Moves{}.others(100), jobs, func(kept []int) (bool, error) {
				return !slices.ContainsFunc(needed, func(move int) bool { return !slices.Contains(kept, move) }), nil
			})
			require.NoError(t, err)
			assert.Equal(t, needed.String(), Moves(kept).String())
		}
	}
}

func TestShrinkStopsAtItsBudget(t *testing.T) {
	trials := 0
	kept, err := shrink(Moves{}.others(1000), 1, func([]int) (bool, error) { trials++; return false, nil })
	require.NoError(t, err)
	assert.Len(t, kept, 1000)
	assert.Equal(t, maxTrials, trials)
}

func TestMovesAsAFlag(t *testing.T) {
	var moves Moves
	require.NoError(t, moves.Set("7, 0-2,3,9-10"))
	assert.Equal(t, Moves{0, 1, 2, 3, 7, 9, 10}, moves)
	assert.Equal(t, "0-3,7,9-10", moves.String())
	for _, bad := range []string{"", "x", "-1", "5-2", "0-99999999999"} {
		assert.ErrorContains(t, new(Moves).Set(bad), "is not a move")
	}
}
