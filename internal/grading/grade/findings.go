package grade

import (
	"context"
	"errors"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/raftlab/raftlab/internal/grading/report"
	"github.com/raftlab/raftlab/internal/lab/suite"
	"github.com/raftlab/raftlab/lab/record"
)

// diagnose returns the cause of a run's failure and, if one was made, its record.
// The finding names files by their paths in the submission.
func (c *stack) diagnose(ctx context.Context, job suite.Job, failed suite.Outcome) (*record.Finding, *record.Record, error) {
	// Built outside the slot, since a build takes one of its own.
	var worker *suite.Worker
	var err error
	if failed.CanBeDiagnosed() {
		worker, err = c.probed()
	}
	var run *record.Record
	finding, err := withSlot(ctx, c.Grader, func() (finding *record.Finding, cancelled error) {
		finding, run, cancelled = suite.Diagnose(ctx, func() (*suite.Worker, error) { return worker, err }, job, failed)
		return finding, cancelled
	})
	if err != nil {
		return nil, nil, err
	}
	return finding.Relocated(c.program.Origin), run, nil
}

// failedRun is a run that did not pass.
type failedRun struct {
	stack  *stack
	worker *suite.Worker
	Run
	outcome suite.Outcome
}

// explain finds the causes of the failures, and hands over the records of all
// that did not pass. It comes after the tests, so that a deadline cuts it short first.
func (c *candidate) explain(ctx context.Context, trials []trial, options Options) ([]report.Finding, error) {
	var failed []*trial
	var outcomes []suite.Outcome
	for i := range trials {
		if t := &trials[i]; t.worst != nil && t.worst.outcome.Cause != nil {
			failed, outcomes = append(failed, t), append(outcomes, t.worst.outcome)
		}
	}
	findings := make([]report.Finding, len(failed))
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(c.jobs)
	for i, chosen := range suite.WithinBudget(outcomes) {
		t := failed[i]
		findings[i] = report.Finding{Finding: *suite.Undiagnosed(t.worst.outcome).Relocated(t.worst.stack.program.Origin), Tests: []string{t.Name}}
		group.Go(func() error {
			return t.worst.stack.explainOne(groupCtx, t, &findings[i], chosen && !options.Undiagnosed, options)
		})
	}
	if err := orObstacle(ctx, group.Wait()); err != nil && !errors.Is(err, errDeadline) {
		return nil, err
	}
	return record.GroupByCause(slices.DeleteFunc(findings, func(f report.Finding) bool {
		return !slices.ContainsFunc(failed, func(t *trial) bool { return t.Name == f.Tests[0] && t.Status == report.Fail })
	})), nil
}

func (c *stack) explainOne(ctx context.Context, t *trial, f *report.Finding, diagnosed bool, options Options) error {
	run := t.worst.outcome.Record
	if diagnosed && t.Status == report.Fail {
		finding, second, err := c.diagnose(ctx, t.worst.job(), t.worst.outcome)
		if err != nil {
			return err
		}
		f.Finding, run = *finding, second
	}
	if options.OnFailure == nil {
		return nil
	}
	if run == nil {
		again, err := c.runOnce(ctx, t.worst.worker, t.worst.Run, true)
		if err != nil {
			return err
		}
		run = again.Record
	}
	return options.OnFailure(c.source.Name, &t.Test, c.localized(run, t.worst.Run))
}
