package gallery_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/raftlab/raftlab/internal/dev/gallery"
	"github.com/raftlab/raftlab/internal/lab/suite"
	"github.com/raftlab/raftlab/lab/record"
)

func TestTheHabitsOfARealProcessPassAndRepeat(t *testing.T) {
	toolchain, err := suite.FindToolchain(t.Context(), t.TempDir())
	require.NoError(t, err)
	program, err := gallery.AllHabits().Program(t.Context(), toolchain, checkout, t.TempDir())
	require.NoError(t, err)
	for _, name := range []string{"persistence/restarts", "kv/concurrent"} {
		first, err := program.Run(t.Context(), suite.Job{Scenario: name, Seed: 1})
		require.NoError(t, err)
		require.Equal(t, record.Pass, first.Status, first.Cause)
		again, err := program.Run(t.Context(), suite.Job{Scenario: name, Seed: 1})
		require.NoError(t, err)
		assert.Equal(t, first.Digest, again.Digest, name)
	}
}
