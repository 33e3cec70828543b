package core

// A server that is cut off times out again and again. If each timeout raised
// its term, its return would depose a healthy leader. With pre-vote it first
// asks whether it could win, which changes no term and spends no vote.

func (n *Node) becomePreCandidate() {
	n.role = PreCandidate
	n.openBallot()
}

// PreVote says whether this server would vote for the sender, and changes
// nothing. A server that has a live leader sees no need for another.
func (n *Node) PreVote(args PreVoteArgs) RequestVoteReply {
	hasLeader := n.role == Leader || n.now < n.trustUntil
	granted := !hasLeader && args.Term > n.currentTerm && n.isUpToDate(args.LastLogIndex, args.LastLogTerm)
	return RequestVoteReply{Term: n.currentTerm, VoteGranted: granted}
}

// PreVoteReplied counts a pre-vote. A majority starts a real election.
func (n *Node) PreVoteReplied(call Call, args PreVoteArgs, reply RequestVoteReply) {
	n.observeTerm(reply.Term)
	if n.role != PreCandidate || args.Term != n.currentTerm+1 {
		return
	}
	n.votes[call.To] = reply.VoteGranted
	n.countVotes()
}
