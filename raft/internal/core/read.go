package core

// A leader may have been deposed without knowing it, so its own state proves
// nothing. ReadIndex gets the proof without a log entry: if a majority answers
// calls made after the read began, no later leader had committed anything by
// then, and the commit index covers every write that had finished.

// Read is a read that waits for that proof.
type Read struct {
	Term  Term
	after Serial // only answers to later calls count
}

// knowsCommitIndex reports whether this server leads and has committed an entry
// of its own term. Until then it holds every committed entry, but does not know
// which they are (§8).
func (n *Node) knowsCommitIndex() bool {
	return n.role == Leader && n.log.termAt(n.commitIndex) == n.currentTerm
}

// BeginRead starts the round of heartbeats for a read, if this server can serve one.
func (n *Node) BeginRead() (read Read, ok bool) {
	if !n.knowsCommitIndex() {
		return Read{}, false
	}
	read = Read{Term: n.currentTerm, after: n.lastSerial}
	n.Heartbeat()
	return read, true
}

// Leads reports whether this server is still the leader of term.
func (n *Node) Leads(term Term) bool { return n.role == Leader && n.currentTerm == term }

// Confirmed reports whether read may be served from the commit index.
func (n *Node) Confirmed(read Read) bool {
	return n.Leads(read.Term) && n.isMajority(func(peer ID) bool {
		return n.followers[peer].answered > read.after
	})
}
