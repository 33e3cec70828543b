package suite

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/raftlab/raftlab/internal/lab/diagnose"
	"github.com/raftlab/raftlab/lab/record"
)

// Program is someone's code, ready to be run, shrunk and explained. It has three
// workers, and each is built when it is first needed.
type Program struct {
	// Racing has the race detector, and may have probes too. Probed counts and watches each statement.
	Plain, Racing, Probed func() (*Worker, error)
	// Bare is set if those cannot start a bare Raft. It has the same Raft, and probes.
	Bare func() (*Worker, error)
	// Jobs is how many runs may go on at once.
	Jobs int

	hasProbed   atomic.Bool // Probed is built, or is being built
	calibrating sync.Once
	calibrated  *diagnose.Reading
}

// Program returns the program that b describes. With b.Race every run has the race detector.
func (t *Toolchain) Program(ctx context.Context, b Build, jobs int) *Program {
	worker := func(name string, race, probed bool) func() (*Worker, error) {
		b := b
		b.Output, b.Race, b.Probed = strings.TrimSuffix(b.Output, ".exe")+name+".exe", race, probed
		return sync.OnceValues(func() (*Worker, error) { return t.Build(ctx, b) })
	}
	p := &Program{Plain: worker("", false, false), Jobs: jobs}
	p.Probed = sync.OnceValues(func() (*Worker, error) {
		p.hasProbed.Store(true)
		return worker("-probed", false, true)()
	})
	// Beside the detector, idle probes cost next to nothing, and they may save a build.
	p.Racing = sync.OnceValues(func() (*Worker, error) {
		built, err := worker("-race", true, true)()
		if errors.Is(err, errProbes) {
			return worker("-race", true, false)()
		}
		return built, err
	})
	if b.Bare != nil {
		p.Bare = t.Program(ctx, *b.Bare, jobs).Probed
	}
	if b.Race {
		p.Plain = p.Racing
	}
	return p
}

// WorkerFor returns the worker that a job needs.
func (p *Program) WorkerFor(job Job) (*Worker, error) {
	switch {
	case job.Race:
		return p.Racing()
	case job.Cover:
		return p.Probed()
	default:
		return p.Plain()
	}
}

// Run runs a job on the worker that it needs.
func (p *Program) Run(ctx context.Context, job Job) (Outcome, error) {
	worker, err := p.WorkerFor(job)
	if err != nil {
		return Outcome{}, err
	}
	return worker.Run(ctx, job)
}

// Test runs the jobs of one test, so many at once, and yields their outcomes in
// order. It ends with the first that fails, or with an error, which comes with its job.
func (p *Program) Test(ctx context.Context, jobs []Job, atOnce int) iter.Seq2[Outcome, error] {
	return func(yield func(Outcome, error) bool) {
		for batch := range slices.Chunk(jobs, atOnce) {
			outcomes, errs := make([]Outcome, len(batch)), make([]error, len(batch))
			var runs sync.WaitGroup
			for i, job := range batch {
				runs.Go(func() {
					if outcomes[i], errs[i] = runUntilFired(ctx, job, p.Run); errs[i] != nil {
						outcomes[i].Job = job
					}
				})
			}
			runs.Wait()
			for i, outcome := range outcomes {
				if !yield(outcome, errs[i]) || errs[i] != nil || outcome.Status == record.Fail {
					return
				}
			}
		}
	}
}

// Recorded returns the record of a run. Most runs pass and need none, so it may have to repeat the run.
func (p *Program) Recorded(ctx context.Context, outcome Outcome) (*record.Record, error) {
	if outcome.Record != nil {
		return outcome.Record, nil
	}
	job := outcome.Job
	job.Record = true
	again, err := p.Run(ctx, job)
	return again.Record, err
}

// Explaining varies what [Program.Explain] does.
type Explaining struct {
	// Unless, if set, tells the failures that are not worth a diagnosis.
	Unless func(Outcome) bool
	// OnRecord, if set, is given the record of each failure, by the failure's place
	// in the list. Its calls may overlap. Records are large, and so are not returned.
	OnRecord func(i int, run *record.Record) error
}

// Explain gives a finding for each run that did not pass. Even with an error it gives them all, if only undiagnosed.
func (p *Program) Explain(ctx context.Context, failures []Outcome, how Explaining) ([]*record.Finding, error) {
	findings := make([]*record.Finding, len(failures))
	watcher := p.watcher(failures)
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(p.Jobs)
	for i, failed := range failures {
		findings[i] = diagnose.FromCheck(failed.Cause, "")
		group.Go(func() error {
			isWanted := failed.Status == record.Fail && (how.Unless == nil || !how.Unless(failed))
			if isWanted && ctx.Err() == nil {
				finding, watched := p.diagnose(ctx, watcher, failed, how.OnRecord != nil)
				if ctx.Err() == nil {
					findings[i], failed.Record = finding, cmp.Or(watched, failed.Record)
				}
			}
			if how.OnRecord == nil || ctx.Err() != nil {
				return ctx.Err()
			}
			run, err := p.Recorded(ctx, failed)
			if err != nil {
				return err
			}
			if isWanted {
				run = withFinding(run, findings[i])
			}
			return how.OnRecord(i, run)
		})
	}
	return findings, group.Wait()
}

// ExplainOne diagnoses a failure, and also returns its record.
func (p *Program) ExplainOne(ctx context.Context, failed Outcome) (finding *record.Finding, run *record.Record, err error) {
	findings, err := p.Explain(ctx, []Outcome{failed}, Explaining{OnRecord: func(_ int, diagnosed *record.Record) error {
		run = diagnosed
		return nil
	}})
	return findings[0], run, err
}
