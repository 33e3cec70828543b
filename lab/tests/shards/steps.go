package shards

import "github.com/raftlab/raftlab/lab/scenario"

// Each step has a section in its stage's handout.

var controllerSteps = []scenario.Step{
	{Title: "Make a configuration for each change", Lesson: "configurations", Tests: []string{"basic", "move"}},
	{
		Title: "Move few shards, the same on every server", Lesson: "rebalance-in-map-order",
		Tests: []string{"many-groups", "fewest-moves", "history", "replicas"},
	},
	{
		Title: "Survive lost messages and a change of leader", Lesson: "stale-leader-read",
		Tests: []string{"concurrent", "lossy", "lost-reply", "minority", "random", "search"},
	},
}

var shardSteps = []scenario.Step{
	{Title: "Serve every shard from one group", Lesson: "first-group", Tests: []string{"one-group"}},
	{Title: "Move a shard", Lesson: "two-owners", Tests: []string{"basic", "static", "wrong-group"}},
	{
		Title: "Move a shard while clients write", Lesson: "shard-move-retry",
		Tests: []string{"concurrent", "lost-reply", "slow-requests", "behind-a-change"},
	},
	{
		Title: "Survive a crash during a move", Lesson: "restart-during-move",
		Tests: []string{"snapshots", "missed-changes", "restarts", "crash-in-move"},
	},
	{
		Title: "Handle late transfers and old leaders", Lesson: "late-transfer",
		Tests: []string{"lossy", "late-transfer", "stale-messages", "deposed-receiver", "minority", "random", "search"},
	},
}

var deletionSteps = []scenario.Step{
	{Title: "Delete the shards that have left", Lesson: "delete-after-transfer", Tests: []string{"size"}},
}

var availabilitySteps = []scenario.Step{
	{Title: "Keep serving during a change", Lesson: "serve-during-move", Tests: []string{"unaffected", "partial"}},
}
