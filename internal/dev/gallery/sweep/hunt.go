package main

import (
	"context"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"github.com/raftlab/raftlab/internal/dev/gallery"
	"github.com/raftlab/raftlab/lab/hunt"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/lab/runner"
	"github.com/raftlab/raftlab/lab/scenario"
)

func (s sweeper) huntIn(ctx context.Context, e gallery.Exhibit, progress func(*hunt.Report)) (*hunt.Report, error) {
	files, err := e.Starter(checkout)
	if err != nil {
		return nil, err
	}
	dir := filepath.Join(s.scratch, "exhibit")
	if err := files.Write(dir); err != nil {
		return nil, err
	}
	worker, err := e.BuildProbed(ctx, s.toolchain, dir)
	if err != nil {
		return nil, err
	}
	return hunt.Run(ctx, hunt.Config{
		Worker: worker, Scenarios: e.Among(s.scenarios), Seed: *firstSeed, Time: *huntTime, Jobs: runtime.GOMAXPROCS(0), Progress: progress,
	})
}

// huntCorrect fails if a hunt finds anything in correct code.
func (s sweeper) huntCorrect(ctx context.Context, exhibits []gallery.Exhibit) error {
	alarms := 0
	for _, e := range exhibits {
		var heaps []uint64
		report, err := s.huntIn(ctx, e, func(*hunt.Report) { heaps = append(heaps, liveHeap()) })
		if err != nil {
			return err
		}
		if len(heaps) == 0 {
			return fmt.Errorf("%s was not hunted, as it fails %v", e.Name, report.Unready)
		}
		fmt.Printf("%-22s %s; %.0f s of CPU, %d inconclusive; the hunter holds %d kB halfway, and %d kB at the end\n",
			e.Name, report.Progress(), report.CPU.Seconds(), report.Inconclusive, heaps[len(heaps)/2]>>10, heaps[len(heaps)-1]>>10)
		for _, failure := range report.Failures {
			alarms++
			fmt.Printf("FALSE ALARM on %s: %s -seed %d -plan %s\n  %v\n", e.Name, failure.Job.Scenario, failure.Job.Seed, failure.Job.Plan, failure.Outcome.Cause)
		}
	}
	if alarms > 0 {
		return fmt.Errorf("%d false alarms", alarms)
	}
	return nil
}

func liveHeap() uint64 {
	var memory runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&memory)
	return memory.HeapAlloc
}

// patienceWithSeeds is how many times the hunt's processor time more seeds get.
const patienceWithSeeds = 12

// compareWithSeeds sets a hunt for each bug against more seeds of the scenarios that do not search.
func (s sweeper) compareWithSeeds(ctx context.Context, bugs []gallery.Exhibit) error {
	var ratios []float64
	for _, bug := range slices.DeleteFunc(bugs, func(e gallery.Exhibit) bool { return e.Race }) {
		report, err := s.huntIn(ctx, bug, nil)
		if err != nil {
			return err
		}
		if len(report.Failures) == 0 {
			return fmt.Errorf("the hunt has not found %s in %v", bug.Name, *huntTime)
		}
		worker, err := s.build(ctx, bug)
		if err != nil {
			return err
		}
		spent, found, err := moreSeeds(ctx, worker, bug.Among(s.scenarios), patienceWithSeeds*report.CPU)
		if err != nil {
			return err
		}
		ratios = append(ratios, spent.Seconds()/report.CPU.Seconds())
		fmt.Printf("%-28s hunt %5.1f s in %4d runs; seeds %5.1f s, found %v\n", bug.Name, report.CPU.Seconds(), report.Runs, spent.Seconds(), found)
	}
	slices.Sort(ratios)
	fmt.Printf("median: more seeds take at least %.1f times the hunt's processor time\n", (ratios[(len(ratios)-1)/2]+ratios[len(ratios)/2])/2)
	return nil
}

func moreSeeds(ctx context.Context, worker *runner.Worker, all []scenario.Scenario, limit time.Duration) (spent time.Duration, found bool, err error) {
	fixed := slices.DeleteFunc(all, scenario.Scenario.TakesPlan)
	for seed := *firstSeed; ; seed++ {
		for batch := range slices.Chunk(fixed, runtime.NumCPU()) {
			trials, err := try(ctx, worker, seed, batch...)
			for _, t := range trials {
				spent, found = spent+t.cpu, found || t.outcome.Status == record.Fail
			}
			if err != nil || found || spent > limit {
				return spent, found, err
			}
		}
	}
}
