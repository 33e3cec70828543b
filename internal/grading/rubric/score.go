package rubric

import (
	"slices"

	"github.com/raftlab/raftlab/internal/grading/report"
)

// Score fills in the points of a submission's tests, and from them its stages,
// score, status and cause. It needs only the verdicts, so a saved report can be
// scored again. A skipped test is left out.
func (r *Rubric) Score(s *report.Submission) {
	if !s.HandedIn() {
		return
	}
	s.Tests = slices.DeleteFunc(s.Tests, func(t report.Test) bool { return !r.Grades(t.Stage) })
	for i := range s.Tests {
		// A lab that is worth points is not optional, or a skeleton would cost nothing.
		t := &s.Tests[i]
		t.Require(slices.Contains(r.Require, t.Stage) || t.Unattempted && r.Weights[t.Stage] > 0)
	}
	sheet := r.newSheet(s.Tests)
	sheet.charge()
	s.PutScoredFindingsFirst()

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
	s.Overrule(s.Score, s.Changes())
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
