package core

import "time"

// maxBatch bounds the entries in one AppendEntries.
const maxBatch = 512

// follower is what a leader knows of one peer.
type follower struct {
	nextIndex  Index // a guess: the first entry that it lacks
	matchIndex Index // a fact: its log equals the leader's up to here

	// One batch or snapshot travels at a time. Entries proposed meanwhile go
	// together in the next, and a dead peer costs only heartbeats.
	inFlight Serial // the call that carries it, or 0

	answered   Serial        // the latest call that it has answered in this term
	heardAt    time.Duration // when it last answered
	leaseUntil time.Duration // until when it will help no other server to lead
}

func (n *Node) newFollower() *follower {
	return &follower{nextIndex: n.log.lastIndex() + 1, heardAt: n.now}
}

// Progress returns a leader's nextIndex and matchIndex for a peer, if it replicates to that.
func (n *Node) Progress(peer ID) (next, match Index, known bool) {
	if f := n.followers[peer]; f != nil {
		return f.nextIndex, f.matchIndex, true
	}
	return 0, 0, false
}

// Propose appends command to a leader's log and begins to replicate it.
func (n *Node) Propose(command any) (index Index, isLeader bool) {
	if n.role != Leader || n.isTransferring() {
		return 0, false
	}
	n.log.append(Entry{Term: n.currentTerm, Command: command})
	n.persist()
	for _, peer := range n.peers {
		n.replicate(peer)
	}
	n.advanceCommit() // in a cluster of one, nobody else has to answer
	return n.log.lastIndex(), true
}

// Heartbeat makes a leader send each peer an AppendEntries with no entries.
// It holds off elections and spreads the commit index, and its reply restarts
// replication if a batch was lost.
func (n *Node) Heartbeat() {
	if n.role != Leader {
		return
	}
	for _, peer := range n.peers {
		prev := max(n.followers[peer].nextIndex-1, n.log.snapshot.Index)
		n.sendEntries(peer, prev, nil)
	}
}

// replicate sends peer the next thing that it lacks.
func (n *Node) replicate(peer ID) {
	f := n.followers[peer]
	switch prev := f.nextIndex - 1; {
	case f.inFlight != 0 || prev >= n.log.lastIndex():
	case prev < n.log.snapshot.Index:
		f.inFlight = n.send(peer, InstallSnapshotArgs{Term: n.currentTerm, Snapshot: n.log.snapshot})
	default:
		f.inFlight = n.sendEntries(peer, prev, n.log.between(prev, prev+maxBatch))
	}
}

func (n *Node) sendEntries(peer ID, prev Index, entries []Entry) Serial {
	return n.send(peer, AppendEntriesArgs{
		Term:         n.currentTerm,
		PrevLogIndex: prev,
		PrevLogTerm:  n.log.termAt(prev),
		Entries:      entries,
		LeaderCommit: n.commitIndex,
	})
}

// AppendEntries is the follower's side of replication (figure 2). It takes
// entries only if it has the one before them. By induction, two logs that
// share an entry then share everything before it: Log Matching (§5.3).
func (n *Node) AppendEntries(args AppendEntriesArgs) AppendEntriesReply {
	if !n.recognizeLeader(args.Term) {
		return AppendEntriesReply{Term: n.currentTerm}
	}
	if !n.log.has(args.PrevLogIndex, args.PrevLogTerm) {
		return n.describeConflict(args.PrevLogIndex)
	}
	n.mergeEntries(args.PrevLogIndex, args.Entries)

	// Beyond the last new entry, this log may still differ from the leader's.
	lastNew := args.PrevLogIndex + Index(len(args.Entries))
	n.commitThrough(min(args.LeaderCommit, lastNew))
	return AppendEntriesReply{Term: n.currentTerm, Success: true}
}

// mergeEntries deletes only from a real conflict onwards. A late request may
// be shorter than one already acknowledged, and must not undo it.
func (n *Node) mergeEntries(prev Index, entries []Entry) {
	for len(entries) > 0 && n.log.has(prev+1, entries[0].Term) {
		prev, entries = prev+1, entries[1:]
	}
	if len(entries) > 0 {
		n.log.truncateAfter(prev)
		n.log.append(entries...)
		n.persist()
		n.reviewMembers(prev)
	}
}

// describeConflict lets the leader back up a term at a time, where figure 2
// alone would take one round trip for each entry (end of §5.3).
func (n *Node) describeConflict(index Index) AppendEntriesReply {
	if index > n.log.lastIndex() {
		return AppendEntriesReply{Term: n.currentTerm, ConflictIndex: n.log.lastIndex() + 1}
	}
	term := n.log.termAt(index)
	return AppendEntriesReply{Term: n.currentTerm, ConflictTerm: term, ConflictIndex: n.log.startOfTerm(term)}
}

// AppendEntriesReplied is the leader's side again.
func (n *Node) AppendEntriesReplied(call Call, args AppendEntriesArgs, reply AppendEntriesReply) {
	n.observeTerm(reply.Term)
	if n.role != Leader || args.Term != n.currentTerm || n.followers[call.To] == nil {
		return // it speaks of a log that may have been overwritten since, or its sender is removed
	}
	f := n.heardFrom(call)
	switch {
	case reply.Success:
		// It has what that request carried, whatever the log has gained since.
		n.acknowledge(f, args.PrevLogIndex+Index(len(args.Entries)))
	case args.PrevLogIndex <= f.matchIndex:
		return // a late refusal of what it has accepted since
	default:
		f.nextIndex = max(f.matchIndex+1, min(f.nextIndex, args.PrevLogIndex, n.retryFrom(reply)))
	}
	n.replicate(call.To)
	n.continueTransfer(call.To)
	n.continueChange()
}

// heardFrom notes that a call of this term was answered.
func (n *Node) heardFrom(call Call) *follower {
	f := n.followers[call.To]
	f.heardAt = n.now
	f.leaseUntil = max(f.leaseUntil, call.SentAt+n.config.Lease)
	f.answered = max(f.answered, call.Serial)
	if call.Serial >= f.inFlight {
		f.inFlight = 0 // it arrived, or a later call overtook it and it may be lost
	}
	return f
}

// acknowledge records that f matches up to index. Replies come in any order,
// so neither of its indexes falls here.
func (n *Node) acknowledge(f *follower, index Index) {
	f.matchIndex = max(f.matchIndex, index)
	f.nextIndex = max(f.nextIndex, index+1)
	n.advanceCommit()
}

// retryFrom skips the follower's conflicting term, apart from the entries of
// that term which the leader has too.
func (n *Node) retryFrom(reply AppendEntriesReply) Index {
	afterTerm := n.log.startOfTerm(reply.ConflictTerm + 1)
	if reply.ConflictTerm != 0 && n.log.termAt(afterTerm-1) == reply.ConflictTerm {
		return afterTerm
	}
	return reply.ConflictIndex
}
