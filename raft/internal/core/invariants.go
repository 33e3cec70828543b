package core

import "fmt"

// These are the invariants that one server can check by itself. One that fails
// means a bug here or a disk that lost a save, and then the safe thing is to
// stop: Raft tolerates a server that crashes, but not one that carries on wrong.

// summary is what the invariants need to remember of an earlier state.
type summary struct {
	term     Term
	votedFor ID
	role     Role

	snapshot, commit, last EntryID
}

func (n *Node) summarize() summary {
	at := func(index Index) EntryID { return EntryID{index, n.log.termAt(index)} }
	return summary{
		term: n.currentTerm, votedFor: n.votedFor, role: n.role,
		snapshot: at(n.log.snapshot.Index), commit: at(n.commitIndex), last: at(n.log.lastIndex()),
	}
}

// AssertInvariants panics if the latest input has broken an invariant. The
// driver calls it before it saves, so that the damage reaches no disk or peer.
func (n *Node) AssertInvariants() {
	before, now := n.asserted, n.summarize()
	n.assertElections(before)
	n.assertLog(before)
	if n.role == Leader {
		n.assertLeader(before)
	}
	n.assertPersistence(before, now)
	n.asserted = now
}

func (n *Node) assertElections(before summary) {
	n.assert(n.currentTerm >= before.term, "the term never falls (§5.1)")
	if n.currentTerm == before.term && before.votedFor != Nobody {
		n.assert(n.votedFor == before.votedFor, "a vote stands for its whole term (§5.2)")
	}
	if n.role == Candidate || n.role == Leader {
		n.assert(n.votedFor == n.config.Me, "a candidate or leader has voted for itself (§5.2)")
	}
}

func (n *Node) assertLog(before summary) {
	n.assert(n.commitIndex >= before.commit.Index, "the commit index never falls (figure 2)")
	n.assert(n.log.has(before.commit.Index, before.commit.Term), "a committed entry is never replaced (§5.4.3)")
	n.assert(n.commitIndex <= n.log.lastIndex(), "the commit index is within the log (§5.3)")
	n.assert(n.lastApplied <= n.commitIndex, "only committed entries are applied (§5.3)")
	n.assert(n.log.snapshot.Index <= n.commitIndex, "a snapshot covers only committed entries (§7)")
	n.assert(n.log.lastTerm() <= n.currentTerm, "no entry is from a term that the server has not seen (§5.1)")

	// Only the entries about to be saved are new, so this costs less than the save.
	if n.unsaved {
		for index := n.log.snapshot.Index + Index(n.log.saved); index < n.log.lastIndex(); index++ {
			n.assert(n.log.termAt(index) <= n.log.termAt(index+1), "terms never fall along the log (§5.3)")
		}
	}
}

func (n *Node) assertLeader(before summary) {
	if before.role == Leader && before.term == n.currentTerm {
		n.assert(n.log.has(before.last.Index, before.last.Term), "a leader only appends to its log (figure 3)")
	}
	if n.commitIndex > before.commit.Index {
		n.assert(n.log.termAt(n.commitIndex) == n.currentTerm, "a leader commits only by an entry of its own term (§5.4.2)")
	}
	n.assert(n.members.hasVoter(n.config.Me) || n.isChanging() || n.transfer != nil, "a leader steps down once its removal is committed (§6)")
	for _, peer := range n.peers {
		f := n.followers[peer]
		n.assert(f.matchIndex < f.nextIndex, "nextIndex is past matchIndex (§5.3)")
		n.assert(f.nextIndex <= n.log.lastIndex()+1, "nextIndex is at most one past the leader's log (§5.3)")
	}
}

func (n *Node) assertPersistence(before, now summary) {
	if now.term != before.term || now.votedFor != before.votedFor || now.snapshot != before.snapshot || now.last != before.last {
		n.assert(n.unsaved, "a change to the persistent state is saved (figure 2)")
	}
}

func (n *Node) assert(holds bool, invariant string) {
	if !holds {
		panic(fmt.Sprintf("raft: server %d, %s in term %d, broke the invariant that %s", n.config.Me, n.role, n.currentTerm, invariant))
	}
}
