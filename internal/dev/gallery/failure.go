package gallery

import (
	"context"
	"fmt"
	"io/fs"
	"slices"

	"github.com/raftlab/raftlab/internal/lab/suite"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/lab/scenario"
)

// Failure builds a bug in dir, and returns the diagnosed record of a scenario that it fails.
func (e Exhibit) Failure(ctx context.Context, toolchain *suite.Toolchain, checkout fs.FS, dir string, scenarios []scenario.Scenario) (*record.Record, error) {
	program, err := e.Program(ctx, toolchain, checkout, dir)
	if err != nil {
		return nil, err
	}
	for _, s := range e.LikeliestFirst(scenarios) {
		for outcome, err := range program.Test(ctx, suite.Job{Seed: 1}.Seeds(s, 1), 1) {
			if err != nil {
				return nil, err
			}
			if outcome.Status == record.Fail {
				_, run, err := program.ExplainOne(ctx, outcome)
				return run, err
			}
		}
	}
	return nil, fmt.Errorf("no scenario catches %s", e.Name)
}

// LikeliestFirst is [Exhibit.Among], beginning at the stage that the bug is listed under.
func (e Exhibit) LikeliestFirst(scenarios []scenario.Scenario) []scenario.Scenario {
	scenarios = e.Among(scenarios)
	var first scenario.Stage
	for stage, bugs := range map[scenario.Stage][]Exhibit{
		scenario.Replication: replicationBugs, scenario.Persistence: persistenceBugs, scenario.Snapshots: slices.Concat(snapshotBugs, StyleBugs()),
		scenario.KV: storeBugs, scenario.Sessions: sessionBugs, scenario.ShardKV: shardBugs,
	} {
		if slices.ContainsFunc(bugs, func(bug Exhibit) bool { return bug.Name == e.Name }) {
			first = stage
		}
	}
	i := max(0, slices.IndexFunc(scenarios, func(s scenario.Scenario) bool { return s.Stage == first }))
	return slices.Concat(scenarios[i:], scenarios[:i])
}
