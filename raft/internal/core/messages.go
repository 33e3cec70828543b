package core

import "time"

// RequestVoteArgs asks for a vote (figure 2).
type RequestVoteArgs struct {
	Term         Term
	CandidateID  ID
	LastLogIndex Index
	LastLogTerm  Term
	Transfer     bool // the leader has asked it to stand (thesis §3.10)
}

// PreVoteArgs asks whether a vote would be granted in Term, which the sender
// has not yet begun. It is answered with a RequestVoteReply.
type PreVoteArgs RequestVoteArgs

// RequestVoteReply grants or refuses a vote.
type RequestVoteReply struct {
	Term        Term
	VoteGranted bool
}

// AppendEntriesArgs carries entries, or none as a heartbeat (figure 2).
type AppendEntriesArgs struct {
	Term         Term
	PrevLogIndex Index
	PrevLogTerm  Term
	Entries      []Entry
	LeaderCommit Index
}

// AppendEntriesReply says whether the follower's log matched at PrevLogIndex.
type AppendEntriesReply struct {
	Term    Term
	Success bool

	// After a mismatch: the term that the follower has there, and the first
	// index of that term. If its log is too short, 0 and the index past its end.
	ConflictTerm  Term
	ConflictIndex Index
}

// InstallSnapshotArgs carries a whole snapshot (figure 13).
type InstallSnapshotArgs struct {
	Term     Term
	Snapshot Snapshot
}

// InstallSnapshotReply acknowledges a snapshot, unless Term is a later one.
type InstallSnapshotReply struct {
	Term Term
}

// TimeoutNowArgs asks a follower to stand at once (thesis §3.10).
type TimeoutNowArgs struct {
	Term Term
}

// TimeoutNowReply is of no use to the leader, which hears of the election itself.
type TimeoutNowReply struct {
	Term Term
}

// Args is one of the five requests above.
type Args interface{ isArgs() }

func (RequestVoteArgs) isArgs()     {}
func (PreVoteArgs) isArgs()         {}
func (AppendEntriesArgs) isArgs()   {}
func (InstallSnapshotArgs) isArgs() {}
func (TimeoutNowArgs) isArgs()      {}

// Serial numbers a node's calls in the order that it made them, from 1.
type Serial uint64

// Call is a request for the driver to send. A reply means nothing by itself,
// since it may be arbitrarily late, so the driver hands it in with its Call.
type Call struct {
	To     ID
	Serial Serial
	SentAt time.Duration
	Args   Args
}

// TakeCalls returns the requests to send, each only once.
func (n *Node) TakeCalls() []Call {
	calls := n.calls
	n.calls = nil
	return calls
}

func (n *Node) send(to ID, args Args) Serial {
	n.lastSerial++
	n.calls = append(n.calls, Call{To: to, Serial: n.lastSerial, SentAt: n.now, Args: args})
	return n.lastSerial
}
