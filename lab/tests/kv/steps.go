package kv

import "github.com/raftlab/raftlab/lab/scenario"

// Each step has a section in its stage's handout.

var kvSteps = []scenario.Step{
	{Title: "Put each request through the log", Lesson: "request-through-log", Tests: []string{"basic", "speed", "concurrent"}},
	{Title: "Run each request once", Lesson: "append-lost-response", Tests: []string{"lossy", "lost-reply", "slow-commit", "late-requests"}},
	{
		Title: "Survive a change of leader", Lesson: "deposed-leader-commits",
		Tests: []string{"minority", "frozen-leader", "partitions", "restarts", "everything", "random", "search"},
	},
}

var kvSnapshotSteps = []scenario.Step{
	{
		Title: "Save and restore the store", Lesson: "table-by-install-snapshot",
		Tests: []string{"size", "speed", "install", "restarts", "many-clients", "lossy", "everything", "lost-reply", "random", "search"},
	},
}

var sessionSteps = []scenario.Step{
	{
		Title: "Answer every case of the session table", Lesson: "balance-110-115",
		Tests: []string{"append-lost-response", "balance-110-115", "table", "saved-results", "recovery", "install"},
	},
	{Title: "Let a caller give up", Lesson: "late-attempt-lands", Tests: []string{"cancelled-call", "random", "search"}},
}

var expirySteps = []scenario.Step{
	{Title: "End sessions through the log", Lesson: "committed-expiry", Tests: []string{"expire", "recovery", "install"}},
}

var windowSteps = []scenario.Step{
	{Title: "Keep several requests open", Lesson: "overtaken-window", Tests: []string{"table", "recovery", "install"}},
}
