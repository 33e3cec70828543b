package suite

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/raftlab/raftlab/lab/record"
)

func TestAScenarioWhoseFaultDidNotFireGetsOtherSeeds(t *testing.T) {
	const misfired record.Status = "misfired"
	for name, c := range map[string]struct {
		job  Job
		runs []record.Status
		kept int // which of the runs counts
	}{
		"it fires at once":      {Job{}, []record.Status{record.Pass}, 0},
		"it fires later":        {Job{}, []record.Status{misfired, misfired, record.Pass}, 2},
		"it then finds a bug":   {Job{}, []record.Status{misfired, record.Fail}, 1},
		"it never fires":        {Job{}, []record.Status{misfired, record.Inconclusive, misfired}, 0},
		"its moves are skipped": {Job{Skip: Moves{0}}, []record.Status{misfired}, 0},
	} {
		var seeds []uint64
		outcome, err := runUntilFired(t.Context(), c.job, func(_ context.Context, job Job) (outcome Outcome, _ error) {
			if outcome.Job, outcome.Status = job, c.runs[len(seeds)]; outcome.Status == misfired {
				outcome.Status, outcome.Warnings = record.Pass, []record.Check{*record.FaultDidNotFire.Warning("")}
			}
			assert.NotContains(t, seeds, job.Seed, name)
			seeds = append(seeds, job.Seed)
			return outcome, nil
		})
		require.NoError(t, err)
		assert.Len(t, seeds, len(c.runs), name)
		assert.Equal(t, seeds[c.kept], outcome.Job.Seed, name)
	}
}
