package grade

import (
	"context"
	"errors"
	"slices"

	"github.com/raftlab/raftlab/internal/grading/report"
	"github.com/raftlab/raftlab/internal/grading/submission"
	"github.com/raftlab/raftlab/lab/scenario"
)

// UntilFailure runs the tests of some stages in order, until so many have failed
// or a stage has. The race detector comes last, as its build is slow. It scores nothing.
// It is for measuring the lab on many mutants, where a whole grade of each is too dear.
func (g *Grader) UntilFailure(ctx context.Context, source submission.Source, stages []scenario.Stage, failures int) (s report.Submission, err error) {
	c, err := g.read(source)
	if err != nil {
		return s, err
	}
	defer func() { err = errors.Join(err, c.discard()) }()
	c.once = true
	if err := c.makeWorkers(ctx, stages...); err != nil {
		return s, err
	}
	var failed []trial
	s.Status = report.Pass
	for _, next := range racesLast(stages) {
		if s.Status != report.Pass && (len(failed) >= failures || string(next.Stage) != s.Tests[len(s.Tests)-1].Stage) || s.Status == report.Error {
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
	s.Findings, err = c.explain(ctx, failed, Options{})
	return s, err
}

// racesLast has each test of the stages without the race detector, and then those again that ask for it.
func racesLast(stages []scenario.Stage) []scenario.Scenario {
	var plain, raced []scenario.Scenario
	for _, s := range scenario.All() {
		if !slices.Contains(stages, s.Stage) {
			continue
		}
		if s.Race {
			raced = append(raced, s)
		}
		s.Race = false
		plain = append(plain, s)
	}
	return append(plain, raced...)
}
