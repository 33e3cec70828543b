// Package search searches for a failure that the scenarios' own seeds do not show.
//
// A guided hunt keeps each run that reaches something new, in the student's code
// or in the state of the cluster. It then replays the start of such a run, and
// goes on differently. An exhaustive hunt tries every placement of a few faults.
package search

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/raftlab/raftlab/internal/lab/suite"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/lab/scenario"
)

// Config describes a hunt.
type Config struct {
	// Worker gives coverage if it was built with probes.
	Worker *suite.Worker
	// Program, if set, has probes. The hunt then watches a few of its runs, for wrong steps and for the situations of figure 2.
	Program *suite.Program
	// Scenarios are those to hunt in.
	Scenarios []scenario.Scenario
	Seed      uint64
	// The hunt ends after so many Runs or so much wall Time. Zero is no limit, but a hunt with none gets two minutes.
	// With no Time, the same hunt makes the same runs, whatever Jobs is.
	Runs int
	Time time.Duration
	// Exhaustive, if above 0, is the most faults in a run of an exhaustive hunt.
	Exhaustive int
	// This is share Shard, from 1, of Shards hunts that repeat none of each other's runs.
	Shard, Shards int
	// KeepGoing goes on after a failure, in search of one that breaks another rule.
	KeepGoing bool
	// Memory, if set, is a file from which the hunt resumes, and which it keeps up to date.
	Memory string
	Jobs   int
	// Progress, if set, is called every few runs. [PrintProgress] makes one.
	Progress func(*Report)
}

// maxExhaustive is the most faults that an exhaustive hunt places. One more would be billions of runs.
const maxExhaustive = 4

// defaultTime is that of a hunt that nothing else would end.
const defaultTime = 2 * time.Minute

// Check refuses a hunt that cannot be made. It is quick, and so comes before any build.
func (c Config) Check() error {
	switch {
	case c.Time < 0 || c.Runs < 0 || c.Jobs < 1:
		return errors.New("a hunt's time, runs and jobs must be above 0")
	case c.Exhaustive < 0 || c.Exhaustive > maxExhaustive:
		return fmt.Errorf("an exhaustive hunt places from 1 to %d faults", maxExhaustive)
	}
	return nil
}

// batchSize is how many runs are chosen before the outcome of any is known.
const batchSize = 32

// strategy chooses the runs.
type strategy interface {
	jobs() iter.Seq[suite.Job]
	// learn is told of each run, in the order of the jobs.
	learn(job suite.Job, novelty int)
}

type hunter struct {
	Config
	report   *Report
	memory   *memory
	coverage coverage
	canShare bool // several runs may have one process
	deadline time.Time
	savedAt  time.Time
	watching
}

// Run hunts. If the context ends first, it returns what was found until then.
func Run(ctx context.Context, config Config) (*Report, error) {
	config.Shard, config.Shards, config.Jobs = max(config.Shard, 1), max(config.Shards, 1), max(config.Jobs, 1)
	memory, err := recall(config.Memory)
	if err != nil {
		return nil, err
	}
	h := &hunter{Config: config, memory: memory, report: &Report{Earlier: memory.Runs, Dropped: memory.dropped}, savedAt: time.Now()}
	if config.Time == 0 && config.Runs == 0 && config.Exhaustive == 0 {
		config.Time = defaultTime
	}
	if config.Time > 0 {
		h.deadline = time.Now().Add(config.Time)
	}
	if err = h.hunt(ctx); ctx.Err() != nil {
		err = nil
	}
	if err == nil {
		h.report.Warnings, err = h.warn(ctx)
	}
	h.report.describeCoverage(config.Worker.Statements(), h.coverage.ran)
	return h.report, errors.Join(err, h.memory.save(config.Memory))
}

func (h *hunter) hunt(ctx context.Context) error {
	if err := h.dropUnreadyStages(ctx); err != nil || len(h.Scenarios) == 0 {
		return err
	}
	var chooser strategy = newGuided(h)
	if h.Exhaustive > 0 {
		exhaustive, err := newExhaustive(h)
		if err != nil {
			return err
		}
		defer exhaustive.describe()
		chooser = exhaustive
	}
	var batch []suite.Job
	for job := range h.aimedFirst(chooser.jobs()) {
		if batch = append(batch, job); len(batch) == batchSize || h.report.Runs+len(batch) == h.Runs {
			if err := h.play(ctx, batch, chooser); err != nil || h.isOver() {
				return err
			}
			batch = nil
		}
	}
	return h.play(ctx, batch, chooser)
}

