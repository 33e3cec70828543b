package grade

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/lab/runner"
)

// diagnose returns the cause of a run's failure and, if one was made, its record.
// The finding names files by their paths in the submission.
func (c *candidate) diagnose(ctx context.Context, job runner.Job, failed runner.Outcome) (*record.Finding, *record.Record, error) {
	// Built outside the slot, since a build takes one of its own.
	var worker *runner.Worker
	var err error
	if failed.CanBeDiagnosed() {
		worker, err = c.probed()
	}
	var run *record.Record
	finding, err := withSlot(ctx, c.Grader, func() (finding *record.Finding, cancelled error) {
		finding, run, cancelled = runner.Diagnose(ctx, func() (*runner.Worker, error) { return worker, err }, job, failed)
		return finding, cancelled
	})
	if err != nil {
		return nil, nil, err
	}
	finding.Summary, finding.Notes = c.program.Localize(finding.Summary), slices.Clone(finding.Notes)
	for i, note := range finding.Notes {
		finding.Notes[i] = c.program.Localize(note)
	}
	for i, place := range finding.Where {
		finding.Where[i].File = strings.TrimSuffix(c.program.Localize(place.File+":"), ":")
	}
	return finding, run, nil
}

// explain gives a test that has not passed its finding, and hands over its record.
func (c *candidate) explain(ctx context.Context, t *trial, run Run, outcome runner.Outcome, options Options) (err error) {
	kept := outcome.Record
	if outcome.Status == record.Fail && !options.Undiagnosed {
		var diagnosed *record.Record
		t.finding, diagnosed, err = c.diagnose(ctx, runner.Job{Scenario: run.Test, Seed: run.Seed}, outcome)
		if errors.Is(orObstacle(ctx, err), errDeadline) { // the verdict stands without it
			err = nil
		}
		kept = cmp.Or(diagnosed, kept)
	}
	if err != nil || kept == nil || options.OnFailure == nil {
		return err
	}
	return options.OnFailure(c.source.Name, &t.Test, c.localized(kept, run))
}
