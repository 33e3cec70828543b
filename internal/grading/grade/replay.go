package grade

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/raftlab/raftlab/internal/grading/layout"
	"github.com/raftlab/raftlab/internal/grading/report"
	"github.com/raftlab/raftlab/internal/grading/submission"
	"github.com/raftlab/raftlab/internal/lab/suite"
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
	// Shrunk shows what is left of the run, if it was cut down, and where its script is.
	Shrunk string
}

// String tells the verdict, its cause, and the command that repeats the run.
func (r *Replayed) String() string {
	text := r.Test.TextWith(r.Finding)
	if r.Test.Digest != "" {
		text += fmt.Sprintf("  digest %s, with %s\n", r.Test.Digest, r.Record.Header.Go)
	}
	return text + r.Shrunk
}

// Replay makes one run, of a scenario or of a script. If asked to shrink a run that
// fails, it leaves out every fault and operation that it can while the same rule still breaks.
func (g *Grader) Replay(ctx context.Context, source submission.Source, job suite.Job, shrinking bool) (*Replayed, error) {
	c, err := g.read(source)
	if err != nil {
		return nil, err
	}
	chosen, err := job.On(c.layout.Contract)
	if err != nil {
		return nil, err
	}
	if err := c.makeWorkers(ctx, chosen.Stage); err != nil {
		return nil, err
	}
	built, err := c.stackToRun(chosen.Stage)
	if err != nil {
		return nil, err
	}
	replayed, err := built.replay(ctx, chosen, job, shrinking)
	if refused, ok := errors.AsType[refusal](err); ok {
		replayed, err = &Replayed{Test: newTest(chosen, job.Seed)}, nil
		replayed.Test.Status, replayed.Test.Cause = report.Error, refused.cause
	}
	return replayed, err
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

func (c *stack) replay(ctx context.Context, chosen scenario.Scenario, job suite.Job, shrinking bool) (*Replayed, error) {
	if err := c.whyNotRun(chosen); err != nil {
		return nil, err
	}
	if shrinking {
		silent := job
		silent.Output = nil
		if first, err := c.workers.Run(ctx, silent); err != nil {
			return nil, err
		} else if first.Status == record.Fail {
			return c.shrink(ctx, chosen, first, job.Output)
		}
	}
	job.Record = true
	outcome, err := c.workers.Run(ctx, job)
	if err != nil {
		return nil, err
	}
	if outcome.Status == record.Skipped {
		return nil, fmt.Errorf("the submission does not attempt the optional stage %s", chosen.Stage)
	}
	return c.tell(ctx, chosen, outcome)
}

// shrink saves a search's script in the user's cache, since the submission is not ours to change.
func (c *stack) shrink(ctx context.Context, chosen scenario.Scenario, failed suite.Outcome, output io.Writer) (*Replayed, error) {
	short, err := c.workers.Shrink(ctx, failed, output)
	if err != nil {
		return nil, err
	}
	folder, unsaved := cacheFolder("scripts")
	if unsaved == nil {
		unsaved = short.SaveScript(folder)
	}
	replayed, err := c.tell(ctx, chosen, short)
	if err == nil {
		replayed.Shrunk = short.DescribeShrunk(unsaved)
	}
	return replayed, err
}

func (c *stack) tell(ctx context.Context, chosen scenario.Scenario, outcome suite.Outcome) (*Replayed, error) {
	replayed := &Replayed{Test: newTest(chosen, outcome.Job.Seed)}
	c.enter(&replayed.Test, outcome)
	replayed.Test.Digest = outcome.Digest
	if outcome.Status == record.Fail {
		finding, run, err := c.workers.ExplainOne(ctx, outcome)
		if err != nil {
			return nil, err
		}
		replayed.Finding, outcome.Record = &report.Finding{Finding: *finding.Relocated(c.program.Origin), Tests: []string{chosen.Name}}, run
	}
	replayed.Record = c.localized(outcome.Record, outcome.Job)
	return replayed, nil
}

// cacheFolder is where raftlab keeps files of one kind from one command to the next.
func cacheFolder(kind string) (string, error) {
	cache, err := os.UserCacheDir()
	return filepath.Join(cache, "raftlab", kind), err
}
