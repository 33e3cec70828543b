package gallery

import "github.com/raftlab/raftlab/lab/record"

var persistenceBugs = []Exhibit{
	{
		Name: "vote-not-saved", Breaks: rules(record.ElectionSafety),
		Story: `A vote is not written to disk. A voter that restarts in the middle of an election has
			forgotten it, and votes for the rival too.`,
		edit: swap("raft/storage.go", "int64(state.VotedFor)", "int64(Nobody)"),
	},
	{
		Name: "own-vote-not-saved", Breaks: rules(record.ElectionSafety, record.TermsNeverFall),
		Story: `A candidate does not save its new term and its vote for itself. If it wins and restarts before
			anything else is saved, it is free to make a rival leader of the same term.`,
		edit: swap(electionGo, "n.votedFor = n.config.Me\n\tn.persist()", "n.votedFor = n.config.Me"),
	},
	{
		Name: "term-not-saved", Breaks: rules(record.TermsNeverFall),
		Story: `A server that learns of a higher term does not save it. After a restart it is back in the old
			term, and will follow a leader that the others have deposed.`,
		edit: swap(nodeGo, "n.persist()", ""),
	},
	{
		Name: "follower-log-not-saved", Breaks: rules(record.LeaderCompleteness, record.StateMachineSafety, record.Liveness),
		Story: `A follower does not save the entries that it appends. They reach the disk only when something
			else is saved, so a restart can take away its share of a majority.`,
		edit: swap(replicationGo, "n.log.append(entries...)\n\t\tn.persist()", "n.log.append(entries...)"),
	},
	{
		Name: "leader-log-not-saved", Breaks: losesEntries,
		Story: `Start does not save the new entry, yet the leader counts itself among those that hold it.`,
		edit:  swap(replicationGo, "Command: command})\n\tn.persist()", "Command: command})"),
	},
	{
		Name: "saved-after-ack", Breaks: rules(record.LeaderCompleteness, record.StateMachineSafety, record.TermsNeverFall, record.Liveness),
		Story: `To answer sooner, a follower saves in the background. The window is microseconds wide, but a
			crash inside it leaves the leader with an acknowledgement that no disk backs.`,
		edit: swap(rpcGo, "rf.step(func() { *reply = rf.node.AppendEntries(*args) })", `rf.mu.Lock()
			defer rf.mu.Unlock()
			rf.node.SetClock(rf.clock.now())
			*reply = rf.node.AppendEntries(*args)
			go rf.step(func() {})`),
	},
}

var snapshotBugs = []Exhibit{
	{
		Name: "log-never-trimmed", Breaks: rules(record.LogCompaction),
		Story: `Snapshot does nothing. Everything is correct, and the saved state grows without bound.`,
		edit:  swap(snapshotGo, "index <= n.log.snapshot.Index || index > n.lastApplied", "true"),
	},
	{
		Name: "stale-snapshot-installed", Breaks: rules(record.ApplyOrder),
		Story: `A snapshot is refused only if it is older than the last snapshot, and not if it is older than
			what has been applied. A late copy takes the service back in time.`,
		edit: both(
			swap(snapshotGo, "snapshot.Index <= n.commitIndex", "snapshot.Index < n.log.snapshot.Index"),
			swap(snapshotGo, "n.commitThrough(snapshot.Index)", "n.commitThrough(snapshot.Index)\nn.lastApplied = snapshot.Index - 1")),
	},
	{
		Name: "snapshot-drops-suffix", Breaks: rules(record.LeaderCompleteness, record.StateMachineSafety, record.ApplyOrder, record.Liveness),
		Story: `A snapshot always replaces the whole log. If the follower has acknowledged entries beyond it,
			they are gone, although the leader has counted them.`,
		edit: both(
			swap(snapshotGo, "snapshot.Index <= n.commitIndex", "snapshot.Index < n.log.snapshot.Index"),
			swap(snapshotGo, "!n.log.has(snapshot.Index, snapshot.Term)", "n.lastApplied <= snapshot.Index || n.commitIndex < n.log.lastIndex()")),
	},
	{
		Name: "snapshot-keeps-conflict", Breaks: rules(record.Liveness),
		Story: `A follower ignores a snapshot if its log is longer, without comparing terms. A deposed leader
			with many dead entries then never catches up.`,
		edit: swap(snapshotGo, "snapshot.Index <= n.commitIndex", "snapshot.Index <= n.log.lastIndex()"),
	},
	{
		Name: "snapshot-overtaken", Breaks: rules(record.ApplyOrder),
		Story: `The snapshot is sent to applyCh from a goroutine of its own. The entries after it can get
			there first, and the service sees a gap and then a step back.`,
		edit: swap(applyGo, "for _, msg := range rf.takeCommitted() {",
			"for _, msg := range rf.takeCommitted() {\nif msg.SnapshotValid { go func() { applyCh <- msg }(); continue }"),
	},
	{
		Name: "applies-under-lock", Breaks: rules(record.Deadlock),
		Story: `Entries are sent to applyCh with the lock held. That works until the reader calls Snapshot,
			which waits for the lock, while its holder waits for the reader.`,
		edit: swap(applyGo, "for _, msg := range rf.takeCommitted() {",
			"for _, msg := range rf.takeCommitted() {\nif msg.CommandValid { rf.mu.Lock(); applyCh <- msg; rf.mu.Unlock(); continue }"),
	},
	{
		Name: "save-erases-snapshot", Breaks: rules(record.Panic),
		Story: `An ordinary save passes nil for the snapshot, which erases it. The entries that it covered are
			gone too, so the server cannot start again; this one notices, and says so.`,
		edit: swap("raft/storage.go", "known := d.body.Len()", "known := d.body.Len()\nif kept > 0 { state.Snapshot.Data = nil }"),
	},
}
