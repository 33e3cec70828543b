package grade

import (
	"context"
	"errors"
	"slices"

	"github.com/raftlab/raftlab/internal/grading/report"
	"github.com/raftlab/raftlab/internal/grading/submission"
	"github.com/raftlab/raftlab/lab/scenario"
)

// UntilFailure runs some tests in order, until so many have failed or a stage has; with 0 it runs
// them all and explains nothing. The race detector comes last, as its build is slow. It scores nothing.
// It is for measuring the lab on many mutants, where a whole grade of each is too dear.
func (g *Grader) UntilFailure(ctx context.Context, source submission.Source, tests []scenario.Scenario, failures int) (s report.Submission, err error) {
	c, err := g.read(source)
	if err != nil {
		return s, err
	}
	defer func() { err = errors.Join(err, c.discard()) }()
	c.once = true
	var stages []scenario.Stage
	for _, test := range tests {
		stages = append(stages, test.Stage)
	}
	if err := c.makeWorkers(ctx, slices.Compact(stages)...); err != nil {
		return s, err
	}
	var failed []trial
	s.Status = report.Pass
	for _, next := range racesLast(tests) {
		if failures > 0 && s.Status != report.Pass && (len(failed) >= failures || string(next.Stage) != s.Tests[len(s.Tests)-1].Stage || s.Status == report.Error) {
			break
		}
		t, err := c.runTest(ctx, next, Options{Seed: 1, Seeds: 1})
		if err != nil {
			return s, err
		}
		if s.Tests, s.Status = append(s.Tests, t.Test), report.Worse(s.Status, t.Status); t.Status == report.Fail {
			failed = append(failed, t)
		}
	}
	s.Findings, err = c.explain(ctx, failed, Options{Undiagnosed: failures == 0})
	return s, err
}

// racesLast has each test without the race detector, and then those again that ask for it.
func racesLast(tests []scenario.Scenario) []scenario.Scenario {
	var plain, raced []scenario.Scenario
	for _, s := range tests {
		if s.Race {
			raced = append(raced, s)
		}
		s.Race = false
		plain = append(plain, s)
	}
	return append(plain, raced...)
}
