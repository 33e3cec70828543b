package rubric

import (
	"math"
	"slices"

	"github.com/raftlab/raftlab/internal/grading/report"
)

// hundredths is a score while it is being computed, so that sums are exact.
type hundredths int

func inHundredths(points float64) hundredths { return hundredths(math.Round(points * 100)) }

func (h hundredths) points() report.Points { return report.Points(h) / 100 }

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
		s.shareOut(stage)
	}
	return s
}

// shareOut splits a stage's points among its tests by weight, but gives the
// tests that go beyond the course no more than a fifth.
func (s *sheet) shareOut(stage *stageSheet) {
	give := func(amount hundredths, tests []*report.Test) {
		for i, share := range apportion(amount, tests, s.weight) {
			tests[i].Score, tests[i].MaxScore = share.points(), share.points()
		}
	}
	give(stage.worth, stage.scored)

	beyond := stage.those(func(t *report.Test) bool { return t.BeyondCourse })
	within := stage.those(func(t *report.Test) bool { return !t.BeyondCourse })
	if fifth := stage.worth / 5; s.Credit == shares && len(within) > 0 && pointsLeft(beyond) > fifth {
		give(fifth, beyond)
		give(stage.worth-fifth, within)
	}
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

func pointsLeft(tests []*report.Test) (left hundredths) {
	for _, test := range tests {
		left += inHundredths(float64(test.Score))
	}
	return left
}

// take removes up to amount from what some tests have left, and says how much that was.
func take(amount hundredths, tests []*report.Test) hundredths {
	if amount = min(amount, pointsLeft(tests)); amount <= 0 {
		return 0
	}
	for i, part := range apportion(amount, tests, func(t *report.Test) float64 { return float64(t.Score) }) {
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
