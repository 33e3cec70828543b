package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"time"

	"github.com/raftlab/raftlab/internal/dev/gallery"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/lab/scenario"
)

// patienceWithSeeds is how many times the hunt's processor time more seeds get.
const patienceWithSeeds = 12

// compareWithSeeds sets a hunt against more seeds of the scenarios that do not
// search, on the ten bugs that those are slowest to find.
func (s sweeper) compareWithSeeds(ctx context.Context, bugs []gallery.Exhibit) error {
	bugs, err := s.slowestFirst(ctx, slices.DeleteFunc(bugs, func(e gallery.Exhibit) bool {
		return e.Race || !slices.ContainsFunc(e.Among(s.scenarios), isSearch)
	}))
	if err != nil {
		return err
	}
	if len(bugs) == 0 {
		return errors.New("none of these bugs is in a stage with a search")
	}
	var ratios []float64
	for _, bug := range bugs[:min(len(bugs), 10)] {
		report, err := s.huntIn(ctx, bug, nil)
		if err != nil {
			return err
		}
		if len(report.Failures) == 0 {
			return fmt.Errorf("the hunt has not found %s in %v", bug.Name, *huntTime)
		}
		spent, found, err := s.moreSeeds(ctx, bug, patienceWithSeeds*report.CPU)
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

func (s sweeper) slowestFirst(ctx context.Context, bugs []gallery.Exhibit) (_ []gallery.Exhibit, err error) {
	const limit = 10 * time.Second
	spent := map[string]time.Duration{}
	for _, bug := range bugs {
		if spent[bug.Name], _, err = s.moreSeeds(ctx, bug, limit); err != nil {
			return nil, err
		}
	}
	slices.SortFunc(bugs, func(a, b gallery.Exhibit) int { return cmp.Compare(spent[b.Name], spent[a.Name]) })
	return bugs, nil
}

func (s sweeper) moreSeeds(ctx context.Context, bug gallery.Exhibit, limit time.Duration) (spent time.Duration, found bool, err error) {
	program, err := s.build(ctx, bug)
	if err != nil {
		return 0, false, err
	}
	fixed := slices.DeleteFunc(bug.Among(s.scenarios), isSearch)
	for seed := *firstSeed; ; seed++ {
		for batch := range slices.Chunk(fixed, runtime.NumCPU()) {
			trials, err := try(ctx, program, seed, batch...)
			for _, t := range trials {
				spent, found = spent+t.cpu, found || t.Status == record.Fail
			}
			if err != nil || found || spent > limit {
				return spent, found, err
			}
		}
	}
}

func isSearch(s scenario.Scenario) bool { return s.Space != nil }
