package grade

import (
	"context"

	"github.com/raftlab/raftlab/internal/grading/hidden"
	"github.com/raftlab/raftlab/internal/grading/report"
	"github.com/raftlab/raftlab/internal/lab/suite"
	"github.com/raftlab/raftlab/lab/scenario"
)

// runScripts runs the rubric's own tests. One that the layout cannot play is skipped.
func (c *candidate) runScripts(ctx context.Context, options Options) (trials []trial, err error) {
	for _, script := range options.Rubric.Hidden() {
		chosen, unplayable := script.On(c.layout.Contract)
		if !script.IsIn(options.Part, options.Test) {
			continue
		}
		t := trial{Test: newTest(chosen, script.Seed)}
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
		return skipped(trial{Test: newTest(chosen, script.Seed)}, "the submission's layout does not have this stage"), nil
	}
	if !c.attempts(chosen.Stage) {
		return skipped(trial{Test: newTest(chosen, script.Seed)}, report.NotAttempted), nil
	}
	return c.stackOf(chosen.Stage).runJobs(ctx, chosen, []suite.Job{script.Job}, options.Seed)
}
