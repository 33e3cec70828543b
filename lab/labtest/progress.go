package labtest

import (
	"maps"
	"slices"
	"sync"

	"github.com/raftlab/raftlab/internal/lab/progress"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/lab/scenario"
)

var scenarios = sync.OnceValue(scenario.WithPractice)

// testsOf returns a stage's scenarios in the order of its steps.
func testsOf(stage scenario.Stage) (tests []scenario.Scenario) {
	all := scenarios()
	for _, step := range stage.Steps() {
		for _, name := range step.Tests {
			tests = append(tests, all[slices.IndexFunc(all, func(s scenario.Scenario) bool { return s.Name == name })])
		}
	}
	return tests
}

// allTests returns the starter's scenarios in the order of work.
func allTests() (tests []scenario.Scenario) {
	for _, stage := range progress.InOrder() {
		tests = append(tests, testsOf(stage)...)
	}
	return tests
}

// openingOf returns the first tests of a stage, up to its basic one. While one of
// them fails, the stage is not written, and the later tests would only repeat that.
func openingOf(stage scenario.Stage) []scenario.Scenario {
	tests := testsOf(stage)
	return tests[:1+slices.IndexFunc(tests, func(s scenario.Scenario) bool { return s.Basic })]
}

// checkRaft runs the opening tests of the stages of Raft that a service needs. If
// one fails, it returns the results, and an error that says so.
func checkRaft(service scenario.Stage) (map[string]progress.Result, error) {
	results := map[string]progress.Result{}
	for _, stage := range progress.InOrder() {
		if stage.Part() == service.Part() || !progress.Needs(service, stage) {
			continue
		}
		for _, s := range openingOf(stage) {
			for outcome, err := range session.program.Test(session.ctx, session.settings.job().Seeds(s, 1)[:1], 1) {
				if err != nil {
					return nil, err
				}
				if results[s.Name] = (progress.Result{Passed: outcome.Status == record.Pass}); !results[s.Name].Passed {
					return results, nothingRun("the tests of %s need your Raft, which does not pass %s yet.",
						progress.Folder(service.Part()), s.Name)
				}
			}
		}
	}
	return nil, nil
}

// board joins the results of this command with those that each package remembers.
func board() *progress.Board {
	b := &progress.Board{
		Results: map[string]progress.Result{}, InStarter: true, Everything: "go test ./...",
		Command: func(step scenario.Step) string { return goTest(step.Stage.Part(), step.Name, false) },
	}
	memories := map[string]*memory{session.part: session.memory}
	for _, stage := range progress.InOrder() {
		if !stage.In(scenario.StarterContract()) {
			continue
		}
		if memories[stage.Part()] == nil {
			memories[stage.Part()] = recall(stage.Part())
		}
		hasResults := false
		for _, s := range testsOf(stage) {
			if result, known := memories[stage.Part()].result(s); known {
				b.Results[s.Name], hasResults = result, true
			}
		}
		// Only a run shows whether a stage with no switch is on.
		isOff := whyOff(stage) != "" || progress.IsOptional(stage) && switches[stage] == "" && !hasResults
		b.Stages = append(b.Stages, progress.Stage{Stage: stage, Steps: stage.Steps(), Off: isOff})
	}
	maps.Copy(b.Results, session.raftResults)
	return b
}

// showProgress ends the output, unless the student has something else to see to first.
func showProgress(passed bool) {
	isOfStep := func(f failure) bool { _, found := f.Step(); return found }
	if !passed && session.raftResults == nil && !slices.ContainsFunc(session.failures.failed, isOfStep) {
		return // the build has failed, or a test of the student's own
	}
	b := board()
	step, found := b.Current()
	if !isAlone() && found && step.Stage.Part() != session.part && session.pattern == "" {
		return // that package is being tested too, and knows better
	}
	if passed && !isAlone() && goWritesToFile() {
		return // the go command would write the next package's result over it
	}
	show("\n"+b.String()+"\n", passed)
}
