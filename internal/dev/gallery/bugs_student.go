package gallery

import "github.com/raftlab/raftlab/lab/record"

// checksQuorum has a leader step down when no majority has answered it for 300 ms, which is correct.
var checksQuorum = both(
	swap(raftGo, "electionDue, heartbeatDue time.Time", "electionDue, heartbeatDue time.Time\nheard map[int]time.Time"),
	swap(studentElection, "rf.nextIndex[peer], rf.matchIndex[peer] = rf.lastIndex()+1, 0", "rf.nextIndex[peer], rf.matchIndex[peer] = rf.lastIndex()+1, 0\nrf.hear(peer)"),
	swap(studentReplication, "if reply.Success {\n\t\trf.matchIndex", "rf.hear(peer)\nif reply.Success {\nrf.matchIndex"),
	swap(raftGo, "if rf.state == leader && time.Now()", "rf.checkQuorum()\nif rf.state == leader && time.Now()"),
	add("raft/quorum.go", `package raft

import "time"

func (rf *Raft) hear(peer int) {
	if rf.heard == nil {
		rf.heard = map[int]time.Time{}
	}
	rf.heard[peer] = time.Now()
}

func (rf *Raft) checkQuorum() {
	active := 1
	for peer, at := range rf.heard {
		if peer != rf.me && time.Since(at) < 300*time.Millisecond {
			active++
		}
	}
	if rf.state == leader && active <= len(rf.peers)/2 {
		rf.state = follower
		rf.resetElectionTimer()
	}
}
`))

// studentBugs are in the Raft that has a mutex. No scenario and no script of the corpus is aimed at any of them.
func studentBugs() []Exhibit {
	list := []Exhibit{
		{
			Name: "vote-after-the-save", Breaks: rules(record.ElectionSafety),
			Story: `A voter saves as its term rises, and records its vote after that. The winner's first heartbeat saves
				the vote, so it is lost only in a restart between two candidates of one term.`,
			edit: both(
				swap(studentElection, "rf.votedFor = args.CandidateId\n\t\trf.persist()", "rf.votedFor = args.CandidateId"),
				swap(studentReplication, "if changed {\n\t\trf.persist()\n\t}", "_ = changed\nrf.persist()")),
		},
		{
			Name: "snapshot-acknowledged-unsaved", Breaks: append(rules(record.Liveness), losesEntries...),
			Story: `A follower acknowledges a snapshot that it has not saved. After a restart it lacks what its leader
				knows it to have, and the leader never goes back so far.`,
			edit: swap(studentReplication, "rf.snapshot = args.Data\n\t\trf.persist()", "rf.snapshot = args.Data"),
		},
		{
			Name: "snapshot-unlocks-to-copy", Breaks: rules(record.Panic, record.SnapshotIntegrity, record.ApplyOrder),
			Story: `Snapshot gives up the lock while it copies its data, and does not look again. A newer snapshot
				may have been installed meanwhile.`,
			edit: swap(raftGo, "rf.compact(index, rf.termAt(index))",
				"term := rf.termAt(index)\nrf.mu.Unlock()\nsnapshot = bytes.Clone(snapshot)\nrf.mu.Lock()\nrf.compact(index, term)"),
		},
		{
			Name: "stepping-down-clears-vote", Breaks: rules(record.ElectionSafety),
			Story: `A leader that steps down for want of a quorum clears its vote. A rival of the same term, whose request comes late, gets it.`,
			edit:  both(checksQuorum, swap("raft/quorum.go", "rf.state = follower", "rf.state, rf.votedFor = follower, -1\nrf.persist()")),
		},
		{
			Name: "deposed-leader-sends-once-more", NeedsHunt: true, Breaks: append(rules(record.Panic, record.Liveness), losesEntries...),
			Story: `A goroutine takes the lock again to build its request, and does not check that it still leads.
				It sends its old log in the name of the new term.`,
			edit: swap(studentReplication, "\t\t\tgo rf.prepare(peer)()", "go func() {\nrf.mu.Lock()\nsend := rf.prepare(peer)\nrf.mu.Unlock()\nsend()\n}()"),
		},
		{
			Name: "snapshot-read-after-unlock", NeedsHunt: true, Breaks: rules(record.SnapshotIntegrity, record.Linearizability, record.ApplyOrder),
			Story: `A leader reads its snapshot from the disk after it has unlocked. A newer one then goes out under the older one's index.`,
			edit: both(
				swap(studentReplication, "\t\t\tgo rf.prepare(peer)()",
					"go func() {\nrf.mu.Lock()\nsend := func() {}\nif rf.state == leader { send = rf.prepare(peer) }\nrf.mu.Unlock()\nsend()\n}()"),
				swap(studentReplication, `return func() { rf.send(peer, "Raft.InstallSnapshot"`,
					`return func() { args.Data = rf.persister.ReadSnapshot(); rf.send(peer, "Raft.InstallSnapshot"`)),
		},
	}
	for i := range list {
		list[i].isStudents = true
	}
	return list
}
