package main

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/raftlab/raftlab/internal/dev/gallery"
	"github.com/raftlab/raftlab/internal/lab/suite"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/lab/scenario"
)

// trial is one scenario on one seed of the suite.
type trial struct {
	suite.Outcome               // of its last run: the first that did not pass, if any
	warned        []record.Rule // in all runs
	runs          int
	cpu           time.Duration
	simulated     time.Duration
}

func (t trial) String() string {
	return fmt.Sprintf("%s (seed %d)\n  %v", t.Job.Scenario, t.Job.Seed, t.Cause)
}

// try runs the scenarios side by side.
func try(ctx context.Context, program *suite.Program, seed uint64, scenarios ...scenario.Scenario) ([]trial, error) {
	trials := make([]trial, len(scenarios))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.NumCPU())
	for i, s := range scenarios {
		group.Go(func() error {
			t := &trials[i]
			for outcome, err := range program.Test(ctx, suite.Job{Seed: seed}.Seeds(s, 1), 1) {
				t.Outcome, t.runs, t.cpu, t.simulated = outcome, t.runs+1, t.cpu+outcome.CPU, t.simulated+outcome.Simulated
				for _, warning := range outcome.Warnings {
					t.warned = append(t.warned, warning.Rule)
				}
				if err != nil || outcome.Status != record.Pass {
					return err
				}
			}
			return t.pursue(ctx, program, s, seed)
		})
	}
	return trials, group.Wait()
}

// pursue ends a search as a grade does.
func (t *trial) pursue(ctx context.Context, program *suite.Program, s scenario.Scenario, seed uint64) error {
	if !suite.IsPursued(s) {
		return nil
	}
	pursuit, err := program.Pursue(ctx, s, suite.Job{Seed: seed}, 1)
	if pursuit.Failure != nil {
		t.Outcome = *pursuit.Failure
	}
	for _, warning := range pursuit.Warnings {
		t.warned = append(t.warned, warning.Rule)
	}
	return err
}

// pass fails unless every run on every exhibit passes.
func (s sweeper) pass(ctx context.Context, exhibits []gallery.Exhibit) error {
	alarms := 0
	for _, e := range exhibits {
		program, err := s.build(ctx, e)
		if err != nil {
			return err
		}
		var total trial
		before := alarms
		for i := range *seeds {
			trials, err := try(ctx, program, *firstSeed+i, e.Among(s.scenarios)...)
			if err != nil {
				return err
			}
			for _, t := range trials {
				total.runs, total.cpu, total.simulated = total.runs+t.runs, total.cpu+t.cpu, total.simulated+t.simulated
				if i := slices.IndexFunc(gallery.Slips(), func(slip gallery.Exhibit) bool { return slices.Contains(t.warned, slip.Warns) }); i >= 0 {
					fmt.Printf("warning on %s: %s in %s\n", e.Name, gallery.Slips()[i].Warns.Name, t.Job.Scenario)
				}
				if t.Status != record.Pass {
					alarms++
					fmt.Printf("FALSE ALARM on %s: %v\n", e.Name, t)
				}
			}
		}
		fmt.Printf("%-22s %d seeds, %d runs, %d not passed; %.0f virtual seconds in %.1f s of CPU\n",
			e.Name, *seeds, total.runs, alarms-before, total.simulated.Seconds(), total.cpu.Seconds())
	}
	if alarms > 0 {
		return fmt.Errorf("%d false alarms", alarms)
	}
	return nil
}
