package suite

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/raftlab/raftlab/internal/lab/diagnose"
	"github.com/raftlab/raftlab/internal/lab/wire"
	"github.com/raftlab/raftlab/lab/record"
)

// maxDiagnosed is the most events of a run that is watched to its end. Watching costs many times what running does.
const maxDiagnosed = 150_000

const tooLong = "This run is too long to be watched. With --shrink, raftlab replay may make it short enough."

// CanBeDiagnosed reports whether a second run can add to what the failure says.
// A race has its lines already, and a very long run is too dear, unless it is a
// stall: that repeats itself, so its beginning will do.
func (o *Outcome) CanBeDiagnosed() bool {
	return o.Cause.Rule != record.DataRace && o.Cause.Rule != record.MemoryLimit && !o.Exhausted && (o.Events <= maxDiagnosed || o.Cause.Since > 0)
}

// fewEvents take about as long to watch under the race detector as a worker takes to build after an edit.
const fewEvents = 1500

// watcher chooses the worker that watches these failures. The racing one does that ten times more
// slowly. But it is at hand, and the first build of another has to compile Go's library again.
func (p *Program) watcher(failures []Outcome) func() (*Worker, error) {
	events := 0
	for _, failed := range failures {
		if failed.Status != record.Fail || !failed.CanBeDiagnosed() {
			continue
		}
		// A run that died has not told its length.
		if events += failed.Events; !failed.Job.Race || failed.Crashed || events > fewEvents {
			return p.Probed
		}
	}
	return func() (*Worker, error) {
		if !p.hasProbed.Load() {
			if racing, err := p.Racing(); err == nil && racing.sites != nil {
				return racing, nil
			}
		}
		return p.Probed()
	}
}

// diagnose finds the cause of a failure, by running its job again with probes. It always gives
// a finding, if only one that says why there is no diagnosis. With whole, and if there was a second
// run, it also gives the record of that, with the servers' inferred states.
func (p *Program) diagnose(ctx context.Context, watcher func() (*Worker, error), failed Outcome, whole bool) (finding *record.Finding, run *record.Record) {
	without := func(format string, args ...any) *record.Finding {
		return diagnose.FromCheck(failed.Cause, fmt.Sprintf(format, args...))
	}
	if !failed.CanBeDiagnosed() {
		return without(tooLong), nil
	}
	worker, err := watcher()
	if _, isCompilers := errors.AsType[*BuildError](err); isCompilers {
		return without("The code does not build with the lab's probes in it."), nil
	} else if err != nil {
		why, _, _ := strings.Cut(err.Error(), "\n")
		return without("The code could not be run with the lab's probes in it: %s", why), nil
	}
	watch := wire.Watch{Stalled: failed.Cause.Since > 0, Since: failed.Cause.Since, Only: !whole}
	again, watched, err := worker.watch(ctx, failed.Job, watch)
	endedEarly := again.Watched && again.Cause == nil && watch.Only
	switch {
	case err == nil && !endedEarly && (again.Exhausted || again.Cause != nil && again.Cause.Rule == record.MemoryLimit || !again.Crashed && !again.Watched):
		return without(tooLong), nil
	case err != nil || !endedEarly && (again.Cause == nil || again.Digest != failed.Digest || again.Cause.Rule != failed.Cause.Rule):
		return without("The run went differently when it was watched."), nil
	}

	// What is diagnosed is anyone's code in any state. A mistake here must not cost a grade.
	defer func() {
		if cause := recover(); cause != nil {
			finding, run = without("The lab failed while it looked for one: %v", cause), nil
		}
	}()
	watched.Failure = failed.Cause
	finding, events := diagnose.Diagnose(watched, p.reading(ctx, worker), whole)
	if !whole {
		return finding, nil
	}
	again.Record.Events = slices.Concat(events, again.Record.Events[len(watched.Events):])
	return finding, again.Record
}

// watch runs a job on a worker with probes, and also returns what those saw.
func (w *Worker) watch(ctx context.Context, job Job, watch wire.Watch) (Outcome, diagnose.Run, error) {
	job.Record, job.Output, job.Race, job.watch = true, nil, false, &watch
	outcome, err := w.Run(ctx, job)
	if err != nil {
		return outcome, diagnose.Run{}, err
	}
	events := outcome.Record.Events
	if n := len(outcome.steps); outcome.Watched && n > 0 { // then its last steps tell how things stood at the end
		events = events[:outcome.steps[n-1].Events]
	}
	return outcome, diagnose.Run{Failure: outcome.Cause, Events: events, Steps: outcome.steps, Sites: w.sites}, nil
}

// reading calibrates the program, once, on a worker with probes. A run that cannot be made only leaves less to be read.
func (p *Program) reading(ctx context.Context, worker *Worker) *diagnose.Reading {
	p.calibrating.Do(func() {
		p.calibrated = diagnose.Calibrate() // in case the next one panics
		p.calibrated = diagnose.Calibrate(p.calibrations(ctx, worker)...)
	})
	return p.calibrated
}

func (p *Program) calibrations(ctx context.Context, worker *Worker) (runs []diagnose.Run) {
	var err error
	if p.Bare != nil {
		worker, err = p.Bare()
	}
	for seed := uint64(1); seed <= 2 && err == nil; seed++ {
		var run diagnose.Run
		if _, run, err = worker.watch(ctx, Job{Scenario: wire.Calibration, Seed: seed}, wire.Watch{Only: true}); err == nil {
			runs = append(runs, run)
		}
	}
	return runs
}

// WrongSteps watches a run, and returns all that the step rules have against it, whether it passes or not.
// Of a very long run it judges only the first [probe.MaxSteps] steps.
func (p *Program) WrongSteps(ctx context.Context, job Job) ([]*record.Finding, error) {
	worker, err := p.Probed()
	if err != nil {
		return nil, err
	}
	outcome, run, err := worker.watch(ctx, job, wire.Watch{Only: true})
	if err != nil {
		return nil, err
	}
	if outcome.Crashed && outcome.Cause != nil {
		return nil, fmt.Errorf("%s did not run to its end: %s", job.Scenario, outcome.Cause.Summary())
	}
	return diagnose.WrongSteps(run, p.reading(ctx, worker)), nil
}

// withFinding returns a copy of a record that has a finding just before its end.
func withFinding(run *record.Record, finding *record.Finding) *record.Record {
	told, end := *run, len(run.Events)-1
	told.Events = slices.Insert(slices.Clone(run.Events), end, record.Event{Kind: record.Diagnosed, At: run.Events[end].At, Finding: finding})
	return &told
}
