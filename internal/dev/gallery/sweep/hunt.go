package main

import (
	"context"
	"fmt"
	"runtime"

	"github.com/raftlab/raftlab/internal/dev/gallery"
	"github.com/raftlab/raftlab/internal/lab/search"
)

func (s sweeper) huntIn(ctx context.Context, e gallery.Exhibit, progress func(*search.Report)) (*search.Report, error) {
	program, err := s.build(ctx, e)
	if err != nil {
		return nil, err
	}
	worker, err := program.Probed()
	if err != nil {
		return nil, err
	}
	return search.Run(ctx, search.Config{
		Worker: worker, Scenarios: e.Among(s.scenarios), Seed: *firstSeed, Time: *huntTime, Jobs: runtime.GOMAXPROCS(0), Progress: progress,
	})
}

// huntCorrect fails if a hunt finds anything in correct code.
func (s sweeper) huntCorrect(ctx context.Context, exhibits []gallery.Exhibit) error {
	alarms := 0
	for _, e := range exhibits {
		var heaps []uint64
		report, err := s.huntIn(ctx, e, func(*search.Report) { heaps = append(heaps, liveHeap()) })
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
			fmt.Printf("FALSE ALARM on %s: %s -seed %d\n%v  %v\n", e.Name, failure.Job.Scenario, failure.Job.Seed, failure.Job.Script, failure.Cause)
		}
	}
	if alarms > 0 {
		return fmt.Errorf("%d false alarms", alarms)
	}
	return nil
}

// huntBugs fails unless a hunt finds each bug.
func (s sweeper) huntBugs(ctx context.Context, bugs []gallery.Exhibit) error {
	missed := 0
	for _, bug := range bugs {
		report, err := s.huntIn(ctx, bug, nil)
		if err != nil {
			return err
		}
		result := "MISSED"
		if len(report.Failures) > 0 {
			result = report.Failures[0].Cause.Name
		} else {
			missed++
		}
		fmt.Printf("%-31s %5.1f s of CPU, %4d runs: %s\n", bug.Name, report.CPU.Seconds(), report.Runs, result)
	}
	if missed > 0 {
		return fmt.Errorf("%d of %d bugs were not found in %v", missed, len(bugs), *huntTime)
	}
	return nil
}

func liveHeap() uint64 {
	var memory runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&memory)
	return memory.HeapAlloc
}
