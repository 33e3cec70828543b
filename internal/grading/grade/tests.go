package grade

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/raftlab/raftlab/internal/grading/layout"
	"github.com/raftlab/raftlab/internal/grading/report"
	"github.com/raftlab/raftlab/internal/lab/suite"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/lab/scenario"
)

// maxExhausted is how many tests of a stage may use up their time before the
// rest fail unrun. Else one submission could hold up a class for an hour.
const maxExhausted = 3

// trial is a test, and what it cost.
type trial struct {
	report.Test
	simulated time.Duration
	exhausted bool
	// The run that gave the test its status, if that is not a pass.
	worst *failedRun
}

func chosenScenarios(options Options) []scenario.Scenario {
	return slices.DeleteFunc(scenario.All(), func(s scenario.Scenario) bool {
		return !options.Rubric.Grades(string(s.Stage)) || options.Part != "" && s.Stage.Part() != options.Part
	})
}

func newTest(s scenario.Scenario, seed uint64) report.Test {
	return report.Test{Name: s.Name, Part: s.Stage.Part(), Stage: string(s.Stage), Seed: seed, BeyondCourse: s.Beyond}
}

func (c *candidate) grade(ctx context.Context, options Options) (report.Submission, error) {
	if !options.Deadline.IsZero() {
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadlineCause(ctx, options.Deadline, errDeadline)
		defer cancel()
	}
	c.once = true
	scenarios := chosenScenarios(options)
	var stages []scenario.Stage
	for _, s := range scenarios {
		stages = append(stages, s.Stage)
	}
	if err := c.makeWorkers(ctx, stages...); err != nil {
		return report.Submission{}, err
	}
	trials, err := c.runAll(ctx, scenarios, options)
	if err != nil {
		return report.Submission{}, err
	}
	scripted, err := c.runScripts(ctx, options)
	if err != nil {
		return report.Submission{}, err
	}
	trials = append(trials, scripted...)
	graded := c.describe()
	if graded.Findings, err = c.explain(ctx, trials, options); err != nil {
		return report.Submission{}, err
	}
	var simulated time.Duration
	for _, t := range trials {
		t.SimulatedSeconds = t.simulated.Round(time.Millisecond).Seconds()
		graded.Tests, simulated = append(graded.Tests, t.Test), simulated+t.simulated
	}
	graded.SimulatedSeconds = math.Round(simulated.Seconds()*10) / 10
	options.Rubric.Score(&graded)
	return graded, nil
}

