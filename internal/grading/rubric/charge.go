package rubric

import (
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/raftlab/raftlab/internal/grading/report"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/lab/scenario"
)

// charge takes off what the failures cost. Each step takes at least as much
// when one more test fails, so failing a test never raises the score.
func (s *sheet) charge() {
	for _, stage := range s.stages {
		s.chargeUntested(stage)
	}
	spent := map[record.Severity]hundredths{}
	for _, stage := range s.stages {
		s.chargeFailures(stage, spent)
	}
	if s.Credit == shares {
		s.capTotal()
	}
}

// chargeUntested takes the shares of the tests that gave no verdict, and all
// of a stage that has not been built.
func (s *sheet) chargeUntested(stage *stageSheet) {
	lose := func(reason string, is func(*report.Test) bool) {
		tests := stage.those(is)
		s.deduct(report.Deduction{Stage: stage.name, Reason: reason}, take(stage.worth, tests), tests)
	}
	lose("the code could not be tested", func(t *report.Test) bool { return t.Status == report.Error })
	lose("the stage is required, and was not attempted", func(t *report.Test) bool { return t.Required })
	if s.BasicTests == required {
		s.loseStage(stage, "a basic test fails", failsTheBasics)
	}
	lose("tests that were not run", func(t *report.Test) bool { return t.NotRun })
	if s.Credit == allOrNothing {
		s.loseStage(stage, "not every test passes", (*report.Test).IsFailure)
	}
	lose("tests that gave no verdict", func(t *report.Test) bool { return t.IsFailure() && t.Severity() == "" })
}

func (s *sheet) loseStage(stage *stageSheet, reason string, is func(*report.Test) bool) {
	if because := stage.those(is); len(because) > 0 {
		s.deduct(report.Deduction{Stage: stage.name, Reason: reason}, take(stage.worth, stage.scored), because)
	}
}

// failsTheBasics spares a race, which is looked for only once the test has passed.
func failsTheBasics(t *report.Test) bool {
	return t.Severity() != "" && t.Severity() != record.RaceHarm && basicTests()[t.Name]
}

var basicTests = sync.OnceValue(func() map[string]bool {
	isBasic := map[string]bool{}
	for _, s := range scenario.All() {
		isBasic[s.Name] = s.Basic
	}
	return isBasic
})

// chargeFailures takes the share of each test that broke a rule, until the
// failures of its severity have cost the most that they may.
func (s *sheet) chargeFailures(stage *stageSheet, spent map[record.Severity]hundredths) {
	var rules []string
	for _, test := range stage.scored {
		if test.Severity() != "" && !slices.Contains(rules, test.Rule) {
			rules = append(rules, test.Rule)
		}
	}
	for _, rule := range rules {
		tests := stage.those(func(t *report.Test) bool { return t.Severity() != "" && t.Rule == rule })
		severity, allowed := tests[0].Severity(), stage.worth
		if s.Credit == shares {
			allowed = s.percent(s.Costs.of(severity).most()) - spent[severity]
		}
		taken := take(allowed, tests)
		spent[severity] += taken
		s.deduct(report.Deduction{Stage: stage.name, Severity: severity, Reason: rule}, taken, tests)
	}
}

// capTotal sees to it that the loss is the least that the worst failure calls
// for. The points come from that failure's stage, and then from the last stages.
func (s *sheet) capTotal() {
	var worst *report.Test
	least, lost := 0.0, s.whole
	for _, stage := range s.stages {
		lost -= pointsLeft(stage.scored)
		for _, test := range stage.those(breaksARule) {
			if cost := s.Costs.of(test.Severity()).Least; cost > least {
				worst, least = test, cost
			}
		}
	}
	owed := s.percent(least) - lost
	if owed <= 0 {
		return
	}
	taken := take(owed, s.stage(worst.Stage).scored)
	for _, stage := range slices.Backward(s.stages) {
		taken += take(owed-taken, stage.scored)
	}
	reason := fmt.Sprintf("a %s failure caps the total at %v%%", worst.Severity(), 100-least)
	s.deduct(report.Deduction{Stage: worst.Stage, Reason: reason}, taken, []*report.Test{worst})
}

// breaksARule is false where only a script's own line failed. What that costs is for its writer to say.
func breaksARule(t *report.Test) bool {
	return t.Severity() != "" && !slices.Contains([]record.Rule{record.Expectation, record.ImpossibleStep, record.Goal}, t.Failure.Rule)
}

// percent is a part of the whole. It rounds up, as a loss is promised to be at least so much.
func (s *sheet) percent(share float64) hundredths {
	return hundredths(math.Ceil(math.Round(share*float64(s.whole)) / 100))
}

func (s *sheet) deduct(d report.Deduction, taken hundredths, because []*report.Test) {
	if taken == 0 {
		return
	}
	d.Points = taken.points()
	for _, test := range because {
		d.Tests = append(d.Tests, test.Name)
	}
	s.deductions = append(s.deductions, d)
}
