package rubric

import (
	"math"
	"slices"

	"github.com/raftlab/raftlab/internal/grading/hidden"
	"github.com/raftlab/raftlab/internal/grading/report"
	"github.com/raftlab/raftlab/lab/scenario"
)

// charge takes off what the failures cost.
func (s *sheet) charge() {
	var scored []*report.Test
	for _, stage := range s.stages {
		s.chargeStage(stage)
		if stage.name != hidden.Stage {
			scored = append(scored, stage.scored...)
		}
	}
	if s.Credit == perFault {
		s.chargeFaults(report.Faults(scored))
	}
	if s.Version == 1 { // which gave no account
		s.deductions = nil
	}
}

// chargeStage takes what a stage loses whatever the faults behind its failures.
func (s *sheet) chargeStage(stage *stageSheet) {
	lose := func(lost []*report.Test, reason string, because []*report.Test) {
		if len(because) > 0 {
			s.deduct(report.Deduction{Stage: stage.name, Reason: reason}, take(stage.worth, lost), because)
		}
	}
	unbuilt := stage.those(func(t *report.Test) bool { return t.Status == report.Error })
	lose(unbuilt, "the code could not be tested", unbuilt)
	absent := stage.those(func(t *report.Test) bool {
		return t.Status == report.Fail && t.Runs == 0 && t.Replay == "" && t.Rule == ""
	})
	lose(absent, "the stage is required, and was not attempted", absent)
	if s.BasicTests == required {
		lose(stage.scored, "a basic test fails", stage.those(failsTheBasics))
	}

	unrun := stage.those(func(t *report.Test) bool { return t.NotRun })
	lose(unrun, "tests that were not run", unrun)

	failed := stage.those((*report.Test).IsFailure)
	credit := s.Credit
	if stage.name == hidden.Stage && credit == perFault { // each script has points of its own
		credit = perTest
	}
	switch credit {
	case allOrNothing:
		lose(stage.scored, "not every test passes", failed)
	case perTest:
		lose(failed, "tests that do not pass", failed)
	case perFault:
		// What was not judged might hide any fault.
		unjudged := stage.those(func(t *report.Test) bool { return t.IsFailure() && t.Severity() == "" })
		lose(unjudged, "tests that gave no verdict", unjudged)
	}
}

// failsTheBasics spares a race, which is looked for only once the test has passed.
func failsTheBasics(t *report.Test) bool {
	if t.Severity() == "" || t.Severity() == report.Race {
		return false
	}
	s, err := scenario.Find(t.Name)
	return err == nil && s.Basic
}

// chargeFaults charges each fault once, in the earliest stage that it breaks.
func (s *sheet) chargeFaults(faults []report.Fault) {
	charged := map[report.Severity]hundredths{}
	for _, fault := range faults {
		stage, cost, weight := s.stage(fault.Tests[0].Stage), s.Costs.of(fault.Severity), 0.0
		for _, test := range fault.Tests {
			weight = max(weight, s.weight(test))
		}
		allowed := percent(cost.most(), s.whole) - charged[fault.Severity]
		owed := min(allowed, max(percent(weight*cost.Stage, stage.worth), percent(weight*cost.Whole, s.whole)))

		taken := take(owed, stage.those(func(t *report.Test) bool { return slices.Contains(fault.Tests, t) }))
		taken += take(owed-taken, stage.those((*report.Test).IsFailure))
		taken += take(owed-taken, stage.scored)
		// A small stage may be worth less than the fault's share of the whole.
		excess := min(owed, percent(weight*cost.Whole, s.whole)) - stage.worth
		for _, other := range slices.Backward(s.stages) {
			spilt := take(excess, other.scored)
			taken, excess = taken+spilt, excess-spilt
		}
		charged[fault.Severity] += taken
		s.deduct(report.Deduction{Stage: stage.name, Severity: fault.Severity, Reason: fault.Summary()}, taken, fault.Tests)
	}
}

// percent rounds up, as a cost is promised to be at least so much.
func percent(share float64, of hundredths) hundredths {
	return hundredths(math.Ceil(math.Round(share*float64(of)) / 100))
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
