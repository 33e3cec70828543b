package gallery_test

import (
	"bytes"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/raftlab/raftlab/internal/dev/gallery"
	"github.com/raftlab/raftlab/internal/dev/slow"
	"github.com/raftlab/raftlab/internal/lab/suite"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/lab/scenario"
)

var checkout = os.DirFS("../../..")

func TestEveryEditStillFitsTheReference(t *testing.T) {
	for _, e := range slices.Concat(gallery.Bugs(), gallery.Variations()) {
		unedited, err := e.Unedited().Starter(checkout)
		require.NoError(t, err)
		files, err := e.Starter(checkout)
		require.NoError(t, err)
		assert.Equal(t, e.Name == "student", assert.ObjectsAreEqual(unedited, files), "whether %s changes nothing", e.Name)
		asserts := bytes.Contains(files["raft/raft.go"], []byte("AssertInvariants"))
		assert.Equal(t, len(e.Breaks) == 0 && !strings.HasPrefix(e.Name, "student"), asserts, "%s: a variation keeps the assertions, and a bug drops them", e.Name)
		assert.NotEmpty(t, e.Story, e.Name)
	}
}

// "make gallery" tries every bug. These are ones that only a directed schedule finds.
func TestDirectedSchedulesCatchTheirBugs(t *testing.T) {
	slow.Test(t)
	toolchain, err := suite.FindToolchain(t.Context(), t.TempDir())
	require.NoError(t, err)
	aimedAt := map[string]string{
		"old-term-committed":        "replication/figure-8",
		"old-acks-counted":          "replication/late-acks",
		"start-unlocks-midway":      "replication/deposed-mid-start",
		"vote-not-saved":            "persistence/vote-survives-restart",
		"saved-after-ack":           "persistence/crash-as-ack-leaves",
		"snapshot-drops-suffix":     "snapshots/stale-snapshot",
		"read-trusts-old-acks":      "kv/frozen-leader",
		"table-not-in-snapshot":     "kv-snapshots/lost-reply",
		"snapshot-reply-counts-log": "snapshots/search",
		"session-ids-wrap":          "kv/search",
		"change-before-commit":      "membership/rival-changes",
	}
	for _, bug := range gallery.Bugs() {
		name, aimed := aimedAt[bug.Name]
		if !aimed {
			continue
		}
		delete(aimedAt, bug.Name)
		s, err := scenario.Find(name)
		require.NoError(t, err)
		program, err := bug.Program(t.Context(), toolchain, checkout, t.TempDir())
		require.NoError(t, err)
		assert.True(t, slices.ContainsFunc(s.Seeds(1), func(seed uint64) bool {
			outcome, err := program.Run(t.Context(), suite.Job{Scenario: name, Seed: seed})
			require.NoError(t, err)
			return outcome.Status == record.Fail && slices.Contains(bug.Breaks, outcome.Cause.Rule)
		}), "%s misses %s", name, bug.Name)
	}
	assert.Empty(t, aimedAt)
}
