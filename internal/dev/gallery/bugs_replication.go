package gallery

import "github.com/raftlab/raftlab/lab/record"

var replicationBugs = []Exhibit{
	{
		Name: "longest-log-wins", Breaks: losesEntries,
		Story: `Logs are compared by length alone. A deposed leader that has piled up entries of an old term
			beats a shorter log with committed entries of a newer one, and overwrites them.`,
		edit: swap(electionGo, "if candidate.Term != voter.Term {", "if false {"),
	},
	{
		Name: "last-term-wins", Breaks: losesEntries,
		Story: `Logs are compared by their last term alone. A follower that missed the latest commits of that
			term can be elected without them.`,
		edit: swap(electionGo, "return candidate.Index >= voter.Index", "return true"),
	},
	{
		Name: "old-term-committed", Breaks: losesEntries,
		Story: `A leader commits any entry that a majority holds, whatever its term. As figure 8 shows, a
			server with a newer entry at that index can still be elected, and replaces what was applied.`,
		edit: swap(commitGo, "return entry == current", "return true"),
	},
	{
		Name: "half-commits", Breaks: rules(record.MajorityCommit, record.LeaderCompleteness, record.StateMachineSafety),
		Story: `The commit point is the upper of the two middle match indexes. In a cluster of even size that
			is what half the servers hold, and the other half can go on without it.`,
		edit: swap(commitGo, "held[(len(held)-1)/2]", "held[len(held)/2]"),
	},
	{
		Name: "old-acks-counted", Breaks: rules(record.MajorityCommit, record.LeaderCompleteness, record.StateMachineSafety),
		Story: `The reply handler checks that the server leads, but not that it sent the request in this term.
			An acknowledgement of entries since overwritten is credited to the new entries at those indexes.`,
		edit: swap(replicationGo, "n.role != Leader || args.Term != n.currentTerm", "n.role != Leader"),
	},
	{
		Name: "match-index-kept", Breaks: rules(record.MajorityCommit, record.LeaderCompleteness, record.StateMachineSafety, record.Liveness),
		Story: `A new leader resets nextIndex but keeps matchIndex from its last reign. Its log was overwritten
			in between, so it counts a follower for entries that the follower has never seen, and
			never sends them.`,
		edit: both(
			swap(nodeGo, "n.followers = nil", ""),
			swap(electionGo, "n.followers = map[ID]*follower{}", "old := n.followers\nn.followers = map[ID]*follower{}"),
			swap(electionGo, "n.newFollower()", "n.newFollower()\nif old[peer] != nil { n.followers[peer].matchIndex = old[peer].matchIndex }")),
	},
	{
		Name: "match-index-from-log", Breaks: rules(record.MajorityCommit, record.LeaderCompleteness, record.StateMachineSafety, record.Liveness),
		Story: `On success matchIndex is set to the end of the leader's log as it is now, and not as it was
			when the request left. Entries started in between count as replicated although nobody has them.`,
		edit: swap(replicationGo, "n.acknowledge(f, args.PrevLogIndex+Index(len(args.Entries)))", "n.acknowledge(f, n.log.lastIndex())"),
	},
	{
		Name: "always-truncates", Breaks: rules(record.LeaderCompleteness, record.StateMachineSafety, record.ApplyOrder, record.Liveness),
		Story: `A follower cuts its log after prevLogIndex whether or not anything conflicts. A late request
			then takes back entries that the follower has acknowledged, and that are committed on its word.`,
		edit: swap(replicationGo, "n.log.has(prev+1, entries[0].Term)", "prev < n.log.snapshot.Index"),
	},
	{
		Name: "commits-past-request", Breaks: rules(record.StateMachineSafety),
		Story: `A follower caps leaderCommit at the end of its own log, and not at the last entry that the
			request vouches for. A heartbeat makes it apply leftovers from a deposed leader.`,
		edit: swap(replicationGo, "min(args.LeaderCommit, lastNew)", "min(args.LeaderCommit, max(lastNew, n.log.lastIndex()))"),
	},
	{
		Name: "prev-term-unchecked", Breaks: rules(record.StateMachineSafety),
		Story: `The consistency check asks whether there is an entry at prevLogIndex, but not of which term.
			Stale entries stay below the new ones, and are applied.`,
		edit: swap(replicationGo, "!n.log.has(args.PrevLogIndex, args.PrevLogTerm)", "args.PrevLogIndex > n.log.lastIndex()"),
	},
	{
		Name: "reply-reused", Breaks: rules(record.MajorityCommit, record.LeaderCompleteness, record.StateMachineSafety, record.Liveness),
		Story: `One reply struct serves all calls to a peer. Gob does not send a false, so after the first
			success every refusal reads as one, and the leader never repairs that follower's log.`,
		edit: both(
			swap(raftGo, "reads   []pendingRead", "reads []pendingRead\nreplies [8]core.AppendEntriesReply"),
			swap(rpcGo, "var reply core.AppendEntriesReply", `rf.mu.Lock()
				reply := rf.replies[call.To]
				rf.mu.Unlock()
				defer rf.step(func() { rf.replies[call.To] = reply })`)),
	},
	{
		Name: "goroutine-per-apply", Breaks: rules(record.ApplyOrder),
		Story: `So as never to block, each entry is sent to applyCh from a goroutine of its own. They usually
			run in the order in which they were started, but nothing says that they must.`,
		edit: swap(applyGo, "for _, msg := range rf.takeCommitted() {",
			"for _, msg := range rf.takeCommitted() {\nif msg.CommandValid { go func() { applyCh <- msg }(); continue }"),
	},
	{
		Name: "start-unlocks-midway", Breaks: rules(record.ElectionSafety),
		Story: `Start checks that it leads, lets go of the lock, and takes it again to read the term. Every
			access is locked, so there is no data race. But a message can depose it in between, and it then
			claims to lead a term that is another's.`,
		edit: swap(raftGo, "return index, term, isLeader", "term, _ = rf.GetState()\nreturn index, term, isLeader"),
	},
	{
		Name: "handler-without-lock", Breaks: rules(record.DataRace), Race: true,
		Story: `The AppendEntries handler changes the log before it takes the lock. It goes unnoticed until
			something else uses the log in the same moment.`,
		edit: swap(rpcGo, "rf.step(func() { *reply = rf.node.AppendEntries(*args) })",
			"rf.step(func() {})\n*reply = rf.node.AppendEntries(*args)\nrf.step(func() {})"),
	},
	{
		Name: "resends-whole-log", Breaks: rules(record.RPCBudget),
		Story: `Each request carries the log from its start. That is safe, and its cost grows with the square
			of the log's length.`,
		edit: swap(replicationGo, "n.sendEntries(peer, prev, n.log.between(prev, prev+maxBatch))",
			"n.sendEntries(peer, n.log.snapshot.Index, n.log.between(0, n.log.lastIndex()))"),
	},
	{
		Name: "frantic-heartbeats", Breaks: rules(record.RPCBudget),
		Story: `Heartbeats go out every 20 ms, to make commits quick. An idle cluster then floods the network.`,
		edit:  swap(optionsGo, "cmp.Or(o.Heartbeat, defaultHeartbeat)", "defaultHeartbeat / 5"),
	},
}
