package suite

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"slices"
	"time"

	"github.com/raftlab/raftlab/internal/lab/wire"
	"github.com/raftlab/raftlab/lab/record"
)

// Starting a process costs more than a short run does, so a hunt lets several
// runs share one. The worker starts its simulation afresh for each run. It cannot
// reset the student's package variables, so only a pass is believed.

// CanShare reports whether runs that passed in processes of their own are the
// same when they share one. They differ if the code keeps something from run to
// run, such as a source of random numbers in a package variable.
func (w *Worker) CanShare(ctx context.Context, alone []Outcome) (bool, error) {
	alone = slices.DeleteFunc(slices.Clone(alone), func(o Outcome) bool { return o.Status != record.Pass })
	if w.Race || len(alone) == 0 { // the detector reports a race only once in a process
		return false, nil
	}
	jobs := []Job{alone[0].Job} // once more, so that each of the others has a run before it
	for _, outcome := range alone {
		jobs = append(jobs, outcome.Job)
	}
	shared, err := w.passing(ctx, jobs)
	return len(shared) > 1 && slices.EqualFunc(shared[1:], alone, func(a, b Outcome) bool { return a.Digest == b.Digest }), err
}

// RunShared runs jobs in order, and in as few processes as it can. A run that does
// not pass is made again in a process of its own, and that outcome is returned.
// The jobs must have the same Env, and neither Record nor Output.
func (w *Worker) RunShared(ctx context.Context, jobs []Job) (outcomes []Outcome, err error) {
	for len(outcomes) < len(jobs) {
		if left := jobs[len(outcomes):]; len(left) > 1 {
			passed, err := w.passing(ctx, left)
			if outcomes = append(outcomes, passed...); err != nil || len(passed) == len(left) {
				return outcomes, err
			}
		}
		alone, err := w.Run(ctx, jobs[len(outcomes)])
		if err != nil {
			return outcomes, err
		}
		outcomes = append(outcomes, alone)
	}
	return outcomes, nil
}

// passing gives the jobs to one process, and returns the outcomes before the first that is not a pass.
func (w *Worker) passing(ctx context.Context, jobs []Job) (passed []Outcome, err error) {
	run := func() (Outcome, error) {
		end, err := w.execute(ctx, jobs[0], jobs[1:])
		if err != nil {
			return Outcome{}, err
		}
		for i, verdict := range end.frames.verdicts {
			if verdict.Status != record.Pass {
				break
			}
			w.placeWarnings(verdict.Warnings)
			passed = append(passed, Outcome{Verdict: verdict, Job: jobs[i].unwatched()})
		}
		for i := range passed {
			passed[i].CPU = end.cpu() / time.Duration(len(passed))
		}
		return Outcome{}, nil
	}
	if w.Guard == nil {
		_, err = run()
	} else {
		_, err = w.Guard(ctx, run)
	}
	return passed, err
}

// listOf is the jobs for a worker's standard input. They may be too long for its argument.
func (w *Worker) listOf(jobs []Job) (io.Reader, error) {
	list := make([]wire.Job, len(jobs))
	for i, job := range jobs {
		list[i] = w.onTheWire(job)
	}
	text, err := json.Marshal(list)
	return bytes.NewReader(text), err
}
