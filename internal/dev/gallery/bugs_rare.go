package gallery

import "github.com/raftlab/raftlab/lab/record"

// rareBugs each need several things to coincide. The search scenarios find them.
var rareBugs = []Exhibit{
	{
		Name: "last-entrys-term-checked", Breaks: losesEntries,
		Story: `The rule of figure 8 is applied to the leader's last entry, and not to the one that it commits. An
			old entry is committed by counting as soon as a new one stands behind it, though that has reached nobody.`,
		edit: swap(commitGo, "MayCommit(n.log.termAt(onMajority),", "MayCommit(n.log.lastTerm(),"),
	},
	{
		Name: "role-read-before-lock", Breaks: rules(record.DataRace), Race: true,
		Story: `Start turns a follower away before it takes the lock. The race shows only if a caller comes
			between a change of role and its own next use of that lock.`,
		edit: swap(raftGo, "rf.step(func() {\n\t\tat, ok :=", "if rf.node.Role() != core.Leader { return 0, 0, false }\nrf.step(func() {\n\t\tat, ok :="),
	},
	{
		Name: "saves-when-length-changes", Breaks: losesEntries,
		Story: `A follower saves its log only if it has grown or shrunk. An entry that overwrites another is
			acknowledged, and gone after a restart.`,
		edit: swap(replicationGo, "n.log.truncateAfter(prev)\n\t\tn.log.append(entries...)\n\t\tn.persist()",
			"before := n.log.lastIndex()\nn.log.truncateAfter(prev)\nn.log.append(entries...)\nif n.log.lastIndex() != before { n.persist() }"),
	},
	{
		Name: "vote-saved-with-term-only", Breaks: rules(record.ElectionSafety),
		Story: `A vote is saved only if the request has also raised the term. A voter that has heard of the term
			from a reply forgets its vote in a restart, and gives another.`,
		edit: both(
			swap(electionGo, "n.observeTerm(args.Term)\n\tfree :=", "isNews := args.Term > n.currentTerm\nn.observeTerm(args.Term)\nfree :="),
			swap(electionGo, "n.votedFor = args.CandidateID\n\tn.persist()", "n.votedFor = args.CandidateID\nif isNews { n.persist() }")),
	},
	{
		Name: "snapshot-saved-apart", Breaks: rules(record.ApplyOrder, record.SnapshotIntegrity, record.Linearizability),
		Story: `The trimmed log is saved first, and the snapshot in a second step. A crash between the two
			leaves an old snapshot with a log that begins after the new one.`,
		edit: both(
			swap(storageGo, "d.persister.Save(binary", "d.persister.Save(binary.BigEndian.AppendUint32(data, sum), d.persister.ReadSnapshot())\nd.persister.Save(binary"),
			swap(storageGo, "end.SnapshotSum != crc32.ChecksumIEEE(snapshot)", "false")),
	},
	{
		Name: "index-zero-is-log-start", Breaks: rules(record.StateMachineSafety),
		Story: `A previous index of 0 is taken to mean the start of what the log holds. Once there is a snapshot,
			a late copy of the first append puts its entry behind that.`,
		edit: swap(replicationGo, "if !n.log.has(args.PrevLogIndex, args.PrevLogTerm) {",
			"if args.PrevLogIndex == 0 { args.PrevLogIndex, args.PrevLogTerm = n.log.snapshot.Index, n.log.snapshot.Term }\n"+
				"if !n.log.has(args.PrevLogIndex, args.PrevLogTerm) {"),
	},
	{
		Name: "first-entry-unchecked", Breaks: losesEntries,
		Story: `The consistency check is skipped up to index 1, as if that were the empty entry before the log. A leader
			that was deposed with the very first command keeps it.`,
		edit: swap(replicationGo, "if !n.log.has(args.PrevLogIndex, args.PrevLogTerm) {",
			"if args.PrevLogIndex > n.log.lastIndex() || args.PrevLogIndex > 1 && !n.log.has(args.PrevLogIndex, args.PrevLogTerm) {"),
	},
	{
		Name: "empty-log-votes-for-anyone", Breaks: losesEntries,
		Story: `A voter with no entries takes every candidate to be up to date, although it may have a snapshot.`,
		edit:  swap(electionGo, "return n.config.Rules.IsUpToDate(", "return len(n.log.entries) == 0 || n.config.Rules.IsUpToDate("),
	},
	{
		Name: "snapshot-clears-vote", Breaks: rules(record.ElectionSafety),
		Story: `InstallSnapshot forgets the vote even within a term. A second candidate of that term then gets it too.`,
		edit:  swap(snapshotGo, "n.install(args.Snapshot)", "n.votedFor = Nobody\nn.install(args.Snapshot)"),
	},
	{
		Name: "snapshot-reply-counts-log", Breaks: losesEntries,
		Story: `The answer to a snapshot is taken to mean that the follower has the whole log, though nothing commits
			on that alone. With five servers, one true answer then makes a majority.`,
		edit: swap(snapshotGo, "n.acknowledge(n.heardFrom(call), args.Snapshot.Index)",
			"f := n.heardFrom(call)\nf.matchIndex, f.nextIndex = n.log.lastIndex(), args.Snapshot.Index+1"),
	},
	{
		Name: "old-prefix-acknowledged", Breaks: rules(record.LeaderCompleteness, record.StateMachineSafety, record.Liveness),
		Story: `An append that begins inside the follower's snapshot is taken for an old one, and acknowledged unread.
			Its last entries may be new, if the follower took its snapshot before the leader did, and heartbeats carry entries.`,
		edit: both(swap(replicationGo, "n.sendEntries(peer, prev, nil)", "n.sendEntries(peer, prev, n.log.between(prev, prev+maxBatch))"),
			swap(replicationGo, "n.mergeEntries(args.PrevLogIndex, args.Entries)\n",
				"if args.PrevLogIndex < n.log.snapshot.Index { return AppendEntriesReply{Term: n.currentTerm, Success: true} }\n"+
					"n.mergeEntries(args.PrevLogIndex, args.Entries)\n")),
	},
	{
		Name: "result-meets-timeout", Breaks: rules(record.Liveness, record.Deadlock),
		Story: `The apply loop sends each result on an unbuffered channel, with the lock held. A handler that has just
			timed out waits for that lock, and no longer receives.`,
		edit: unbufferedResults,
	},
	{
		Name: "session-ids-wrap", Breaks: rules(record.SessionContract, record.Linearizability, record.Liveness, record.Panic),
		Story: `Ids begin again after 50. A new client takes the place of one that is still at work.`,
		edit:  swap(sessionsGo, "state.LastID++", "state.LastID = state.LastID%50 + 1"),
	},
	{
		Name: "lease-without-promise", Breaks: rules(record.Linearizability),
		Story: `A leader serves reads for 200 ms after a majority has answered, which is less than the election
			timeout. But its followers have promised nothing, and vote for a server that has lost its one link to it.`,
		edit: both(sessionlessReads,
			swap("kvraft/server.go", "Options{MaxRaftState: maxraftstate}", "Options{MaxRaftState: maxraftstate, Raft: raft.Options{Lease: 200_000_000}}"),
			swap("raft/internal/core/lease.go", "return n.config.Lease > 0 && n.now < n.trustUntil", "return false"),
			swap(membersGo, " || n.config.Lease > 0)", ")")),
	},
	{
		Name: "duplicates-by-content", Breaks: rules(record.Linearizability, record.SessionContract),
		Story: `An Append that equals the session's last command is taken for a retry. Two of the same text count once.`,
		edit: swap(serialGo, "s.Highest = request.Seq\n",
			"s.Highest = request.Seq\nif request.Command.Op == kvapi.Append && request.Command == s.Last.Command { return answer(s.Last.Result) }\n"),
	},
	{
		Name: "second-cancel-drops-request", Breaks: rules(record.SessionContract, record.Liveness, record.Panic),
		Story: `A Do that is cancelled while it finishes the open request forgets that request. If it never
			arrived, the session has a gap, and every later command is refused.`,
		edit: swap("kvraft/clerk.go", "if _, err := ck.finish(ctx, inTheWay); err != nil {", "if _, err := ck.finish(ctx, inTheWay); err != nil {\nck.removeCall(inTheWay)"),
	},
}

// slips break a rule of the paper or waste the processor, and harm no client. They pass with a warning.
var slips = []Exhibit{
	{
		Name: "stale-snapshot-heeded", Warns: record.StaleRequest,
		Story: `InstallSnapshot is obeyed whatever its term. A snapshot holds only what is committed.`,
		edit:  swap(snapshotGo, "if n.recognizeLeader(args.Term) {", "if n.recognizeLeader(args.Term) || n.role != Leader {"),
	},
	{
		Name: "conflicting-suffix-kept", Warns: record.LogCompaction,
		Story: `Entries after an installed snapshot stay although they follow another history. The leader overwrites them.`,
		edit:  both(swap(snapshotGo, "n.log.truncateAfter(snapshot.Index)", ""), noAssertions),
	},
	{
		Name: "polls-under-lock", Warns: record.Polling,
		Story: `A goroutine asks for the server's state again and again, with no sleep.`,
		edit:  swap(raftGo, "go rf.applyCommitted(applyCh)", "go rf.applyCommitted(applyCh)\ngo func() { for !rf.isKilled() { rf.GetState() } }()"),
	},
}
