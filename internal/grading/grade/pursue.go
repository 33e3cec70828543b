package grade

import (
	"context"
	"errors"
	"slices"

	"github.com/raftlab/raftlab/internal/grading/report"
	"github.com/raftlab/raftlab/internal/lab/suite"
	"github.com/raftlab/raftlab/lab/scenario"
)

// pursue goes on with a search that has passed, around the wrong steps that the probes see.
func (c *stack) pursue(ctx context.Context, t trial, s scenario.Scenario, options Options) (trial, error) {
	for i := range uint64(options.Seeds) {
		job := suite.Job{Scenario: s.Name, Seed: options.Seed + i}
		pursuit, err := c.workers.Pursue(ctx, s, job, 1)
		if _, refused := errors.AsType[refusal](err); refused { // it builds, but not with probes
			return t, nil
		} else if err != nil {
			return c.hinder(ctx, t, job, err)
		}
		if pursuit.Failure != nil {
			return c.enterScript(ctx, t, *pursuit.Failure)
		}
		for _, warning := range pursuit.Warnings {
			if !slices.ContainsFunc(t.Warnings, func(old report.Warning) bool { return old.Rule == warning.Name }) {
				t.Warnings = append(t.Warnings, report.Warning{Rule: warning.Name, Summary: warning.Relocated(c.program.Origin).Summary()})
			}
		}
	}
	return t, nil
}

// enterScript fails a test by a run that no seed repeats. So the report has the
// script itself, for a student who cannot read the files of this machine.
func (c *stack) enterScript(ctx context.Context, t trial, failed suite.Outcome) (trial, error) {
	short, err := c.workers.Shrink(ctx, failed, nil)
	if err != nil {
		return c.hinder(ctx, t, failed.Job, err)
	}
	if folder, err := cacheFolder("scripts"); err == nil {
		_ = short.SaveScript(folder) // if that fails, the command says FILE
	}
	short.Record = nil // it is large, and can be made again
	c.enter(&t.Test, short)
	unsaved := short.Job
	unsaved.File = ""
	t.worst, t.StudentsReplay = short, c.commandOn(".", unsaved)
	for _, line := range short.Job.Script.Lines {
		if line.Step != nil {
			t.Steps = append(t.Steps, line.Step.String())
		}
	}
	return t, nil
}
