package main

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/raftlab/raftlab/internal/dev/gallery"
	"github.com/raftlab/raftlab/internal/fileio"
	"github.com/raftlab/raftlab/internal/lab/suite"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/lab/scenario"
)

// catch fails unless each bug is caught on each seed, under a rule that it breaks.
func (s sweeper) catch(ctx context.Context, bugs []gallery.Exhibit) error {
	var missed []string
	catchers := map[string][]string{} // by bug
	for _, bug := range bugs {
		program, err := s.build(ctx, bug)
		if err != nil {
			return fmt.Errorf("%s: %w", bug.Name, err)
		}
		caughtOn, order := uint64(0), bug.Among(s.scenarios)
		for i := range *seeds {
			failures, err := failing(ctx, program, *firstSeed+i, order, *quick || i > 0)
			if err != nil {
				return err
			}
			switch {
			case len(failures) == 0:
				fmt.Printf("MISSED %s on seed %d\n", bug.Name, *firstSeed+i)
				continue
			case !slices.Contains(bug.Breaks, failures[0].Cause.Rule):
				fmt.Printf("WRONG RULE for %s: %v\n", bug.Name, failures[0])
				continue
			}
			if caughtOn++; caughtOn == 1 {
				for _, t := range failures {
					catchers[bug.Name] = append(catchers[bug.Name], t.Job.Scenario)
				}
				if err := present(ctx, program, bug, failures); err != nil {
					return err
				}
			}
			order = first(failures[0].Job.Scenario, order)
		}
		if caughtOn < *seeds {
			missed = append(missed, bug.Name)
		}
	}
	fmt.Printf("\n%d of %d bugs caught on each of %d seeds\n", len(bugs)-len(missed), len(bugs), *seeds)
	if len(missed) > 0 {
		return fmt.Errorf("not always caught: %s", strings.Join(missed, ", "))
	}
	if *quick {
		return nil
	}
	return s.printYield(ctx, catchers)
}

// failing returns the scenarios that fail, or with firstOnly the first of them.
func failing(ctx context.Context, program *suite.Program, seed uint64, order []scenario.Scenario, firstOnly bool) ([]trial, error) {
	step := len(order)
	if firstOnly {
		step = 1
	}
	for batch := range slices.Chunk(order, step) {
		trials, err := try(ctx, program, seed, batch...)
		failures := slices.DeleteFunc(trials, func(t trial) bool { return t.Status != record.Fail })
		if err != nil || len(failures) > 0 {
			return failures, err
		}
	}
	return nil, nil
}

// first moves a scenario to the front, as the likeliest to catch the bug again.
func first(name string, order []scenario.Scenario) []scenario.Scenario {
	i := slices.IndexFunc(order, func(s scenario.Scenario) bool { return s.Name == name })
	return slices.Concat(order[i:i+1], order[:i], order[i+1:])
}

func present(ctx context.Context, program *suite.Program, bug gallery.Exhibit, failures []trial) error {
	t := failures[0]
	line := fmt.Sprintf("%-27s %-34s %s", bug.Name, t.Job.Scenario, t.Cause.Name)
	if len(failures) > 1 {
		line += fmt.Sprintf(" (and %d more scenarios)", len(failures)-1)
	}
	fmt.Println(line)
	if *verbose {
		fmt.Printf("  %s\n  %v\n\n", strings.Join(strings.Fields(bug.Story), " "), t)
	}
	if *records == "" {
		return nil
	}
	run, err := program.Recorded(ctx, t.Outcome)
	if err != nil {
		return err
	}
	return fileio.Write(filepath.Join(*records, bug.Name+".jsonl"), func(w io.Writer) error { return record.Write(w, run) })
}

// printYield sets what each scenario catches against what it costs on the reference.
func (s sweeper) printYield(ctx context.Context, catchers map[string][]string) error {
	program, err := s.build(ctx, gallery.Reference())
	if err != nil {
		return err
	}
	costs, err := try(ctx, program, *firstSeed, s.scenarios...)
	fmt.Printf("\n%-38s %4s %8s %5s %6s %14s\n", "scenario", "runs", "CPU", "bugs", "alone", "bugs per CPU s")
	for _, cost := range costs {
		caught, alone := 0, 0
		for _, names := range catchers {
			if slices.Contains(names, cost.Job.Scenario) {
				if caught++; len(names) == 1 {
					alone++
				}
			}
		}
		fmt.Printf("%-38s %4d %8v %5d %6d %14.0f\n",
			cost.Job.Scenario, cost.runs, cost.cpu.Round(time.Millisecond), caught, alone, float64(caught)/cost.cpu.Seconds())
	}
	return err
}
