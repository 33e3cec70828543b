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
	// worst is the run that gave the test its status, if that is not a pass, and stack is what made it.
	worst   suite.Outcome
	stack   *stack
	finding *record.Finding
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
	scenarios, only, err := c.choose(options)
	if err != nil {
		return report.Submission{}, err
	}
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
	graded.Only = only
	if graded.Findings, err = c.explain(ctx, trials, options); err != nil {
		return report.Submission{}, err
	}
	var simulated time.Duration
	for _, t := range trials {
		t.SimulatedSeconds = t.simulated.Round(time.Millisecond).Seconds()
		graded.Tests, simulated = append(graded.Tests, t.Test), simulated+t.simulated
	}
	graded.SimulatedSeconds = math.Round(simulated.Seconds()*10) / 10
	c.noteCode(&graded)
	options.Rubric.Score(&graded)
	if options.isAlone && !c.source.Member {
		graded.Progress = c.progressOf(&graded, options)
	}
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
			c.enterReplay(&trials[i].Test, suite.Job{Scenario: s.Name, Seed: options.Seed})
		}
	}
	return trials, nil
}

// jobsOf lists the runs of a test. Those under the race detector come last,
// being the dearest, and repeat earlier ones.
func jobsOf(s scenario.Scenario, options Options) []suite.Job {
	jobs := suite.Job{Seed: options.Seed}.Seeds(s, uint64(options.Seeds))
	if s.Runs = 1; s.Race {
		jobs = append(jobs, suite.Job{Seed: options.Seed, Race: true}.Seeds(s, uint64(options.Seeds))...)
	}
	return jobs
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
	built := c.stackOf(s.Stage)
	t, err := built.runJobs(ctx, s, jobsOf(s, options), options.Seed)
	if err == nil && t.Status == report.Pass && suite.IsPursued(s) {
		return built.pursue(ctx, t, s, options)
	}
	return t, err
}

func (c *stack) runJobs(ctx context.Context, s scenario.Scenario, jobs []suite.Job, seed uint64) (trial, error) {
	t := trial{Test: newTest(s, seed), stack: c}
	if err := c.whyNotRun(s); err != nil {
		return c.hinder(ctx, t, jobs[0], err)
	}
	t.Status = report.Pass
	var digests []string
	for outcome, err := range c.workers.Test(ctx, jobs, 1) {
		if err != nil {
			return c.hinder(ctx, t, outcome.Job, err)
		}
		if outcome.Status == record.Skipped && !s.Stage.Core() {
			return skipped(t, report.NotAttempted), nil
		} else if outcome.Status == record.Skipped {
			return skipped(t, "the submission does not attempt this optional stage"), nil
		}
		if !outcome.Job.Race {
			digests, t.simulated = append(digests, outcome.Digest), t.simulated+outcome.Simulated
			t.Digest = hash(digests...)
		}
		if c.enter(&t.Test, outcome) {
			t.worst = outcome
		}
		t.exhausted = outcome.Status == record.Fail && outcome.Exhausted
	}
	return t, nil
}

// hinder says in a test why a job could not be run. It returns the errors that are the machine's.
func (c *stack) hinder(ctx context.Context, t trial, job suite.Job, err error) (trial, error) {
	if hindered, ok := errors.AsType[obstacle](orObstacle(ctx, err)); ok {
		t.Status, t.NotRun, t.Cause = report.Inconclusive, true, hindered.cause
		t.PastDeadline = hindered == errDeadline
	} else if refused, ok := errors.AsType[refusal](err); ok {
		t.Status, t.Cause = report.Error, refused.cause
		c.enterReplay(&t.Test, job)
	} else if errors.Is(err, errNoRaceDetector) {
		c.caveat("data races were not looked for: " + err.Error())
	} else {
		return t, err
	}
	return t, nil
}

func skipped(t trial, why string) trial {
	t.Skip(why)
	return t
}

// enter counts a run towards its test, and reports whether it is the worst so far.
func (c *stack) enter(test *report.Test, outcome suite.Outcome) bool {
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
	test.Status, test.Seed = status, outcome.Job.Seed
	if outcome.Cause != nil {
		test.Enter(outcome.Cause.Relocated(c.program.Origin))
		c.enterReplay(test, outcome.Job)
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

// whyNotRun is nil if the workers can run a scenario.
func (c *stack) whyNotRun(s scenario.Scenario) error {
	if err := c.broken[layout.LayerOf(s.Stage.Layer())]; err != nil {
		return err
	}
	if why := c.layout.Uncallable[s.Stage]; why != "" {
		return refusal{why}
	}
	return nil
}
