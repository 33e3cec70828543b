package grade

import (
	"context"
	"errors"
	"slices"

	"github.com/raftlab/raftlab/internal/grading/report"
	"github.com/raftlab/raftlab/internal/grading/submission"
	"github.com/raftlab/raftlab/internal/lab/search"
	"github.com/raftlab/raftlab/internal/lab/suite"
	"github.com/raftlab/raftlab/lab/scenario"
)

// Hunted is a hunt that is over.
type Hunted struct {
	*search.Report
	// Shrunk has each failure, cut down and diagnosed.
	Shrunk []*Replayed
	// Untestable says why some of the scenarios could not be run, if so.
	Untestable string
}

// Hunt fills in the configuration's worker, and keeps to the scenarios that the
// submission has, and that one worker runs with the first of them. If stop ends first, it tells what was found until then.
// With race, the worker has the race detector in place of coverage.
func (g *Grader) Hunt(stop context.Context, source submission.Source, config search.Config, race bool) (*Hunted, error) {
	c, err := g.read(source)
	if err != nil {
		return nil, err
	}
	isAttempted := func(s scenario.Scenario) bool { return c.has(s.Stage) && c.attempts(s.Stage) }
	first := config.Scenarios[max(0, slices.IndexFunc(config.Scenarios, isAttempted))].Stage
	if err := c.makeWorkers(stop, first); err != nil {
		return nil, err
	}
	built, err := c.stackToRun(first)
	if refused, ok := errors.AsType[refusal](err); ok {
		return &Hunted{Report: new(search.Report), Untestable: refused.cause}, nil
	} else if err != nil {
		return nil, err
	}
	return built.hunt(stop, config, race)
}

func (c *stack) hunt(stop context.Context, config search.Config, race bool) (hunted *Hunted, err error) {
	hunted = &Hunted{Report: new(search.Report)}
	config.Scenarios = slices.DeleteFunc(slices.Clone(config.Scenarios), func(s scenario.Scenario) bool {
		if !c.has(s.Stage) || !c.attempts(s.Stage) || c.stackOf(s.Stage) != c {
			return true
		}
		_, err := c.workerFor(s, false)
		if err != nil && hunted.Untestable == "" {
			hunted.Untestable = "The stage " + string(s.Stage) + " cannot be run: " + err.Error()
		}
		return err != nil
	})
	if len(config.Scenarios) == 0 {
		return hunted, nil
	}
	config.Jobs = c.jobs
	if config.Worker, err = c.hunter(race); err != nil {
		return nil, err
	}
	if hunted.Report, err = search.Run(stop, config); err != nil {
		return nil, err
	}

	for i, place := range hunted.NeverRan {
		hunted.NeverRan[i] = place.Relocated(c.program.Origin)
	}
	for _, failure := range hunted.Failures {
		run := Run{Test: failure.Job.Scenario, Seed: failure.Job.Seed, Script: failure.Job.Script, Race: race}
		shrunk, err := c.replay(context.WithoutCancel(stop), run, true, nil)
		if err != nil {
			return nil, err
		}
		if shrunk.Test.Status == report.Pass { // only a race can hide from a second run
			c.enter(&shrunk.Test, run, failure.Outcome)
		}
		hunted.Shrunk = append(hunted.Shrunk, shrunk)
	}
	return hunted, nil
}

func (c *stack) hunter(race bool) (*suite.Worker, error) {
	if race {
		return c.racing()
	}
	worker, err := c.probed()
	if _, refused := errors.AsType[refusal](err); refused { // it goes on without coverage
		return c.plain, nil
	}
	return worker, err
}
