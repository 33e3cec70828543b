package core

// HasQuorum reports whether this server leads, and a majority has answered it
// within an election timeout. With check-quorum a leader steps down when it
// has not, so that its clients look elsewhere (thesis §6.2).
//
// It is a hint that rests on clocks. Nothing that must be safe may rely on it.
func (n *Node) HasQuorum() bool {
	return n.role == Leader && n.isMajority(n.isInTouch)
}

func (n *Node) isInTouch(peer ID) bool { return n.now-n.followers[peer].heardAt < n.config.ElectionMax }
