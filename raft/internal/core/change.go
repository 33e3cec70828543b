package core

import (
	"errors"
	"maps"
	"slices"
)

// Servers learn of a new configuration at different times. That is safe as
// long as any majority of the old one shares a server with any majority of the
// new one, and no third is in use meanwhile.

// The reasons for which a leader refuses a change, or a transfer.
var (
	ErrNotLeader   = errors.New("raft: not the leader")
	ErrBusy        = errors.New("raft: an earlier change or transfer is not finished")
	ErrNewLeader   = errors.New("raft: the leader has yet to commit an entry of its own term")
	ErrNotCaughtUp = errors.New("raft: a new voter must first be a learner, and catch up")
)

// ProposeMembers begins a change to these voters and learners, which must not
// overlap, and returns the index of its first entry.
func (n *Node) ProposeMembers(voters, learners []ID) (Index, error) {
	if err := n.readyForChange(); err != nil {
		if errors.Is(err, ErrNewLeader) && n.log.lastTerm() != n.currentTerm {
			n.Propose(nil) // or an idle cluster would never be ready
		}
		return 0, err
	}
	next := Members{Voters: setOf(voters), Learners: setOf(learners)}
	added, removed := without(next.Voters, n.members.Voters), without(n.members.Voters, next.Voters)
	if slices.ContainsFunc(added, n.isBehind) {
		return 0, ErrNotCaughtUp
	}
	if n.config.Rules.NeedsJoint(len(added) + len(removed)) {
		next.Outgoing = n.members.Voters
	}
	return n.appendMembers(next), nil
}

// NeedsJoint lets one voter come or go directly, since the majorities then
// overlap (thesis §4.1). A larger change goes by way of a joint configuration,
// which needs a majority of both (§6).
func (SafeRules) NeedsJoint(changed int) bool { return changed > 1 }

func (n *Node) readyForChange() error {
	switch {
	case n.role != Leader:
		return ErrNotLeader
	case n.isChanging() || n.isTransferring():
		return ErrBusy
	case !n.config.Rules.MayChangeMembers(n.log.termAt(n.commitIndex), n.currentTerm):
		return ErrNewLeader
	}
	return nil
}

// MayChangeMembers makes a new leader commit an entry first. An earlier leader
// may have begun a change that this one has never seen. Each would be one step
// from the same configuration, but two steps from the other. The commit keeps
// whoever holds that other change from being elected (Ongaro, raft-dev, 2015).
func (SafeRules) MayChangeMembers(committed, current Term) bool { return committed == current }

func (n *Node) isChanging() bool { return n.membersIndex > n.commitIndex || n.members.isJoint() }

// isBehind reports whether commits might have to wait for peer if it voted.
// It has caught up if it is in touch, knows that it is a learner, and is within
// one message of the end of the log.
func (n *Node) isBehind(peer ID) bool {
	f, isPeer := n.followers[peer]
	return !isPeer || !n.isInTouch(peer) || f.matchIndex < max(n.membersIndex, n.log.lastIndex()-maxBatch)
}

func (n *Node) appendMembers(members Members) Index {
	n.useMembers(members, n.log.lastIndex()+1)
	maps.DeleteFunc(n.followers, func(id ID, _ *follower) bool { return !slices.Contains(n.peers, id) })
	for _, peer := range n.peers {
		if n.followers[peer] == nil {
			n.followers[peer] = n.newFollower()
		}
	}
	index, _ := n.Propose(members)
	return index
}

// continueChange takes the step that follows a committed configuration. A
// leader that is removed has led until now without counting itself, so that
// the others have the entry and can elect one of their own (§6).
func (n *Node) continueChange() {
	switch {
	case n.membersIndex > n.commitIndex || n.isTransferring():
	case n.members.isJoint():
		n.appendMembers(Members{Voters: n.members.Voters, Learners: n.members.Learners})
	case !n.members.hasVoter(n.config.Me):
		n.resign()
	}
}
