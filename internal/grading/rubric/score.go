package rubric

import (
	"math"
	"slices"

	"github.com/raftlab/raftlab/internal/grading/report"
)

// Score fills in the points of a submission's tests, and from them its stages,
// score, status and cause. A skipped test is out of the reckoning.
func (r *Rubric) Score(s *report.Submission) {
	s.Status, s.Score, s.MaxScore, s.Cause, s.Stages = report.Skipped, 0, 0, "", []report.Stage{}
	for _, test := range s.Tests {
		if slices.ContainsFunc(s.Stages, func(stage report.Stage) bool { return stage.Name == test.Stage }) {
			continue
		}
		stage := r.scoreStage(test.Stage, s.Tests)
		s.Stages = append(s.Stages, stage)
		s.Score, s.MaxScore = s.Score.Plus(stage.Score), s.MaxScore.Plus(stage.MaxScore)
	}
	for _, test := range s.Tests {
		if r.counts(test) && report.Worse(s.Status, test.Status) != s.Status {
			s.Status, s.Cause = test.Status, test.Cause
		}
	}
}

func (r *Rubric) counts(test report.Test) bool {
	return test.Status != report.Skipped && r.Weights[test.Stage] > 0 && (!test.BeyondCourse || r.BeyondCourse == scored)
}

func (r *Rubric) scoreStage(name string, tests []report.Test) report.Stage {
	stage := report.Stage{Name: name, Status: report.Skipped}
	var counted []*report.Test
	for i, test := range tests {
		if test.Stage == name && r.counts(test) {
			counted = append(counted, &tests[i])
			stage.Status = report.Worse(stage.Status, test.Status)
		}
	}
	if len(counted) == 0 { // the stage may have run all the same, unscored
		for _, test := range tests {
			if test.Stage == name {
				stage.Status = report.Worse(stage.Status, test.Status)
			}
		}
	}

	// Shares are whole hundredths that add up to the weight.
	hundredths := int(math.Round(r.Weights[name] * 100))
	for i, test := range counted {
		share := hundredths*(i+1)/len(counted) - hundredths*i/len(counted)
		test.MaxScore, test.Score = report.Points(share)/100, 0
		if test.Status == report.Pass && (r.Credit == perTest || stage.Status == report.Pass) {
			test.Score = test.MaxScore
		}
		stage.Score, stage.MaxScore = stage.Score.Plus(test.Score), stage.MaxScore.Plus(test.MaxScore)
	}
	return stage
}
