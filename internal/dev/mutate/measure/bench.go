package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/raftlab/raftlab/internal/dev/mutate"
	"github.com/raftlab/raftlab/internal/grading/grade"
	"github.com/raftlab/raftlab/internal/grading/report"
	"github.com/raftlab/raftlab/internal/grading/submission"
	"github.com/raftlab/raftlab/internal/lab/search"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/lab/scenario"
)

// bench grades a copy of the submission, with one mutant in it at a time.
type bench struct {
	grader *grade.Grader
	folder string
	// tests are those that the submission passes as it is.
	tests []scenario.Scenario
	// digests are those of the submission as it is.
	digests map[string]bool
}

// gradeOriginal leaves out the tests that fail already, so that a failure is the
// mutant's. Where a stage's basic test fails, the stage has not been built.
func (b *bench) gradeOriginal(ctx context.Context) error {
	_, graded, err := b.grade(ctx, b.tests, 0)
	b.digests = map[string]bool{}
	for _, t := range graded.Tests {
		b.digests[t.Digest] = true
		if s, _ := scenario.Find(t.Name); t.Status != report.Pass {
			b.tests = slices.DeleteFunc(b.tests, func(other scenario.Scenario) bool { return other.Name == s.Name || s.Basic && other.Stage == s.Stage })
		}
	}
	return err
}

func (b *bench) grade(ctx context.Context, tests []scenario.Scenario, failures int) (source submission.Source, graded report.Submission, err error) {
	if source, err = b.grader.FindOne(b.folder, ""); err != nil {
		return source, graded, err
	}
	graded, err = b.grader.UntilFailure(ctx, source, tests, failures)
	return source, graded, err
}

func (b *bench) try(ctx context.Context, number int, m mutate.Mutant) (r result, err error) {
	file := filepath.Join(b.folder, m.File)
	original, err := os.ReadFile(file)
	if err != nil {
		return r, err
	}
	defer func() { err = errors.Join(err, os.WriteFile(file, original, 0o666)) }()
	if err := os.WriteFile(file, m.Apply(original), 0o666); err != nil {
		return r, err
	}

	tests := testsThatRun(m.File, b.tests)
	source, graded, err := b.grade(ctx, tests, *failures)
	if err != nil {
		return r, err
	}
	r = result{number: number, mutant: m, fate: survived}
	switch {
	case graded.Status == report.Error:
		r.fate = notBuilt
	case graded.Status == report.Fail:
		r.killBy(&graded)
	case !slices.ContainsFunc(graded.Tests, func(t report.Test) bool { return !b.digests[t.Digest] }):
		r.fate = unchanged
	}
	if *huntTime > 0 && r.fate.isSurvivor() {
		err = b.hunt(ctx, source, tests, &r)
	}
	return r, errors.Join(err, b.keep(number, &graded))
}

func (r *result) killBy(graded *report.Submission) {
	r.fate, r.finding.Certainty = killed, record.Undiagnosed
	if len(graded.Findings) > 0 {
		r.finding, r.test = graded.Findings[0].Finding, graded.Findings[0].Tests[0]
	}
	for _, t := range graded.Tests {
		if t.Status == report.Fail && (t.Name == r.test || r.test == "") {
			r.test, r.rule = t.Name, t.Rule
		}
	}
}

func (b *bench) hunt(ctx context.Context, source submission.Source, scenarios []scenario.Scenario, r *result) error {
	found, err := b.grader.Hunt(ctx, source, search.Config{Scenarios: scenarios, Seed: 1, Time: *huntTime}, false)
	if err != nil {
		return err
	}
	r.finding.Summary = found.Progress()
	if len(found.Failures) > 0 {
		first := found.Failures[0]
		r.fate, r.test, r.rule = hunted, first.Job.Scenario, first.Cause.Name
		r.finding.Summary = fmt.Sprintf("after %d runs: --seed %d %q", found.Runs, first.Job.Seed, first.Job.Script)
	}
	return nil
}

func (b *bench) keep(number int, graded *report.Submission) error {
	if *keep == "" {
		return nil
	}
	text, err := json.MarshalIndent(graded, "", "  ")
	if err != nil {
		return err
	}
	kept := filepath.Join(*keep, strconv.Itoa(number))
	return errors.Join(os.CopyFS(kept, os.DirFS(b.folder)), os.WriteFile(kept+".json", text, 0o666))
}
