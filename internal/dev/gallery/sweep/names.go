package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/raftlab/raftlab/internal/dev/gallery"
	"github.com/raftlab/raftlab/internal/lab/suite"
	"github.com/raftlab/raftlab/lab/record"
)

// likeness counts failures: all, those whose run is the same when renamed, and of those the ones whose finding is not.
type likeness struct{ failures, sameRuns, differing int }

func (l likeness) String() string {
	return fmt.Sprintf("%d of %d failing runs were the same, and %d of their findings differ", l.sameRuns, l.failures, l.differing)
}

// compareNames fails if renaming a bug changes a finding of a run that it leaves the same.
func (s sweeper) compareNames(ctx context.Context, bugs []gallery.Exhibit) error {
	var total likeness
	for _, bug := range bugs {
		l, err := s.withOtherNames(ctx, bug)
		if err != nil {
			return fmt.Errorf("%s: %w", bug.Name, err)
		}
		fmt.Printf("%-33s %v\n", bug.Name, l)
		total = likeness{total.failures + l.failures, total.sameRuns + l.sameRuns, total.differing + l.differing}
	}
	fmt.Printf("\n%d bugs: %v\n", len(bugs), total)
	switch {
	case total.sameRuns == 0:
		return errors.New("no run was the same, so nothing was compared")
	case total.differing > 0:
		return errors.New("findings depend on names")
	}
	return nil
}

func (s sweeper) withOtherNames(ctx context.Context, bug gallery.Exhibit) (l likeness, err error) {
	program, err := s.build(ctx, bug)
	if err != nil {
		return l, err
	}
	dir, err := s.emptied("renamed")
	if err != nil {
		return l, err
	}
	renamed, originals, err := bug.Renamed(ctx, s.toolchain, checkout, dir)
	if err != nil {
		return l, err
	}
	failures, err := failing(ctx, program, *firstSeed, bug.LikeliestFirst(s.scenarios), *quick)
	if err != nil {
		return l, err
	}
	var runs, twins []suite.Outcome
	for _, failed := range failures {
		twin, err := renamed.Run(ctx, failed.Job)
		if err != nil {
			return l, err
		}
		if isSameRun(failed.Outcome, twin) {
			runs, twins = append(runs, failed.Outcome), append(twins, twin)
		} else {
			fmt.Printf("another run for %s: %s (seed %d)\n", bug.Name, failed.Job.Scenario, failed.Job.Seed)
		}
	}
	l = likeness{failures: len(failures), sameRuns: len(runs)}
	want, err := program.Explain(ctx, runs, suite.Explaining{})
	if err != nil {
		return l, err
	}
	got, err := renamed.Explain(ctx, twins, suite.Explaining{})
	if err != nil {
		return l, err
	}
	for i, run := range runs {
		back := got[i].Relocated(func(file string) string { return cmp.Or(originals[file], file) })
		if !isSameFinding(want[i], back) {
			l.differing++
			fmt.Printf("DIFFERENT for %s: %s (seed %d)\n%s and renamed:\n%s", bug.Name, run.Job.Scenario, run.Job.Seed, indented(want[i]), indented(back))
		} else if *verbose {
			fmt.Print(indented(back))
		}
	}
	return l, nil
}

// isSameRun compares a failure with another run. A worker that crashes leaves no digest.
func isSameRun(failed, other suite.Outcome) bool {
	return other.Status == record.Fail && failed.Cause.Rule == other.Cause.Rule && (failed.Digest == other.Digest || failed.Crashed && other.Crashed)
}

func isSameFinding(a, b *record.Finding) bool {
	return a.Kind == b.Kind && a.Certainty == b.Certainty &&
		slices.EqualFunc(a.Where, b.Where, func(a, b record.Place) bool { return a.File == b.File && a.Line == b.Line })
}
