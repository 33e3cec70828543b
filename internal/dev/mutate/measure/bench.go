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

	found, err := b.grader.Find([]string{b.folder}, submission.One)
	if err != nil {
		return r, err
	}
	graded, err := b.grader.UntilFailure(ctx, found.Sources[0], stagesThatRun(m.File, b.stages), *failures)
	r = result{number: number, mutant: m, fate: survived}
	switch {
	case err != nil:
	case graded.Status == report.Error:
		r.fate = notBuilt
	case graded.Status == report.Fail:
		r.fate = killed
		err = b.enter(&r, &graded)
	}
	return r, err
}

func (b bench) enter(r *result, graded *report.Submission) error {
	r.finding.Certainty = record.Undiagnosed
	if len(graded.Findings) > 0 {
		r.finding, r.test = graded.Findings[0].Finding, graded.Findings[0].Tests[0]
	}
	for _, t := range graded.Tests {
		if t.Name == r.test || r.test == "" && t.Status == report.Fail {
			r.test, r.rule = t.Name, t.Rule
		}
	}
	if *keep == "" {
		return nil
	}
	text, err := json.MarshalIndent(graded, "", "  ")
	if err != nil {
		return err
	}
	kept := filepath.Join(*keep, strconv.Itoa(r.number))
	return errors.Join(os.CopyFS(kept, os.DirFS(b.folder)), os.WriteFile(kept+".json", text, 0o666))
}
