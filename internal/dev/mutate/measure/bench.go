package main

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strconv"

	"github.com/raftlab/raftlab/internal/dev/mutate"
	"github.com/raftlab/raftlab/internal/grading/grade"
	"github.com/raftlab/raftlab/internal/grading/report"
	"github.com/raftlab/raftlab/internal/grading/rubric"
	"github.com/raftlab/raftlab/internal/grading/submission"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/lab/scenario"
)

// bench grades a copy of the submission, with one mutant in it at a time.
type bench struct {
	grader *grade.Grader
	folder string
	stages []scenario.Stage
}

func (b bench) try(ctx context.Context, number int, m mutate.Mutant) (r result, err error) {
	file := filepath.Join(b.folder, m.File)
	source, err := os.ReadFile(file)
	if err != nil {
		return r, err
	}
	defer func() { err = errors.Join(err, os.WriteFile(file, source, 0o666)) }()
	if err := os.WriteFile(file, m.Apply(source), 0o666); err != nil {
		return r, err
	}

	r = result{number: number, mutant: m, fate: survived}
	for _, stage := range stagesThatRun(m.File, b.stages) {
		graded, err := b.grade(ctx, stage)
		switch {
		case err != nil:
			return r, err
		case graded.Status == report.Error:
			r.fate = notBuilt
			return r, nil
		case graded.Status == report.Fail:
			r.fate = killed
			return r, b.enter(&r, graded)
		}
	}
	return r, nil
}

func (b bench) grade(ctx context.Context, stage scenario.Stage) (*report.Submission, error) {
	found, err := b.grader.Find([]string{b.folder}, submission.One)
	if err != nil {
		return nil, err
	}
	rules := rubric.Default()
	rules.Weights, rules.Require = map[string]float64{string(stage): 100}, nil
	grades, err := b.grader.Grade(ctx, found.Sources, grade.Options{Rubric: rules, Seed: 1, Seeds: 1, Progress: unwatched{}})
	if err != nil {
		return nil, err
	}
	return &grades.Submissions[0], grades.Obstacle()
}

// enter reads the findings from the JSON, as a TA's script would.
func (b bench) enter(r *result, graded *report.Submission) error {
	text, err := json.MarshalIndent(graded, "", "  ")
	if err != nil {
		return err
	}
	var read struct {
		Findings []struct {
			record.Finding
			Tests []string
		}
	}
	if err := json.Unmarshal(text, &read); err != nil {
		return err
	}
	r.finding.Certainty = record.Undiagnosed
	if len(read.Findings) > 0 {
		r.finding = read.Findings[0].Finding
		if tests := read.Findings[0].Tests; len(tests) > 0 {
			r.test = tests[0]
		}
	}
	for _, t := range graded.Tests {
		if t.Name == r.test || r.test == "" && t.Status == report.Fail {
			r.test, r.rule = t.Name, t.Rule
		}
	}
	if *keep == "" {
		return nil
	}
	kept := filepath.Join(*keep, strconv.Itoa(r.number))
	return errors.Join(os.CopyFS(kept, os.DirFS(b.folder)), os.WriteFile(kept+".json", text, 0o666))
}

type unwatched struct{}

func (unwatched) Begin(int, int)                  {}
func (unwatched) Step()                           {}
func (unwatched) Graded(*report.Submission, bool) {}
