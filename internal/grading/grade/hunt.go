package grade

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/raftlab/raftlab/internal/grading/submission"
	"github.com/raftlab/raftlab/lab/hunt"
	"github.com/raftlab/raftlab/lab/scenario"
)

// Hunted is a hunt that is over.
type Hunted struct {
	*hunt.Report
	// Shrunk has each failure, cut down and diagnosed.
	Shrunk []*Replayed
	// Untestable says why some of the scenarios could not be run, if so.
	Untestable string
}

// Hunt fills in the configuration's worker, and leaves out the scenarios that
// the submission's layout lacks. If stop ends first, it tells what was found until then.
func (g *Grader) Hunt(stop context.Context, source submission.Source, config hunt.Config) (*Hunted, error) {
	c, err := g.read(source)
	if err != nil {
		return nil, err
	}
	if err := c.makeWorker(stop); err != nil {
		return nil, err
	}
	hunted := &Hunted{Report: new(hunt.Report)}
	config.Scenarios = slices.DeleteFunc(slices.Clone(config.Scenarios), func(s scenario.Scenario) bool {
		if c.root != "" && !s.Stage.In(c.layout.Contract) {
			return true
		}
		worker, err := c.workerFor(s, false)
		if err != nil && hunted.Untestable == "" {
			hunted.Untestable = "the stage " + string(s.Stage) + " cannot be run: " + err.Error()
		}
		return worker != c.plain || err != nil
	})
	if len(config.Scenarios) == 0 {
		return hunted, nil
	}
	config.Jobs = g.jobs
	config.Worker, err = c.probed()
	if _, refused := errors.AsType[refusal](err); refused { // it goes on without coverage
		config.Worker, err = c.plain, nil
	}
	if err != nil {
		return nil, err
	}
	if hunted.Report, err = hunt.Run(stop, config); err != nil {
		return nil, err
	}

	for i, place := range hunted.NeverRan {
		hunted.NeverRan[i].File = strings.TrimSuffix(c.program.Localize(place.File+":"), ":")
	}
	for _, failure := range hunted.Failures {
		run := Run{Test: failure.Job.Scenario, Seed: failure.Job.Seed, Plan: failure.Job.Plan}
		shrunk, err := c.replay(context.WithoutCancel(stop), run, true, nil)
		if err != nil {
			return nil, err
		}
		hunted.Shrunk = append(hunted.Shrunk, shrunk)
	}
	return hunted, nil
}