func (c *candidate) runAll(ctx context.Context, scenarios []scenario.Scenario, options Options) ([]trial, error) {
	trials := make([]trial, len(scenarios))
	var mu sync.Mutex
	isHopeless := func(i int) bool {
		mu.Lock()
		defer mu.Unlock()
		exhausted := 0
		for _, earlier := range trials[:i] {
			if earlier.exhausted && earlier.Stage == string(scenarios[i].Stage) {
				exhausted++
			}
		}
		return exhausted >= maxExhausted
	}

	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(c.jobs)
	for i, s := range scenarios {
		group.Go(func() error {
			defer options.Progress.Step()
			if isHopeless(i) {
				return nil
			}
			t, err := c.runTest(ctx, s, options)
			mu.Lock()
			defer mu.Unlock()
			trials[i] = t
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	// In order, and again, so that it does not matter which had already begun.
	for i, s := range scenarios {
		if isHopeless(i) {
			trials[i] = trial{Test: newTest(s, options.Seed)}
			trials[i].Status, trials[i].Cause = report.Fail, fmt.Sprintf("not run: %d tests of this stage had already used up their time", maxExhausted)
			trials[i].Replay = Run{Test: s.Name, Seed: options.Seed}.command(c.source)
		}
	}
	return trials, nil
}

// runsOf lists the runs of a test. Those under the race detector come last,
// being the dearest, and repeat earlier ones.
func runsOf(s scenario.Scenario, options Options) []Run {
	var plain, raced []Run
	for suite := range uint64(options.Seeds) {
		for _, seed := range s.Seeds(options.Seed + suite) {
			plain = append(plain, Run{Test: s.Name, Seed: seed})
		}
		if s.Race {
			raced = append(raced, Run{Test: s.Name, Seed: options.Seed + suite, Race: true})
		}
	}
	return append(plain, raced...)
}

// runTest runs a scenario until a run fails, or all have been made.
func (c *candidate) runTest(ctx context.Context, s scenario.Scenario, options Options) (trial, error) {
	t := trial{Test: newTest(s, options.Seed)}
	switch isUnread := c.root == ""; {
	case !c.has(s.Stage):
		return skipped(t, "the submission's layout does not have this stage"), nil
	case !c.attempts(s.Stage), isUnread && !s.Stage.Core() && options.Rubric.Weights[string(s.Stage)] == 0:
		return skipped(t, report.NotAttempted), nil
	}
	return c.stackOf(s.Stage).runRuns(ctx, s, runsOf(s, options), options)
}

func (c *stack) runRuns(ctx context.Context, s scenario.Scenario, runs []Run, options Options) (trial, error) {
	t := trial{Test: newTest(s, options.Seed)}
	t.Status = report.Pass
	var digests []string
	for _, run := range runs {
		worker, err := c.workerFor(s, run.Race)
		if errors.Is(err, errNoRaceDetector) {
			break
		}
		var outcome suite.Outcome
		if err == nil {
			outcome, err = c.runOnce(ctx, worker, run, false)
		}
		if hindered, ok := errors.AsType[obstacle](orObstacle(ctx, err)); ok {
			t.Status, t.NotRun, t.Cause = report.Inconclusive, true, hindered.cause
			break
		}
		if refused, ok := errors.AsType[refusal](err); ok {
			t.Status, t.Cause, t.Replay = report.Error, refused.cause, run.command(c.source)
			break
		}
		if err != nil {
			return t, err
		}
		if outcome.Status == record.Skipped && !s.Stage.Core() {
			return skipped(t, report.NotAttempted), nil
		} else if outcome.Status == record.Skipped {
			return skipped(t, "the submission does not attempt this optional stage"), nil
		}
		if !run.Race {
			digests, t.simulated = append(digests, outcome.Digest), t.simulated+outcome.Simulated
			t.Digest = hash(digests...)
		}
		if c.enter(&t.Test, run, outcome) {
			t.worst = &failedRun{c, worker, run, outcome}
		}
		if t.Status == report.Fail {
			t.exhausted = outcome.Exhausted
			break
		}
	}
	return t, nil
}

func skipped(t trial, why string) trial {
	t.Skip(why)
	return t
}

func (c *stack) runOnce(ctx context.Context, worker *suite.Worker, run Run, recorded bool) (suite.Outcome, error) {
	return c.run(ctx, worker, func() (suite.Outcome, error) {
		job := run.job()
		job.Record = recorded
		return worker.Run(ctx, job)
	})
}

// enter counts a run towards its test, and reports whether it is the worst so far.
func (c *stack) enter(test *report.Test, run Run, outcome suite.Outcome) bool {
	test.Runs++
	for _, warning := range outcome.Warnings {
		told := report.Warning{Rule: warning.Name, Summary: warning.Relocated(c.program.Origin).Summary()}
		if !slices.Contains(test.Warnings, told) && len(test.Warnings) < maxWarnings {
			test.Warnings = append(test.Warnings, told)
		}
	}
	status := report.Status(outcome.Status) // the words are the same
	if report.Worse(test.Status, status) == test.Status {
		return false
	}
	test.Status, test.Seed = status, run.Seed
	if outcome.Cause != nil {
		test.Enter(outcome.Cause.Relocated(c.program.Origin))
		test.Replay = run.command(c.source)
	}
	return true
}

const maxWarnings = 5

var errDeadline = obstacle{"the grader's time was up before it could finish this test"}

// orObstacle gives the deadline as the cause of whatever it cut short.
func orObstacle(ctx context.Context, err error) error {
	if err != nil && errors.Is(context.Cause(ctx), errDeadline) && errors.Is(err, ctx.Err()) {
		return errDeadline
	}
	return err
}

// workerFor returns the worker that can run a scenario, or why there is none.
func (c *stack) workerFor(s scenario.Scenario, race bool) (*suite.Worker, error) {
	if err := c.broken[layout.LayerOf(s.Stage.Layer())]; err != nil {
		return nil, err
	}
	if why := c.layout.Uncallable[s.Stage]; why != "" {
		return nil, refusal{why}
	}
	if !race {
		return c.plain, nil
	}
	worker, err := c.racing()
	if errors.Is(err, errNoRaceDetector) {
		c.caveat("data races were not looked for: " + err.Error())
	}
	return worker, err
}
