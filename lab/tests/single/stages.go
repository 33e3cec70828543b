// Package single is the tests of the store of one server, and of a lock that is kept in it.
package single

import (
	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/lab/scenario"
)

var (
	singleLayer = scenario.Layer{
		Name: "kvsrv", Part: "kvsrv", Extra: true,
		Node:  func(impl lab.Implementation) func(lab.Boot) lab.Node { return impl.Single.Server },
		Clerk: func(impl lab.Implementation) func(lab.ClerkBoot) lab.Clerk { return impl.Single.Clerk },
	}
	lockLayer = scenario.Layer{Name: "lock", Part: "kvsrv", Extra: true, Node: lockServer, Clerk: singleLayer.Clerk}
)

func init() {
	scenario.Define(
		scenario.Definition{Stage: scenario.KVServer, Order: 12, Layer: singleLayer, Points: 15, Scenarios: singleScenarios, Steps: singleSteps},
		scenario.Definition{Stage: scenario.Lock, Order: 13, Layer: lockLayer, Points: 10, Scenarios: lockScenarios, In: scenario.Versioned},
	)
}
