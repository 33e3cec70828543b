package raft

import "github.com/raftlab/raftlab/lab/scenario"

// Each step has a section in its stage's handout.

var electionSteps = []scenario.Step{
	{Title: "Win an election", Lesson: "election", Tests: []string{"any-leader"}},
	{Title: "Send heartbeats", Lesson: "heartbeats", Tests: []string{"first-leader", "new-leader", "second-reign", "no-quorum"}},
	{Title: "Handle late votes and requests", Lesson: "late-vote", Tests: []string{"one-vote-a-term", "late-votes", "many-cuts", "random"}},
}

var replicationSteps = []scenario.Step{
	{Title: "Copy, commit and apply commands", Lesson: "commit-a-command", Tests: []string{"basic", "concurrent-starts"}},
	{Title: "Repair a follower's log", Lesson: "log-repair", Tests: []string{"short-repair", "no-majority", "even-split"}},
	{
		Title: "Refuse a candidate whose log is behind", Lesson: "no-election-restriction",
		Tests: []string{"follower-away", "leader-away", "stale-candidate", "refusals-keep-timer"},
	},
	{Title: "Commit old entries safely", Lesson: "figure-8", Tests: []string{"figure-8"}},
	{
		Title: "Handle late and repeated messages", Lesson: "late-append-entries",
		Tests: []string{"lossy", "late-acks", "late-appends", "ack-of-less", "deposed-mid-start", "concurrent-callers"},
	},
	{
		Title: "Repair long logs quickly, with few messages", Lesson: "figure-7",
		Tests: []string{"long-repair", "rpc-count", "rpc-bytes", "flaky-leaders", "random", "search"},
	},
}

var persistenceSteps = []scenario.Step{
	{Title: "Save the state and read it back", Lesson: "restart-from-disk", Tests: []string{"restarts", "last-copy", "figure-8"}},
	{
		Title: "Save before you answer", Lesson: "vote-survives-restart",
		Tests: []string{"term-survives-restart", "vote-survives-restart", "own-vote-survives-restart", "crash-as-ack-leaves", "crashing-leaders", "churn", "lossy-churn", "random", "search"},
	},
}

var snapshotSteps = []scenario.Step{
	{Title: "Discard the start of the log", Lesson: "discard-the-log", Tests: []string{"trim"}},
	{Title: "Send a snapshot to a follower", Lesson: "catch-up-by-snapshot", Tests: []string{"install", "install-lossy"}},
	{
		Title: "Restart from a snapshot", Lesson: "snapshot-and-replay",
		Tests: []string{"install-after-crash", "install-after-crash-lossy", "restart-all", "conflicting-suffix"},
	},
	{
		Title: "Handle late snapshots and a slow service", Lesson: "late-snapshot",
		Tests: []string{"stale-snapshot", "matching-suffix", "slow-reader", "random", "search"},
	},
}

var membershipSteps = []scenario.Step{
	{Title: "Add and remove one server at a time", Lesson: "add-server", Tests: []string{"shrink-and-grow", "learners", "one-at-a-time"}},
	{
		Title: "Remove any server safely", Lesson: "removed-server",
		Tests: []string{"remove-leader", "last-to-know", "removed-server", "rival-changes"},
	},
	{
		Title: "Change several voters at once", Lesson: "joint-consensus",
		Tests: []string{"joint-needs-old", "joint-needs-new", "joint-inherited"},
	},
	{Title: "Keep the configuration in snapshots", Lesson: "overwritten-change", Tests: []string{"overwritten", "snapshots", "random", "search"}},
}
