package suite

import (
	"os/exec"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// sharer returns a worker with the habit, some jobs and their outcomes alone, and a count of the processes started from now on.
func sharer(t *testing.T, habit string) (worker Worker, jobs []Job, alone []Outcome, processes *int) {
	t.Helper()
	built, err := probed()
	require.NoError(t, err)
	worker, processes = *built, new(int)
	worker.Prepare = func(*exec.Cmd) error { *processes++; return nil }
	for seed := range uint64(3) {
		job := Job{Scenario: "elections/new-leader", Seed: seed, Cover: true, Env: []string{"HABIT=" + habit}}
		outcome, err := worker.Run(t.Context(), job)
		require.NoError(t, err)
		jobs, alone = append(jobs, job), append(alone, outcome)
	}
	*processes = 0
	return worker, jobs, alone, processes
}

func TestRunsThatShareAProcessAreTheSameRuns(t *testing.T) {
	worker, jobs, alone, processes := sharer(t, "forget")
	shared, err := worker.RunShared(t.Context(), jobs)
	require.NoError(t, err)
	assert.Equal(t, 1, *processes)
	require.Len(t, shared, len(jobs))
	for i, outcome := range shared {
		assert.Equal(t, alone[i].Result, outcome.Result)
		assert.Equal(t, alone[i].Job, outcome.Job)
	}
	assert.Equal(t, alone[2].Counts[len(alone[2].Counts)-1], shared[2].Counts[len(alone[2].Counts)-1], "each run has its own counts")

	can, err := worker.CanShare(t.Context(), alone)
	require.NoError(t, err)
	assert.True(t, can)
}

func TestCodeThatRemembersGetsAProcessForEachRun(t *testing.T) {
	worker, _, alone, _ := sharer(t, "")
	can, err := worker.CanShare(t.Context(), alone)
	require.NoError(t, err)
	assert.False(t, can)
}

func TestAFailureCountsOnlyInAProcessOfItsOwn(t *testing.T) {
	worker, jobs, alone, _ := sharer(t, "remember")
	shared, err := worker.RunShared(t.Context(), jobs)
	require.NoError(t, err)
	require.Len(t, shared, len(jobs))
	for i, outcome := range shared {
		assert.Equal(t, alone[i].Result, outcome.Result)
	}
}
