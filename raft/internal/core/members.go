package core

import "slices"

// Members is a configuration: who is in the cluster (§6). It travels as the
// command of a log entry. A server uses the latest one in its log, committed
// or not, so it goes back to the one before if that entry is overwritten.
type Members struct {
	Voters   []ID
	Outgoing []ID // in a joint configuration, the voters of the one before
	Learners []ID // they get the log, and count towards nothing (thesis §4.2.1)
}

func (m Members) isJoint() bool { return len(m.Outgoing) > 0 }

func (m Members) hasVoter(id ID) bool {
	return slices.Contains(m.Voters, id) || slices.Contains(m.Outgoing, id)
}

// electorates returns the sets of which every decision needs a majority.
func (m Members) electorates() [][]ID {
	if m.isJoint() {
		return [][]ID{m.Voters, m.Outgoing}
	}
	return [][]ID{m.Voters}
}

// Members returns the configuration that this server uses, and the index from
// which its log has it.
func (n *Node) Members() (Members, Index) { return n.members, n.membersIndex }

// membersAt returns the configuration in force at index, and since when.
func (n *Node) membersAt(index Index) (Members, Index) {
	for i, entry := range slices.Backward(n.log.entries[:n.log.countThrough(index)]) {
		if members, isChange := entry.Command.(Members); isChange {
			return members, n.log.snapshot.Index + Index(i) + 1
		}
	}
	return n.log.snapshot.Members, n.log.snapshot.Index
}

// readMembers takes the configuration from the log.
func (n *Node) readMembers() { n.useMembers(n.membersAt(n.log.lastIndex())) }

// reviewMembers is for a log that has new entries after index. It spares most
// appends a search of the whole log.
func (n *Node) reviewMembers(index Index) {
	isChange := func(entry Entry) bool { _, is := entry.Command.(Members); return is }
	if n.membersIndex > index || slices.ContainsFunc(n.log.entries[n.log.countThrough(index):], isChange) {
		n.readMembers()
	}
}

func (n *Node) useMembers(members Members, index Index) {
	n.members, n.membersIndex = n.orFounders(members), index
	all := setOf(slices.Concat(n.members.Voters, n.members.Outgoing, n.members.Learners))
	n.peers = without(all, []ID{n.config.Me})
}

// orFounders gives a log that has never held a configuration the first one.
func (n *Node) orFounders(members Members) Members {
	if len(members.Voters) == 0 {
		for id := range ID(n.config.Founders) {
			members.Voters = append(members.Voters, id)
		}
	}
	return members
}

// mayStand reports whether this server may be a candidate. One that is being
// removed still may, without counting its own vote: until that change commits,
// its log may be the only one that can win (thesis §4.2.2).
func (n *Node) mayStand() bool {
	if n.members.hasVoter(n.config.Me) {
		return true
	}
	before, _ := n.membersAt(n.membersIndex - 1)
	return n.membersIndex > n.commitIndex && n.orFounders(before).hasVoter(n.config.Me)
}

// isDisruptive reports whether a vote request is to be ignored, term and all.
// A removed server gets no heartbeats, so it stands again and again, and each
// time would depose a working leader (thesis §4.2.3). With no such leader it is
// heard like any other, for it may be a new voter that this log does not show yet.
func (n *Node) isDisruptive(args RequestVoteArgs) bool {
	hasLeader := n.now < n.trustUntil || n.HasQuorum()
	return hasLeader && !args.Transfer && (!n.members.hasVoter(args.CandidateID) || n.config.Lease > 0)
}

func setOf(ids []ID) []ID { return slices.Compact(slices.Sorted(slices.Values(ids))) }

func without(ids, others []ID) []ID {
	return slices.DeleteFunc(slices.Clone(ids), func(id ID) bool { return slices.Contains(others, id) })
}
