package scenario_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/lab/scenario"
)

func TestAServiceSkipsOneSnapshotAndTakesTheNext(t *testing.T) {
	taken := map[int]int{}
	result, _ := find(t, "snapshots/search").Run(solution, scenario.Options{
		Seed: 1, Plan: "level skip.b fill fill wait.beat", Sink: func(e record.Event) {
			if e.Kind == record.Snapshot {
				taken[e.Index]++
			}
		},
	})
	require.Equal(t, record.Pass, result.Status, result.Cause)
	assert.Equal(t, map[int]int{10: 2, 20: 3}, taken)
}
