package main

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/raftlab/raftlab/internal/dev/gallery"
	"github.com/raftlab/raftlab/internal/lab/suite"
	"github.com/raftlab/raftlab/lab/record"
)

// score counts bugs of one kind.
type score struct{ bugs, found, misled int }

// diagnose tells, for each bug, whether the places of its first finding take in a function that it changes.
func (s sweeper) diagnose(ctx context.Context, bugs []gallery.Exhibit) error {
	scores := map[string]*score{"all": {}}
	for _, bug := range bugs {
		causes, err := s.causesOf(ctx, bug)
		if err != nil {
			return fmt.Errorf("%s: %w", bug.Name, err)
		}
		if len(causes) == 0 {
			return fmt.Errorf("%s was not caught", bug.Name)
		}
		first := causes[0]
		found, err := bug.IsAt(checkout, first.Where)
		if err != nil {
			return err
		}
		fmt.Printf("%-5v %-27s %-10s %-34s %s\n", found, bug.Name, first.Certainty, first.Tests[0], first.Summary)
		if *verbose {
			fmt.Printf("      %s\n", strings.Join(first.Lines()[1:], "\n      "))
		}
		for _, kind := range []string{"all", bug.Lab()} {
			if scores[kind] == nil {
				scores[kind] = new(score)
			}
			switch scores[kind].bugs++; {
			case found:
				scores[kind].found++
			case first.Certainty == record.WrongStep:
				scores[kind].misled++
			}
		}
	}
	fmt.Printf("\n%-10s %5s %6s %20s\n", "lab", "bugs", "found", "confident and wrong")
	for _, kind := range slices.Sorted(maps.Keys(scores)) {
		fmt.Printf("%-10s %5d %6d %20d\n", kind, scores[kind].bugs, scores[kind].found, scores[kind].misled)
	}
	return nil
}

func (s sweeper) causesOf(ctx context.Context, bug gallery.Exhibit) ([]record.Cause, error) {
	program, err := s.build(ctx, bug)
	if err != nil {
		return nil, err
	}
	failures, err := failing(ctx, program, *firstSeed, bug.Among(s.scenarios), *quick)
	if err != nil {
		return nil, err
	}
	var outcomes []suite.Outcome
	for _, t := range failures {
		outcomes = append(outcomes, t.Outcome)
	}
	findings, err := program.Explain(ctx, outcomes, suite.Explaining{})
	var causes []record.Cause
	for i, finding := range findings {
		causes = append(causes, record.Cause{Finding: *finding, Tests: []string{outcomes[i].Job.Scenario}})
	}
	return record.GroupByCause(causes), err
}
