package core

import (
	"cmp"
	"errors"
	"slices"
	"time"
)

// A leader that is about to go can spare the cluster an election timeout. It
// stops taking proposals, lets its successor catch up, and tells it to stand
// at once. What follows is an ordinary election, so it is as safe as any.

// ErrNotVoter refuses a transfer to a server that could not lead.
var ErrNotVoter = errors.New("raft: only another voter can take over")

// transfer is a leader's latest attempt to hand over.
type transfer struct {
	to    ID
	until time.Duration // then it gives up, and takes proposals again
}

// TransferLeadership begins to hand over to another voter.
func (n *Node) TransferLeadership(to ID) error {
	switch {
	case n.role != Leader:
		return ErrNotLeader
	case to == n.config.Me || !slices.Contains(n.members.Voters, to):
		return ErrNotVoter
	case n.isTransferring():
		return ErrBusy
	}
	n.transfer = &transfer{to: to, until: n.now + n.config.ElectionMax}
	n.continueTransfer(to)
	return nil
}

func (n *Node) isTransferring() bool { return n.transfer != nil && n.now < n.transfer.until }

// continueTransfer runs at each answer from peer, so a lost TimeoutNow is
// sent again.
func (n *Node) continueTransfer(peer ID) {
	if n.isTransferring() && n.transfer.to == peer && n.followers[peer].matchIndex == n.log.lastIndex() {
		n.send(peer, TimeoutNowArgs{Term: n.currentTerm})
	}
}

// resign steps down in favour of the voter that has most of the log.
func (n *Node) resign() {
	n.Heartbeat() // with the last commit index
	successor := slices.MaxFunc(n.members.Voters, func(a, b ID) int { return cmp.Compare(n.heldBy(a), n.heldBy(b)) })
	n.send(successor, TimeoutNowArgs{Term: n.currentTerm})
	n.becomeFollower()
}

// TimeoutNow starts an election. It skips pre-vote, which the others would
// refuse, as they have a leader.
func (n *Node) TimeoutNow(args TimeoutNowArgs) TimeoutNowReply {
	if n.recognizeLeader(args.Term) && n.mayStand() {
		n.invitedTo = n.currentTerm + 1
		n.becomeCandidate()
	}
	return TimeoutNowReply{Term: n.currentTerm}
}

// isInvited reports whether this server stands because its leader asked it to.
func (n *Node) isInvited() bool { return n.role == Candidate && n.invitedTo == n.currentTerm }
