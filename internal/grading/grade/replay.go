package grade

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/raftlab/raftlab/internal/grading/layout"
	"github.com/raftlab/raftlab/internal/grading/report"
	"github.com/raftlab/raftlab/internal/grading/submission"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/lab/scenario"
)

// Replayed is a run that has been repeated.
type Replayed struct {
	// Test has the verdict. Its digest is that of this run alone.
	Test report.Test
	// Finding is nil unless the run failed.
	Finding *report.Finding
	// Record is nil if the code did not build.
	Record *record.Record
	// Kept is how many of the scenario's Moves are left, if the run was shrunk.
	Kept, Moves int
}

// Replay repeats one run, and copies what the student's code prints to output.
// If asked to shrink a run that fails, it first leaves out every fault and
// operation that it can while the same rule still breaks.
func (g *Grader) Replay(ctx context.Context, source submission.Source, run Run, shrinking bool, output io.Writer) (*Replayed, error) {
	chosen, err := scenario.Find(run.Test)
	if err != nil {
		return nil, err
	}
	c, err := g.read(source)
	if err != nil {
		return nil, err
	}
	if err := c.makeWorkers(ctx, chosen.Stage); err != nil {
		return nil, err
	}
	return c.replay(ctx, run, shrinking, output)
}

func (c *candidate) replay(ctx context.Context, run Run, shrinking bool, output io.Writer) (*Replayed, error) {
	chosen, err := scenario.Find(run.Test)
	if err != nil {
		return nil, err
	}
	built, err := c.stackToRun(chosen.Stage)
	if err != nil {
		return nil, err
	}
	return built.repeat(ctx, chosen, run, shrinking, output)
}

// stackToRun is stackOf for a stage that has been asked for by name.
func (c *candidate) stackToRun(stage scenario.Stage) (*stack, error) {
	switch {
	case c.root == "" && c.stackOf(stage) == nil:
		return nil, c.unassembled[layout.Raft]
	case c.root != "" && !c.has(stage):
		return nil, fmt.Errorf("the layout %s does not have the stage %s", c.layout.Name, stage)
	case !c.attempts(stage):
		return nil, fmt.Errorf("the submission has no more than a skeleton for the stage %s", stage)
	}
	return c.stackOf(stage), nil
}

func (c *stack) repeat(ctx context.Context, chosen scenario.Scenario, run Run, shrinking bool, output io.Writer) (*Replayed, error) {
	replayed := &Replayed{Test: newTest(chosen, run.Seed)}
	worker, err := c.workerFor(chosen, run.Race)
	if refused, ok := errors.AsType[refusal](err); ok {
		replayed.Test.Status, replayed.Test.Cause = report.Error, refused.cause
		return replayed, nil
	}
	if err != nil {
		return nil, err
	}

	whole := run
	if shrinking {
		shrunk, err := worker.Shrink(ctx, run.job(), c.jobs)
		if err != nil {
			return nil, err
		}
		run.Skip, run.Script, replayed.Kept, replayed.Moves = shrunk.Skip, shrunk.Script, shrunk.Kept, shrunk.Moves
	}
	job := run.job()
	job.Record, job.Output, job.Stamped = true, output, true
	outcome, err := worker.Run(ctx, job)
	if err != nil {
		return nil, err
	}
	if replayed.Moves > 0 && outcome.Status != record.Fail {
		// The detector may miss a race that is left in just one place.
		return c.repeat(ctx, chosen, whole, false, output)
	}
	if outcome.Status == record.Skipped {
		return nil, fmt.Errorf("the submission does not attempt the optional stage %s", chosen.Stage)
	}
	c.enter(&replayed.Test, run, outcome)
	replayed.Test.Digest = outcome.Digest
	if outcome.Status == record.Fail {
		finding, diagnosed, err := c.diagnose(ctx, run.job(), outcome)
		if err != nil {
			return nil, err
		}
		replayed.Finding, outcome.Record = &report.Finding{Finding: *finding, Tests: []string{run.Test}}, diagnosed
	}
	replayed.Record = c.localized(outcome.Record, run)
	return replayed, nil
}

// localized gives the files that a record's checks and finding name their paths in the
// submission, and the record the command that repeats it.
func (c *stack) localized(run *record.Record, of Run) *record.Record {
	run.Header.Replay = of.command(c.source)
	for i, event := range run.Events {
		if event.Check != nil {
			run.Events[i].Check = event.Check.Relocated(c.program.Origin)
		} else if event.Finding != nil {
			run.Events[i].Finding = event.Finding.Relocated(c.program.Origin)
		}
	}
	return run
}
