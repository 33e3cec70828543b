package suite

import (
	"context"
	"slices"

	"github.com/raftlab/raftlab/lab/record"
)

const (
	// maxRetries is how many other seeds a scenario gets if its fault did not fire.
	maxRetries = 2
	// retriesApart keeps those seeds away from the ones that a test has anyway.
	retriesApart = 300_000
)

// runUntilFired runs a job. If that passes only because its fault did not fire, the scenario
// starts again with other seeds, and so with other leaders, timers and delays. The first
// run in which the fault fires takes the job's place. If there is none, the warning stays.
func runUntilFired(ctx context.Context, job Job, run func(context.Context, Job) (Outcome, error)) (Outcome, error) {
	first, err := run(ctx, job)
	// A script, or a run with moves left out, is meant just as it is. One with the race detector repeats another.
	if err != nil || !first.hasMisfired() || job.Script != nil || len(job.Skip) > 0 || job.Race {
		return first, err
	}
	for range maxRetries {
		job.Seed += retriesApart
		if again, err := run(ctx, job); err != nil || !again.hasMisfired() && again.Status != record.Inconclusive {
			return again, err
		}
	}
	return first, nil
}

func (o *Outcome) hasMisfired() bool {
	return o.Status == record.Pass && slices.ContainsFunc(o.Warnings, func(w record.Check) bool { return w.Rule == record.FaultDidNotFire })
}
