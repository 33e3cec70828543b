// Package kv is the tests of the key/value service on Raft, and of the layers that it is built from.
package kv

import (
	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/lab/drive"
	"github.com/raftlab/raftlab/lab/scenario"
)

var (
	rsmLayer = scenario.Layer{Name: "rsm", Part: "kv", Node: counterServer}
	kvLayer  = scenario.Layer{
		Name: "kv", Part: "kv",
		Node:  func(impl lab.Implementation) func(lab.Boot) lab.Node { return impl.KV },
		Clerk: func(impl lab.Implementation) func(lab.ClerkBoot) lab.Clerk { return impl.Clerk },
	}
)

func init() {
	scenario.Define(
		scenario.Definition{Stage: scenario.RSM, Order: 5, Layer: rsmLayer, Points: 10, Scenarios: rsmScenarios, In: scenario.Versioned},
		scenario.Definition{Stage: scenario.KV, Order: 6, Layer: kvLayer, Points: 15, Scenarios: kvScenarios, Steps: kvSteps},
		scenario.Definition{Stage: scenario.KVSnapshots, Order: 7, Layer: kvLayer, Points: 10, Scenarios: kvSnapshotScenarios, Steps: kvSnapshotSteps, MaxRaftState: drive.MaxRaftState},
		scenario.Definition{
			Stage: scenario.Sessions, Order: 8, Layer: kvLayer, Points: 10, Scenarios: sessionScenarios, Steps: sessionSteps,
			In: func(c lab.Contract) bool { return c.Sessions },
		},
		scenario.Definition{
			Stage: scenario.Expiry, Order: 9, Layer: kvLayer, Points: 5, Scenarios: expiryScenarios, Steps: expirySteps,
			In: func(c lab.Contract) bool { return c.Expiry },
		},
		scenario.Definition{
			Stage: scenario.Windows, Order: 10, Layer: kvLayer, Points: 5, Scenarios: windowScenarios, Steps: windowSteps,
			In: func(c lab.Contract) bool { return c.Windows },
		},
	)
}
