package rubric

import (
	"math"
	"slices"
	"strings"

	"github.com/raftlab/raftlab/internal/grading/report"
	"github.com/raftlab/raftlab/lab/scenario"
)

// hundredths is a score while it is being reckoned, so that sums are exact.
type hundredths int

func inHundredths(points float64) hundredths { return hundredths(math.Round(points * 100)) }

func (h hundredths) points() report.Points { return report.Points(h) / 100 }

// Score fills in the points of a submission's tests, and from them its stages,
// score, status and cause. It needs only the verdicts, so a saved report can be
// scored again. A skipped test is out of the reckoning.
func (r *Rubric) Score(s *report.Submission) {
	if s.Status == report.Missing {
		return
	}
	s.Tests = slices.DeleteFunc(s.Tests, func(t report.Test) bool { return !r.Grades(t.Stage) })
	for i := range s.Tests {
		r.applyRequire(&s.Tests[i])
	}
	sheet := r.newSheet(s.Tests)
	sheet.charge()

	s.Status, s.Score, s.MaxScore, s.Cause = report.Skipped, 0, 0, ""
	s.Stages, s.Deductions = []report.Stage{}, sheet.deductions
	for _, stage := range sheet.stages {
		total := stage.total()
		s.Stages = append(s.Stages, total)
		s.Score, s.MaxScore = s.Score.Plus(total.Score), s.MaxScore.Plus(total.MaxScore)
		if len(stage.scored) > 0 {
			s.Status = report.Worse(s.Status, total.Status)
		}
	}
	if worst := s.Worst(); worst != nil {
		s.Cause = worst.Cause
	}
	s.Provisional = slices.ContainsFunc(s.Tests, func(t report.Test) bool { return t.NotRun && !t.Unscored })
	s.Overrule(s.Override, s.Score)
}

const requiredNote = ", and the rubric requires it"

// applyRequire fails a skipped test of a required stage, and undoes that for another rubric.
func (r *Rubric) applyRequire(t *report.Test) {
	if why, was := strings.CutSuffix(t.Cause, requiredNote); was && t.Rule == "" {
		t.Status, t.Cause = report.Skipped, why
	}
	// A lab that is worth points is not optional, or a skeleton would cost nothing.
	if t.Status == report.Skipped && (slices.Contains(r.Require, t.Stage) || t.Cause == report.NotAttempted && r.Weights[t.Stage] > 0) {
		t.Status, t.Cause = report.Fail, t.Cause+requiredNote
	}
}

// weight is a test's weight within its stage, or 0 if it is not scored.
func (r *Rubric) weight(t *report.Test) float64 {
	if t.Status == report.Skipped || r.Weights[t.Stage] == 0 || t.BeyondCourse && r.BeyondCourse == unscored {
		return 0
	}
	if weight, ok := r.Tests[t.Name]; ok {
		return weight
	}
	return 1
}

// sheet is one submission's points. Every test starts with its full share.
type sheet struct {
	*Rubric
	stages     []*stageSheet
	whole      hundredths
	deductions []report.Deduction
}

type stageSheet struct {
	name        string
	all, scored []*report.Test
	worth       hundredths
}

func (r *Rubric) newSheet(tests []report.Test) *sheet {
	s := &sheet{Rubric: r}
	for i := range tests {
		test := &tests[i]
		if s.stage(test.Stage) == nil {
			s.stages = append(s.stages, &stageSheet{name: test.Stage})
		}
		stage := s.stage(test.Stage)
		test.Score, test.MaxScore, stage.all = 0, 0, append(stage.all, test)
		test.Unscored = r.weight(test) == 0 && test.Status != report.Skipped
		if r.weight(test) > 0 {
			stage.scored, stage.worth = append(stage.scored, test), inHundredths(r.Weights[test.Stage])
		}
	}
	for _, stage := range s.stages {
		s.whole += stage.worth
		for i, share := range apportion(stage.worth, stage.scored, r.weight) {
			stage.scored[i].Score, stage.scored[i].MaxScore = share.points(), share.points()
		}
	}
	return s
}

func (s *sheet) stage(name string) *stageSheet {
	if i := slices.IndexFunc(s.stages, func(stage *stageSheet) bool { return stage.name == name }); i >= 0 {
		return s.stages[i]
	}
	return nil
}

// apportion splits an amount among tests by weight, into parts that add up to it.
func apportion(amount hundredths, tests []*report.Test, weight func(*report.Test) float64) []hundredths {
	total := 0.0
	for _, test := range tests {
		total += weight(test)
	}
	parts, sum, given := make([]hundredths, len(tests)), 0.0, hundredths(0)
	for i, test := range tests {
		const roundingError = 1e-6
		sum += weight(test)
		parts[i] = hundredths(float64(amount)*sum/total+roundingError) - given
		given += parts[i]
	}
	return parts
}

// take removes up to amount from what some tests have left, and says how much that was.
func take(amount hundredths, tests []*report.Test) hundredths {
	has := func(t *report.Test) float64 { return float64(inHundredths(float64(t.Score))) }
	left := hundredths(0)
	for _, test := range tests {
		left += hundredths(has(test))
	}
	if amount = min(amount, left); amount <= 0 {
		return 0
	}
	for i, part := range apportion(amount, tests, has) {
		tests[i].Score = tests[i].Score.Plus(-part.points())
	}
	return amount
}

func (s *stageSheet) total() report.Stage {
	total := report.Stage{Name: s.name, Status: report.Skipped}
	judged := s.scored
	if len(judged) == 0 { // the stage may have run all the same, unscored
		judged = s.all
	}
	for _, test := range judged {
		total.Status = report.Worse(total.Status, test.Status)
		total.Score, total.MaxScore = total.Score.Plus(test.Score), total.MaxScore.Plus(test.MaxScore)
	}
	return total
}

// those returns the stage's scored tests for which is holds.
func (s *stageSheet) those(is func(*report.Test) bool) []*report.Test {
	return slices.DeleteFunc(slices.Clone(s.scored), func(t *report.Test) bool { return !is(t) })
}

// Rescore scores a saved report again. It notes the stages that it would
// grade, and that were never run.
func (r *Rubric) Rescore(saved *report.Report) {
	r = r.For(saved.Settings.Part)
	saved.Settings.Rubric = r.Hash()
	run := map[string]bool{}
	for i := range saved.Submissions {
		for _, test := range saved.Submissions[i].Tests {
			run[test.Stage] = true
		}
		r.Score(&saved.Submissions[i])
	}
	saved.FillMissing()
	for _, stage := range scenario.Stages() {
		isInPart := saved.Settings.Part == "" || saved.Settings.Part == stage.Part()
		if isInPart && len(run) > 0 && r.Weights[string(stage)] > 0 && !run[string(stage)] {
			saved.Caveats = append(saved.Caveats, "the rubric has the stage "+string(stage)+", which was not run and is left out")
		}
	}
}
