package grade

import (
	"context"
	"errors"

	"golang.org/x/sync/errgroup"

	"github.com/raftlab/raftlab/internal/grading/report"
	"github.com/raftlab/raftlab/internal/lab/suite"
	"github.com/raftlab/raftlab/lab/record"
)

// explain finds the causes of the failures, and hands over the records of all
// that did not pass. It comes after the tests, so that a deadline cuts it short first.
func (c *candidate) explain(ctx context.Context, trials []trial, options Options) ([]report.Finding, error) {
	failed := map[*stack][]*trial{}
	for i := range trials {
		if t := &trials[i]; t.worst.Cause != nil {
			failed[t.stack] = append(failed[t.stack], t)
		}
	}
	group, groupCtx := errgroup.WithContext(ctx)
	for built, its := range failed {
		group.Go(func() error { return built.explainAll(groupCtx, its, options) })
	}
	if err := orObstacle(ctx, group.Wait()); err != nil && !errors.Is(err, errDeadline) {
		return nil, err
	}
	var findings []report.Finding
	for _, t := range trials {
		if t.finding != nil && t.Status == report.Fail {
			findings = append(findings, report.Finding{Finding: *t.finding, Tests: []string{t.Name}})
		}
	}
	return record.GroupByCause(findings), nil
}

func (c *stack) explainAll(ctx context.Context, failed []*trial, options Options) error {
	var outcomes []suite.Outcome
	for _, t := range failed {
		outcomes = append(outcomes, t.worst)
	}
	how := suite.Explaining{Unless: func(suite.Outcome) bool { return options.Undiagnosed }}
	if options.OnFailure != nil {
		how.OnRecord = func(i int, run *record.Record) error {
			return options.OnFailure(c.source.Name, &failed[i].Test, c.localized(run, outcomes[i].Job))
		}
	}
	findings, err := c.workers.Explain(ctx, outcomes, how)
	for i, finding := range findings {
		failed[i].finding = finding.Relocated(c.program.Origin)
	}
	return err
}

// localized gives the files that a record names their paths in the submission,
// and the record the command that repeats it.
func (c *stack) localized(run *record.Record, of suite.Job) *record.Record {
	run.Header.Replay = c.command(of)
	for i, event := range run.Events {
		if event.Check != nil {
			run.Events[i].Check = event.Check.Relocated(c.program.Origin)
		} else if event.Finding != nil {
			run.Events[i].Finding = event.Finding.Relocated(c.program.Origin)
		} else if event.Place != nil {
			run.Events[i].Place = new(event.Place.Relocated(c.program.Origin))
		}
	}
	return run
}