func (h *hunter) isOver() bool {
	return h.isLate() || h.Runs > 0 && h.report.Runs >= h.Runs || h.hasFound()
}

func (h *hunter) hasFound() bool { return len(h.report.Failures) > 0 && !h.KeepGoing }

func (h *hunter) isLate() bool { return !h.deadline.IsZero() && time.Now().After(h.deadline) }

// dropUnreadyStages leaves out those that are not attempted, or fail their basic
// scenario. Nearly every run would fail there. If no other is left, that failure is the hunt's.
func (h *hunter) dropUnreadyStages(ctx context.Context) error {
	var basics []suite.Job
	var stages []scenario.Stage
	for _, s := range scenario.All() {
		if s.Basic && slices.ContainsFunc(h.Scenarios, func(chosen scenario.Scenario) bool { return chosen.Stage == s.Stage }) {
			basics, stages = append(basics, suite.Job{Scenario: s.Name, Seed: h.Seed}), append(stages, s.Stage)
		}
	}
	outcomes, err := h.runAll(ctx, basics, func() bool { return false })
	if err == nil {
		h.canShare, err = h.Worker.CanShare(ctx, outcomes)
	}
	var failures []suite.Outcome
	for i, outcome := range outcomes {
		h.coverage.add(outcome)
		h.report.CPU += outcome.CPU
		if outcome.Status == record.Fail {
			h.report.Unready, failures = append(h.report.Unready, basics[i].Scenario), append(failures, outcome)
		}
		if outcome.Status == record.Fail || outcome.Status == record.Skipped {
			h.Scenarios = slices.DeleteFunc(slices.Clone(h.Scenarios), func(s scenario.Scenario) bool { return s.Stage == stages[i] })
		}
	}
	if len(h.Scenarios) == 0 && len(failures) > 0 {
		h.report.Failures = failures[:1]
	}
	for _, s := range h.Scenarios {
		h.report.Stages = slices.Compact(append(h.report.Stages, s.Stage))
	}
	return err
}

// runAll returns the outcomes of the jobs that were begun before enough became true.
func (h *hunter) runAll(ctx context.Context, jobs []suite.Job, enough func() bool) ([]suite.Outcome, error) {
	outcomes := make([]suite.Outcome, len(jobs))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(h.Jobs)
	begun, together := 0, 1
	if h.canShare {
		together = (len(jobs) + h.Jobs - 1) / h.Jobs
	}
	for begun < len(jobs) && !enough() {
		some, theirs := slices.Clone(jobs[begun:min(begun+together, len(jobs))]), outcomes[begun:]
		begun += len(some)
		group.Go(func() error {
			for i := range some {
				some[i].Cover = true
			}
			done, err := h.Worker.RunShared(ctx, some)
			copy(theirs, done)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return outcomes[:begun], nil
}

func (h *hunter) play(ctx context.Context, batch []suite.Job, chooser strategy) error {
	outcomes, err := h.runAll(ctx, batch, h.isLate)
	for i, outcome := range outcomes {
		h.report.count(outcome)
		h.memory.Runs++
		novelty := h.coverage.add(outcome)
		if outcome.Status == record.Fail {
			h.failed(outcome)
		}
		if outcome.Status != record.Pass {
			novelty = 0
		}
		chooser.learn(batch[i], novelty)
		if err == nil && outcome.Status == record.Pass && h.isWorthWatching(batch[i], novelty) && !h.hasFound() {
			err = h.watch(ctx, batch[i])
		}
	}
	if h.report.States = h.coverage.states; h.Progress != nil {
		h.Progress(h.report)
	}
	if err == nil && time.Since(h.savedAt) > saveEvery {
		h.savedAt, err = time.Now(), h.memory.save(h.Memory)
	}
	return err
}

const saveEvery = 30 * time.Second

func (h *hunter) failed(failure suite.Outcome) {
	sameRule := func(old suite.Outcome) bool { return old.Cause.Rule == failure.Cause.Rule }
	if known := h.report.Failures; len(known) == 0 || h.KeepGoing && !slices.ContainsFunc(known, sameRule) {
		h.report.Failures = append(known, failure)
		h.memory.rememberFailure(failure.Job)
	}
}
