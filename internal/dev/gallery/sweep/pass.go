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
	job       suite.Job     // its last run
	outcome   suite.Outcome // of that run: the first that did not pass, if any
	warned    []string      // the rules, in all runs
	runs      int
	cpu       time.Duration
	simulated time.Duration
}

func (t trial) String() string {
	return fmt.Sprintf("%s (seed %d)\n  %v", t.job.Scenario, t.job.Seed, t.outcome.Cause)
}

// try runs the scenarios side by side.
func try(ctx context.Context, worker *suite.Worker, seed uint64, scenarios ...scenario.Scenario) ([]trial, error) {
	trials := make([]trial, len(scenarios))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.NumCPU())
	for i, s := range scenarios {
		group.Go(func() (err error) {
			t := &trials[i]
			for _, runSeed := range s.Seeds(seed) {
				t.job = suite.Job{Scenario: s.Name, Seed: runSeed}
				t.outcome, err = worker.Run(ctx, t.job)
				t.runs, t.cpu, t.simulated = t.runs+1, t.cpu+t.outcome.CPU, t.simulated+t.outcome.Simulated
				for _, warning := range t.outcome.Warnings {
					t.warned = append(t.warned, warning.Name)
				}
				if err != nil || t.outcome.Status != record.Pass {
					break
				}
			}
			return err
		})
	}
	return trials, group.Wait()
}

// pass fails unless every run on every exhibit passes.
func (s sweeper) pass(ctx context.Context, exhibits []gallery.Exhibit) error {
	alarms := 0
	for _, e := range exhibits {
		worker, err := s.build(ctx, e)
		if err != nil {
			return err
		}
		var total trial
		before := alarms
		for i := range *seeds {
			trials, err := try(ctx, worker, *firstSeed+i, e.Among(s.scenarios)...)
			if err != nil {
				return err
			}
			for _, t := range trials {
				total.runs, total.cpu, total.simulated = total.runs+t.runs, total.cpu+t.cpu, total.simulated+t.simulated
				if i := slices.IndexFunc(gallery.Slips(), func(slip gallery.Exhibit) bool { return slices.Contains(t.warned, slip.Warns) }); i >= 0 {
					fmt.Printf("warning on %s: %s in %s\n", e.Name, gallery.Slips()[i].Warns, t.job.Scenario)
				}
				if t.outcome.Status != record.Pass {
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
