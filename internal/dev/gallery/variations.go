package gallery

import "slices"

// Variations returns other correct solutions. No scenario may fail one.
func Variations() []Exhibit {
	noOp := swap(optionsGo, "o.NoOpOnElection", "true")
	timers := func(heartbeat, timeout string) []hunk {
		return both(
			swap(optionsGo, "cmp.Or(o.Heartbeat, defaultHeartbeat)", heartbeat+" * time.Millisecond"),
			swap(optionsGo, "cmp.Or(o.ElectionTimeout, defaultElectionMin)", timeout+" * time.Millisecond"))
	}
	return append([]Exhibit{
		{Name: "no-op", Story: "A new leader appends a no-op, which the service sees as a nil command.", edit: noOp},
		{
			Name: "silent-no-op", Story: "The same, but the no-op is left off applyCh, so indexes have gaps.",
			edit: both(noOp, swap(applyGo, "for i, entry := range next.Entries {", "for i, entry := range next.Entries {\nif entry.Command == nil { continue }")),
		},
		{Name: "pre-vote", Story: "A server asks whether it could win before it raises its term.", edit: swap(optionsGo, "o.PreVote", "true")},
		{Name: "check-quorum", Story: "A leader that hears from no majority steps down.", edit: swap(optionsGo, "o.CheckQuorum", "true")},
		{
			Name: "pipelining", Story: "The leader sends each entry at once, without waiting for the answer to the last.",
			edit: both(
				swap(replicationGo, "f.inFlight != 0 || prev", "f.inFlight != 0 && prev < n.log.snapshot.Index || prev"),
				swap(replicationGo, "n.log.between(prev, prev+maxBatch))", "n.log.between(prev, prev+maxBatch))\nf.nextIndex = min(prev+maxBatch, n.log.lastIndex()) + 1")),
		},
		{Name: "slow-timers", Story: "Heartbeats of 200 ms, and timeouts of 750 to 1,500 ms.", edit: timers("200", "750")},
		{Name: "fast-timers", Story: "Heartbeats of 50 ms, and timeouts of 150 to 300 ms.", edit: timers("50", "150")},
		{
			Name: "lock-across-sleep", Story: "The timer's goroutine sleeps for 3 ms with the lock held.",
			edit: swap(raftGo, "if !rf.clock.frozen {", "time.Sleep(3 * time.Millisecond)\nif !rf.clock.frozen {"),
		},
		{
			Name: "new-term-resets-timer", Story: "A server starts its election timer afresh whenever it learns of a higher term.",
			edit: swap(nodeGo, "n.votedFor = Nobody", "n.votedFor = Nobody\nn.resetElectionTimer()"),
		},
		{Name: "outlives-kill", Story: "Kill stops nothing.", edit: swap(raftGo, "if !rf.isKilled() {", "if false {")},
		{
			Name: "snapshot-at-start", Story: "After a restart Raft hands the service its saved snapshot again.",
			edit: swap("raft/internal/core/persistence.go", "n.lastApplied = stable.Snapshot.Index", ""),
		},
		{
			Name: "always-joint", Story: "Every change of voters goes through a joint configuration, even that of one.",
			edit: swap(changeGo, "return changed > 1", "return changed > 0"),
		},
		{
			Name: "no-handover", Story: "A leader that has been removed just steps down, and a new one adds no no-op to finish a change.",
			edit: both(swap(changeGo, "n.resign()", "n.becomeFollower()"), swap(electionGo, " || n.isChanging()", "")),
		},
		{
			Name: "loyal-voters", Story: "A server that has a live leader ignores every candidate, as in the thesis, and not only one that is no voter.",
			edit: swap(membersGo, "n.config.Lease > 0", "true"),
		},
		{Name: "read-index", Story: "Get goes through ReadIndex, and not through the log.", edit: readsByIndex},
		{
			Name: "every-option", Story: "Pre-vote, check-quorum, the no-op, ReadIndex and the leader's shortcut for retries, all at once.",
			edit: both(noOp, swap(optionsGo, "o.PreVote", "true"), swap(optionsGo, "o.CheckQuorum", "true"), sessionlessReads,
				swap("kvraft/server.go", "Options{MaxRaftState: maxraftstate}", "Options{MaxRaftState: maxraftstate, LeaderShortcut: true, Raft: raft.Options{ReadIndex: true}}")),
		},
	}, slices.Concat(habits(), styles(), singleServerVariations, shardVariations)...)
}
