package rubric

import (
	"fmt"
	"slices"

	"github.com/raftlab/raftlab/internal/grading/hidden"
	"github.com/raftlab/raftlab/internal/grading/report"
	"github.com/raftlab/raftlab/lab/scenario"
)

// Describe fills in the settings that the rubric decides.
func (r *Rubric) Describe(settings *report.Settings) {
	settings.Rubric, settings.Credit, settings.Layout = r.Hash(), r.Credit, r.Layout
}

// Rescore scores a saved report again. It refuses where the rubric asks for
// other runs than the report has, and notes the stages that were never run.
func (r *Rubric) Rescore(saved *report.Report) error {
	r = r.For(saved.Settings.Part, saved.Settings.Test)
	if r.Layout != saved.Settings.Layout {
		return fmt.Errorf("the report was graded with layout = %q, and the rubric has layout = %q; grade the class again", saved.Settings.Layout, r.Layout)
	}
	r.Describe(&saved.Settings)
	run := map[string]bool{}
	for i := range saved.Submissions {
		s := &saved.Submissions[i]
		if !s.HandedIn() {
			continue
		}
		if err := r.keepOwnScripts(s, saved.Settings); err != nil {
			return fmt.Errorf("%w. merge runs nothing, so grade the class again with this rubric", err)
		}
		for _, test := range s.Tests {
			run[test.Stage] = true
		}
		r.Score(s)
	}
	saved.FillMissing()
	for _, stage := range scenario.Stages() {
		isInPart := saved.Settings.Test == "" && (saved.Settings.Part == "" || saved.Settings.Part == stage.Part())
		if isInPart && len(run) > 0 && r.Weights[string(stage)] > 0 && !run[string(stage)] {
			saved.Note("the rubric has the stage " + string(stage) + ", which was not run and is left out")
		}
	}
	return nil
}

// keepOwnScripts drops the results of scripts that the rubric does not have,
// and checks that each script that it has was played as it now stands.
func (r *Rubric) keepOwnScripts(s *report.Submission, settings report.Settings) error {
	s.Tests = slices.DeleteFunc(s.Tests, func(t report.Test) bool {
		return t.Stage == hidden.Stage && !slices.ContainsFunc(r.hidden, func(script *hidden.Script) bool { return script.TestName() == t.Name })
	})
	for _, script := range r.hidden {
		switch i := slices.IndexFunc(s.Tests, func(t report.Test) bool { return t.Name == script.TestName() }); {
		case !script.IsIn(settings.Part, settings.Test):
		case i < 0:
			return fmt.Errorf("the script %s was never played on %s", script.File, s.Name)
		case s.Tests[i].Script == "":
			return fmt.Errorf("the report does not say which text of the script %s was played", script.File)
		case s.Tests[i].Script != script.Hash():
			return fmt.Errorf("the script %s has changed since it was played on %s", script.File, s.Name)
		}
	}
	return nil
}
