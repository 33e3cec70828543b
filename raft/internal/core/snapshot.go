package core

// Snapshot stands for the log up to and including one entry (§7).
type Snapshot struct {
	Index Index
	Term  Term
	Data  []byte // the service's state after that entry; never modified

	Members Members // as of that entry; zero if they have never changed
}

// Compact discards the entries up to index, whose effect is in data. The
// service may be behind a snapshot that the leader has sent meanwhile, and
// then there is nothing to do.
func (n *Node) Compact(index Index, data []byte) {
	if index <= n.log.snapshot.Index || index > n.lastApplied {
		return
	}
	members, _ := n.membersAt(index)
	n.log.compact(Snapshot{Index: index, Term: n.log.termAt(index), Data: data, Members: members})
	n.persist()
}

// InstallSnapshot catches up a follower that needs entries which the leader
// has discarded (figure 13).
func (n *Node) InstallSnapshot(args InstallSnapshotArgs) InstallSnapshotReply {
	if n.recognizeLeader(args.Term) {
		n.install(args.Snapshot)
	}
	return InstallSnapshotReply{Term: n.currentTerm}
}

func (n *Node) install(snapshot Snapshot) {
	if snapshot.Index <= n.commitIndex {
		return // a late one: it would take the service backwards
	}
	// Entries that follow on from the snapshot stay, for the leader may have
	// counted them. Entries that follow some other history go.
	if !n.log.has(snapshot.Index, snapshot.Term) {
		n.log.truncateAfter(snapshot.Index)
	}
	n.log.compact(snapshot)
	n.persist()
	n.commitThrough(snapshot.Index)
	n.readMembers()
}

// InstallSnapshotReplied carries on with the entries after the snapshot.
func (n *Node) InstallSnapshotReplied(call Call, args InstallSnapshotArgs, reply InstallSnapshotReply) {
	n.observeTerm(reply.Term)
	if n.role != Leader || args.Term != n.currentTerm || n.followers[call.To] == nil {
		return // from an earlier reign, or a server since removed
	}
	n.acknowledge(n.heardFrom(call), args.Snapshot.Index)
	n.replicate(call.To)
}
