// Package shards is the tests of the sharded store, and of its controller.
package shards

import (
	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/lab/scenario"
)

var (
	controllerLayer = scenario.Layer{
		Name: "controller", Part: "shards", Extra: true,
		Node: func(impl lab.Implementation) func(lab.Boot) lab.Node { return impl.Sharded.Controller },
	}
	shardLayer = scenario.Layer{
		Name: "shardkv", Part: "shards", Extra: true, HasGroups: true, Node: shardController,
		Clerk: func(impl lab.Implementation) func(lab.ClerkBoot) lab.Clerk { return impl.Sharded.Clerk },
	}
)

func unversioned(c lab.Contract) bool { return !c.Versioned }

func init() {
	scenario.Define(
		scenario.Definition{Stage: scenario.Controller, Order: 14, Layer: controllerLayer, Points: 15, Scenarios: controllerScenarios, Steps: controllerSteps, In: unversioned},
		scenario.Definition{Stage: scenario.ShardKV, Order: 15, Layer: shardLayer, Points: 30, Scenarios: shardScenarios, Steps: shardSteps},
		scenario.Definition{Stage: scenario.Mover, Order: 16, Layer: shardLayer, Points: 15, Scenarios: moverScenarios, In: scenario.Versioned},
		// The two challenges have no points.
		scenario.Definition{Stage: scenario.ShardDeletion, Order: 17, Layer: shardLayer, Scenarios: deletionScenarios, Steps: deletionSteps, In: unversioned},
		scenario.Definition{Stage: scenario.ShardAvailability, Order: 18, Layer: shardLayer, Scenarios: availabilityScenarios, Steps: availabilitySteps, In: unversioned},
	)
}
