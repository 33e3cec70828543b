package core

// With leases, a server that has heard from a leader neither votes nor stands
// for the shortest election timeout. So once a majority has answered a call,
// no other leader can arise for that long after it was sent, and reads need no
// round of heartbeats.
//
// This is the one place where safety rests on clocks. The leader measures the
// lease and the followers measure the timeout, so it holds only while no clock
// runs more than ElectionMin/Lease times as fast as the leader's.

// HoldsLease reports whether a read may be served from the commit index now.
//
// An attempt at a transfer ends leases for the rest of the term, even if it is
// given up: its TimeoutNow may yet arrive, and the voters make way for that.
func (n *Node) HoldsLease() bool {
	return n.config.Lease > 0 && n.knowsCommitIndex() && n.transfer == nil && n.isMajority(func(peer ID) bool {
		return n.now < n.followers[peer].leaseUntil
	})
}

// isBoundByLease reports whether a leader may be counting on this server.
func (n *Node) isBoundByLease() bool { return n.config.Lease > 0 && n.now < n.trustUntil }

// assumeLease is for a restart, which forgets when a leader was last heard from.
func (n *Node) assumeLease() {
	if n.config.Lease > 0 && n.currentTerm > 0 {
		n.trustUntil = n.now + n.config.ElectionMin
	}
}
