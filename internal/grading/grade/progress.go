package grade

import (
	"slices"
	"strings"

	"github.com/raftlab/raftlab/internal/fileio"
	"github.com/raftlab/raftlab/internal/grading/layout"
	"github.com/raftlab/raftlab/internal/grading/report"
	"github.com/raftlab/raftlab/internal/lab/progress"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/lab/scenario"
)

// progressOf says where the author of a submission stands. It says nothing if
// no test could be run, because the reason for that is the next thing to fix.
func (c *candidate) progressOf(graded *report.Submission, options Options) string {
	board := progress.Board{Results: map[string]progress.Result{}, InStarter: c.layout.Family == layout.Starter}
	for _, t := range graded.Tests {
		s, err := scenario.Find(t.Name)
		if err != nil || t.Status == report.Skipped || t.Required || t.NotRun {
			continue
		}
		result := progress.Result{Passed: t.Status == report.Pass}
		if isRace := t.Failure != nil && t.Failure.Rule == record.DataRace; !slices.Contains(s.Seeds(1), t.Seed) || isRace && board.InStarter {
			result.Replay = t.Replay
		}
		board.Results[t.Name] = result
	}
	if !slices.ContainsFunc(graded.Tests, func(t report.Test) bool { return t.Runs > 0 }) {
		return ""
	}
	for _, stage := range progress.InOrder() {
		if listed, isListed := c.listing(stage, graded.TestsOf(string(stage))); isListed && options.Rubric.Grades(string(stage)) {
			board.Stages = append(board.Stages, listed)
		}
	}
	place := fileio.ShellWord(c.source.Path)
	board.Everything = "raftlab grade " + place
	board.Command = func(step scenario.Step) string {
		if !board.InStarter {
			return board.Everything + " --test " + step.Name
		}
		command := "go test " + progress.Folder(step.Stage.Part()) + " -run " + step.Name
		if place != "." {
			command += "    # in the starter's folder"
		}
		return command
	}
	return board.String()
}

// listing returns a stage as the submission's course has it, if it does.
func (c *candidate) listing(stage scenario.Stage, tests []report.Test) (listed progress.Stage, isListed bool) {
	var names, parts []string
	for _, s := range scenario.All() {
		if part := s.CoursePart(c.layout.Years[0]); s.Stage == stage && s.Since <= c.layout.Years[0] {
			if names = append(names, s.Name); part != "" && !slices.Contains(parts, part) {
				parts = append(parts, part)
			}
		}
	}
	some := func(wanted func(report.Test) bool) bool { return slices.ContainsFunc(tests, wanted) }
	listed = progress.Stage{Stage: stage, Off: !c.attempts(stage) || len(tests) > 0 && !some(func(t report.Test) bool { return t.Status != report.Skipped && !t.Required })}
	if progress.IsOptional(stage) && !some(func(t report.Test) bool { return t.Status == report.Pass }) {
		listed.Off = true
	}
	if c.layout.Family != layout.Starter { // MIT's handouts have no steps
		slices.Sort(parts)
		listed.CoursePart, listed.Steps = strings.Join(parts, ", "), []scenario.Step{{Name: string(stage), Stage: stage, Tests: names}}
		return listed, c.has(stage)
	}
	for _, step := range stage.Steps() {
		step.Tests = slices.DeleteFunc(step.Tests, func(name string) bool { return !slices.Contains(names, name) })
		listed.Steps = append(listed.Steps, step)
	}
	return listed, stage.In(scenario.StarterContract())
}
