package grade

import (
	"context"
	"fmt"

	"github.com/raftlab/raftlab/internal/grading/hidden"
	"github.com/raftlab/raftlab/internal/grading/report"
	"github.com/raftlab/raftlab/internal/grading/submission"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/lab/scenario"
	"github.com/raftlab/raftlab/lab/script"
)

// Play plays a script on a submission. If the run fails, its record has the finding.
func (g *Grader) Play(ctx context.Context, source submission.Source, script *hidden.Script) (*record.Record, error) {
	c, err := g.read(source)
	if err != nil {
		return nil, err
	}
	chosen, err := script.Scenario(c.layout.Contract)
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
	played, err := built.repeat(ctx, chosen, runOf(script, script.File), false, nil)
	if err != nil {
		return nil, err
	}
	if played.Record == nil {
		return nil, fmt.Errorf("%s: %s", source.Name, played.Test.Cause)
	}
	script.Annotate(played.Record)
	return played.Record, nil
}

// runScripts runs the rubric's own tests. One that the layout cannot play is skipped.
func (c *candidate) runScripts(ctx context.Context, options Options) (trials []trial, err error) {
	for _, script := range options.Rubric.Hidden() {
		chosen, unplayable := script.Scenario(c.layout.Contract)
		if chosen.Name = script.TestName(); !script.IsIn(options.Part) {
			continue
		}
		t := trial{Test: newTest(chosen, script.Seed())}
		if unplayable != nil {
			t = skipped(t, "the script has a step that cannot be played on this layout")
		} else if script.Judgeable(c.layout.Contract) != nil {
			t = skipped(t, "the script has an expectation that cannot be judged on this layout")
		} else if t, err = c.runScript(ctx, chosen, script, options); err != nil {
			return nil, err
		}
		t.Stage, t.BeyondCourse, t.Script = hidden.Stage, false, script.Hash()
		trials = append(trials, t)
	}
	return trials, nil
}

func (c *candidate) runScript(ctx context.Context, chosen scenario.Scenario, script *hidden.Script, options Options) (trial, error) {
	if c.stackOf(chosen.Stage) == nil {
		if err := c.makeWorkers(ctx, chosen.Stage); err != nil {
			return trial{}, err
		}
	}
	if !c.has(chosen.Stage) {
		return skipped(trial{Test: newTest(chosen, script.Seed())}, "the submission's layout does not have this stage"), nil
	}
	if !c.attempts(chosen.Stage) {
		return skipped(trial{Test: newTest(chosen, script.Seed())}, report.NotAttempted), nil
	}
	return c.stackOf(chosen.Stage).runRuns(ctx, chosen, []Run{runOf(script, chosen.Name)}, options)
}

func runOf(s *hidden.Script, name string) Run {
	return Run{Test: name, Seed: s.Seed(), Race: s.Has(script.RaceDetector), Script: s.Script, File: s.File}
}
