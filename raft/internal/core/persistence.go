package core

// Stable is what a server must not forget (figure 2). Without its term or its
// vote it could vote twice in one term. Without its log it could lose an entry
// that a leader has counted towards a majority.
type Stable struct {
	Term     Term
	VotedFor ID
	Snapshot Snapshot
	Entries  []Entry // those after the snapshot
}

// persist asks the driver to save before it lets anything out.
func (n *Node) persist() { n.unsaved = true }

// Stable returns the persistent state. It is valid until the next input.
func (n *Node) Stable() Stable {
	return Stable{Term: n.currentTerm, VotedFor: n.votedFor, Snapshot: n.log.snapshot, Entries: n.log.entries}
}

// TakeUnsaved returns the persistent state if it has changed since the last
// call, with the number of its leading entries that have not.
func (n *Node) TakeUnsaved() (state Stable, kept int, changed bool) {
	if !n.unsaved {
		return Stable{}, 0, false
	}
	kept = n.log.saved
	n.unsaved, n.log.saved = false, len(n.log.entries)
	return n.Stable(), kept, true
}

// restore takes the service to have started from the same snapshot. Whether
// the later entries are committed, a leader will have to say again.
func (n *Node) restore(stable Stable) {
	n.currentTerm = stable.Term
	n.votedFor = stable.VotedFor
	n.log = log{snapshot: stable.Snapshot, entries: stable.Entries}
	n.commitIndex = stable.Snapshot.Index
	n.lastApplied = stable.Snapshot.Index
	n.readMembers()
}
