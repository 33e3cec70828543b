package drive_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/lab/record"
)

// searched returns the events of these kinds, in a search that passes.
func searched(t *testing.T, lines string, kinds ...record.Kind) (lab.Result, []record.Event) {
	t.Helper()
	var events []record.Event
	result := play(t, parse(t, "cluster 3; stage snapshots; with search; level; "+lines), func(e record.Event) {
		if slices.Contains(kinds, e.Kind) {
			events = append(events, e)
		}
	})
	require.Equal(t, record.Pass, result.Status, result.Cause)
	return result, events
}

func TestAnAmbushStrikesInTheInstantOfTheDeed(t *testing.T) {
	_, events := searched(t, "isolate c; fill; fill; ambush all at first install with restart; mend; wait 2s", record.Installed, record.Crash)
	require.GreaterOrEqual(t, len(events), 2)
	installed, crashed := events[0], events[1]
	assert.Equal(t, record.Installed, installed.Kind)
	assert.Equal(t, record.Event{Kind: record.Crash, At: installed.At, Node: installed.Node}, record.Event{Kind: crashed.Kind, At: crashed.At, Node: crashed.Node})
}

func TestAHeartbeatIsNoNews(t *testing.T) {
	_, crashes := searched(t, "wait 1s; ambush all at each answer with restart; wait 2s", record.Crash)
	assert.Empty(t, crashes)
	_, crashes = searched(t, "wait 1s; ambush all at first answer with restart; start 1 at a; wait 2s", record.Crash)
	assert.Len(t, crashes, 1)
}

func TestALoadComesAfterEachStepAndEndsWithTheFaults(t *testing.T) {
	_, idle := searched(t, "wait 2s; wait 2s; level; wait 2s", record.Start)
	_, loaded := searched(t, "load heavy; wait 2s; wait 2s; level; wait 2s", record.Start)
	assert.Equal(t, 2*12, len(loaded)-len(idle))
}

func TestAnEpisodeWhoseNeedIsNeverMetIsTriedAgainAndCostsNothing(t *testing.T) {
	result, cuts := searched(t, "isolate b; need b leads; crash a", record.Partition, record.Crash)
	require.Len(t, result.Warnings, 1)
	assert.Equal(t, record.FaultDidNotFire, result.Warnings[0].Rule)
	assert.Contains(t, result.Warnings[0].Detail, `"need b leads"`)
	assert.Equal(t, lab.FaultCounts{Lost: result.Faults.Lost, Partitions: 3}, result.Faults, cuts)

	result, _ = searched(t, "need a leads")
	assert.Empty(t, result.Warnings)
}
