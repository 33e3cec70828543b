package core

import "slices"

// advanceCommit commits the latest entry that a majority holds, if it may.
func (n *Node) advanceCommit() {
	onMajority := n.log.lastIndex()
	for _, voters := range n.members.electorates() {
		var held []Index
		for _, voter := range voters {
			held = append(held, n.heldBy(voter))
		}
		slices.Sort(held)
		onMajority = min(onMajority, held[(len(held)-1)/2])
	}
	if n.config.Rules.MayCommit(n.log.termAt(onMajority), n.currentTerm) {
		n.commitThrough(onMajority)
	}
}

// MayCommit allows only an entry of the leader's own term (§5.4.2). An older
// entry on a majority can still be overwritten (figure 8), so it commits only
// by way of a newer one.
func (SafeRules) MayCommit(entry, current Term) bool { return entry == current }

// heldBy returns how much of the leader's log a member is known to hold.
func (n *Node) heldBy(member ID) Index {
	if member == n.config.Me {
		return n.log.lastIndex()
	}
	return n.followers[member].matchIndex
}

// commitThrough never lowers the commit index: a late message, or a new
// leader, may know of less than this server does.
func (n *Node) commitThrough(index Index) {
	n.commitIndex = max(n.commitIndex, index)
}

// Committed is the next stretch of the log for the service: a snapshot to jump
// to, if there is one, and then entries.
type Committed struct {
	Snapshot *Snapshot
	First    Index // the index of Entries[0]
	Entries  []Entry
}

// HasCommitted reports whether TakeCommitted has anything to return.
func (n *Node) HasCommitted() bool { return n.lastApplied < n.commitIndex }

// TakeCommitted returns what has been committed since it was last called.
func (n *Node) TakeCommitted() Committed {
	var next Committed
	if snapshot := n.log.snapshot; n.lastApplied < snapshot.Index {
		next.Snapshot = &snapshot
		n.lastApplied = snapshot.Index
	}
	next.First = n.lastApplied + 1
	next.Entries = n.log.between(n.lastApplied, n.commitIndex)
	n.lastApplied = n.commitIndex
	return next
}

// CommitIndex returns the highest index known to be committed.
func (n *Node) CommitIndex() Index { return n.commitIndex }
