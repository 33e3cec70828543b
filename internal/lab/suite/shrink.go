package suite

import (
	"context"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/lab/scenario"
)

// maxTrials bounds the runs that one shrinking takes.
const maxTrials = 400

// mostMoves is more than any scenario has.
const mostMoves = 2000

// Shrunk is a job that has been cut down.
type Shrunk struct {
	Job
	// Kept is how many of its Moves are left. Both are 0 if the job does not fail.
	Kept, Moves int
}

// Shrink leaves out every fault and operation that it can while the same rule
// still breaks, with so many runs at once. A search gets a short script.
func (w *Worker) Shrink(ctx context.Context, job Job, jobs int) (Shrunk, error) {
	without := func(skip Moves) (Outcome, error) {
		return w.Run(ctx, Job{Scenario: job.Scenario, Seed: job.Seed, Script: job.Script, Env: job.Env, Skip: skip})
	}
	failure, err := without(job.Skip)
	if err != nil || failure.Status != record.Fail {
		return Shrunk{Job: job}, err
	}
	steps, total := job.Script, 0
	if s, err := scenario.Find(job.Scenario); steps == nil && err == nil {
		steps = s.Script(job.Seed)
	}
	if steps != nil {
		total = len(steps.Actions())
	}
	if total == 0 { // a run that fails never comes to its later moves, so an empty one counts them
		empty, err := without(Moves{}.others(mostMoves))
		if err != nil {
			return Shrunk{}, err
		}
		if total = max(failure.Moves, empty.Moves); empty.Crashed {
			total = mostMoves
		}
	}
	kept, err := shrink(Moves(job.Skip).others(total), jobs, func(kept []int) (bool, error) {
		trial, err := without(Moves(kept).others(total))
		return trial.Status == record.Fail && trial.Cause.Rule == failure.Cause.Rule, err
	})
	if job.Skip = Moves(kept).others(total); steps != nil {
		job.Script, job.Skip = steps.Without(job.Skip), nil
	}
	return Shrunk{job, len(kept), total}, err
}

// shrink returns as few of the moves as it can find for which fails still
// holds. It drops halves, then quarters, and so on down to single moves.
//
// Up to jobs trials run at once, but they are weighed in order, as if one at a
// time, so the answer does not depend on jobs.
func shrink(moves []int, jobs int, fails func(kept []int) (bool, error)) ([]int, error) {
	trials := 0
	for size := len(moves); size > 0 && len(moves) > 0; {
		before := len(moves)
		// From the end, where moves come after the failure and cost nothing to drop.
		for end := len(moves); end > 0 && trials < maxTrials; {
			var batch [][]int
			for e := end; e > 0 && len(batch) < min(jobs, maxTrials-trials); e -= size {
				batch = append(batch, slices.Concat(moves[:max(e-size, 0)], moves[e:]))
			}
			first, err := firstFailing(batch, fails)
			if err != nil {
				return nil, err
			}
			weighed := len(batch)
			if first >= 0 {
				moves, weighed = batch[first], first+1
			}
			trials, end = trials+weighed, end-weighed*size
		}
		// Dropping one move can free another, so single moves get another pass.
		if size > 1 {
			size = (min(size, len(moves)) + 1) / 2
		} else if len(moves) == before {
			break
		}
	}
	return moves, nil
}

func firstFailing(batch [][]int, fails func(kept []int) (bool, error)) (int, error) {
	failed := make([]bool, len(batch))
	var group errgroup.Group
	for i, kept := range batch {
		group.Go(func() (err error) {
			failed[i], err = fails(kept)
			return err
		})
	}
	err := group.Wait()
	return slices.Index(failed, true), err
}
