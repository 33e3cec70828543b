// Package raft is the tests of a bare Raft.
package raft

import (
	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/lab/drive"
	"github.com/raftlab/raftlab/lab/scenario"
	"github.com/raftlab/raftlab/labrpc"
)

var layer = scenario.Layer{
	Name: "raft", Part: "raft",
	// As in the course, a call over a dead link can take 7 s to fail in these tests only.
	Base: labrpc.Faults{}.WithLongDelays(),
	Node: func(impl lab.Implementation) func(lab.Boot) lab.Node { return impl.Raft },
}

func init() {
	scenario.Define(
		scenario.Definition{Stage: scenario.Elections, Order: 1, Layer: layer, Points: 15, Scenarios: electionScenarios, Steps: electionSteps},
		scenario.Definition{Stage: scenario.Replication, Order: 2, Layer: layer, Points: 20, Scenarios: replicationScenarios, Steps: replicationSteps},
		scenario.Definition{Stage: scenario.Persistence, Order: 3, Layer: layer, Points: 15, Scenarios: persistenceScenarios, Steps: persistenceSteps},
		scenario.Definition{
			Stage: scenario.Snapshots, Order: 4, Layer: layer, Points: 15, Scenarios: snapshotScenarios, Steps: snapshotSteps,
			In: func(c lab.Contract) bool { return c.Snapshots }, SnapshotEvery: drive.SnapshotEvery,
		},
		scenario.Definition{
			Stage: scenario.Membership, Order: 11, Layer: layer, Points: 10, Scenarios: membershipScenarios, Steps: membershipSteps,
			In: func(c lab.Contract) bool { return c.Membership },
		},
	)
}
