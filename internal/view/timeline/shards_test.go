package timeline_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/raftlab/raftlab/internal/view/timeline"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/traces"
)

func TestTheStripFollowsAShard(t *testing.T) {
	for name, want := range map[string][]string{
		"shard-move-retry": {"→g2", "g2", "g2→g1", "→g1", "g1"},
		"two-owners":       {"→g2", "g2", "g2→g1", "g1+g2", "g1"},
	} {
		lesson, err := traces.Find(name)
		require.NoError(t, err)
		played, err := traces.Play(name, lesson.Script)
		require.NoError(t, err)
		var texts []string
		for _, change := range timeline.New(played).Shards {
			if change.Value.Config > 0 {
				texts = append(texts, change.Value.Cells[8].Text)
			}
		}
		assert.Equal(t, want, slices.Compact(texts), name)
	}
}

func TestOfAStudentsServersTheStripSaysOnlyWhatIsAssigned(t *testing.T) {
	assigned := record.Event{Kind: record.Assigned, Assignment: &record.Assignment{Config: 1, Owners: []string{"g100", ""}}}
	assert.Equal(t, timeline.Strip{Config: 1, Cells: []timeline.ShardCell{
		{Text: "g100", State: timeline.Served, Group: "g100"}, {Text: "none", Meaning: "assigned to no group", State: timeline.Unserved},
	}}, timeline.New(&record.Record{Events: []record.Event{assigned}}).Shards.At(0))
}

func TestAServerIsIsolatedFromItsOwnGroupOnly(t *testing.T) {
	played, err := traces.Play("test", []byte("version 2\ncluster 1\ngroups 2 of 3\npartition n1 g1-1 g2-1 g2-2 g2-3 | g1-2 g1-3"))
	require.NoError(t, err)
	run := timeline.New(played)
	isolated := run.Network.At(len(run.Moments) - 1).Isolated
	require.Len(t, isolated, 1)
	assert.Equal(t, "g1-1", run.Lanes[isolated[0]].Name)
}
