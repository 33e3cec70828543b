package grade

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/raftlab/raftlab/internal/fileio"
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

// String tells what was tried, and each failure.
func (h *Hunted) String() string {
	text := h.Report.String()
	if h.Untestable != "" {
		text = h.Untestable + "\n" + text
	}
	text = fileio.PrintableText(text)
	for _, shrunk := range h.Shrunk {
		text += "\n" + shrunk.String()
	}
	return text
}

// Status is a failure if the hunt found one, or if the code was too broken to hunt in.
func (h *Hunted) Status() (report.Status, error) {
	switch {
	case len(h.Failures) > 0 || len(h.Stages) == 0 && (len(h.Unready) > 0 || h.Untestable != ""):
		return report.Fail, nil
	case len(h.Stages) == 0:
		return report.Skipped, errors.New("the submission attempts none of the chosen stages")
	}
	return report.Pass, nil
}

// HuntingGround returns the scenarios of a part that a pattern names. Either may be empty.
func HuntingGround(part, pattern string) ([]scenario.Scenario, error) {
	ofPart := slices.DeleteFunc(scenario.All(), func(s scenario.Scenario) bool { return part != "" && s.Stage.Part() != part })
	chosen, err := suite.Select(pattern, ofPart)
	if err != nil {
		return nil, fmt.Errorf("--test: %w", err)
	}
	if len(chosen) == 0 {
		return nil, fmt.Errorf("--part %q with --test %q matches no test; the stages are %s", part, pattern, scenario.Stages())
	}
	return chosen, nil
}

// HuntsMemory names the file in the user's cache from which the hunts of one submission and shard go on.
func HuntsMemory(path, member, shard string) (string, error) {
	folder, err := cacheFolder("hunts")
	if err != nil {
		return "", fmt.Errorf("%w; give --resume FILE or --fresh", err)
	}
	absolute, err := filepath.Abs(path)
	name := sha256.Sum256(fmt.Appendf(nil, "%q %q %q", absolute, member, shard))
	return filepath.Join(folder, fmt.Sprintf("%x.json", name[:8])), err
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
		err := c.whyNotRun(s)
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
	if len(config.Worker.Statements()) > 0 { // it has probes
		config.Program = c.workers
	}
	if hunted.Report, err = search.Run(stop, config); err != nil {
		return nil, err
	}

	for i, place := range hunted.NeverRan {
		hunted.NeverRan[i] = place.Relocated(c.program.Origin)
	}
	for i, warning := range hunted.Warnings {
		hunted.Warnings[i] = *warning.Relocated(c.program.Origin)
	}
	for _, failed := range hunted.Failures {
		chosen, err := scenario.Find(failed.Job.Scenario)
		if err != nil {
			return nil, err
		}
		shrunk, err := c.shrink(context.WithoutCancel(stop), chosen, failed, nil)
		if err != nil {
			return nil, err
		}
		hunted.Shrunk = append(hunted.Shrunk, shrunk)
	}
	return hunted, nil
}

func (c *stack) hunter(race bool) (*suite.Worker, error) {
	if race {
		return c.workers.Racing()
	}
	worker, err := c.workers.Probed()
	if _, refused := errors.AsType[refusal](err); refused { // it goes on without coverage
		return c.workers.Plain()
	}
	return worker, err
}
