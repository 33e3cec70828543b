package core

// Campaign does what the election timer does when it runs out (§5.2).
func (n *Node) Campaign() {
	switch {
	case n.role == Leader:
	case !n.mayStand() || n.isBoundByLease():
		n.resetElectionTimer()
	case n.config.PreVote:
		n.becomePreCandidate()
	default:
		n.becomeCandidate()
	}
}

func (n *Node) becomeCandidate() {
	n.role = Candidate
	n.currentTerm++
	n.votedFor = n.config.Me
	n.persist()
	n.openBallot()
}

func (n *Node) openBallot() {
	n.votes = map[ID]bool{}
	n.resetElectionTimer()
	n.requestVotes()
	n.countVotes() // in a cluster of one, its own vote is enough
}

// requestVotes asks each peer that has not answered yet.
func (n *Node) requestVotes() {
	n.heartbeatDue = n.now + n.config.Heartbeat
	args := RequestVoteArgs{
		Term:         n.currentTerm,
		CandidateID:  n.config.Me,
		LastLogIndex: n.log.lastIndex(),
		LastLogTerm:  n.log.lastTerm(),
		Transfer:     n.isInvited(),
	}
	var request Args = args
	if n.role == PreCandidate {
		args.Term++
		request = PreVoteArgs(args)
	}
	for _, peer := range n.peers {
		if _, answered := n.votes[peer]; !answered {
			n.send(peer, request)
		}
	}
}

// RequestVote grants one vote a term, to the first candidate that asks and
// whose log is good enough (§5.2). That candidate may ask again.
func (n *Node) RequestVote(args RequestVoteArgs) RequestVoteReply {
	if n.isDisruptive(args) {
		return RequestVoteReply{Term: n.currentTerm}
	}
	n.observeTerm(args.Term)
	free := n.votedFor == Nobody || n.votedFor == args.CandidateID
	if args.Term < n.currentTerm || !free || !n.isUpToDate(args.LastLogIndex, args.LastLogTerm) {
		// The timer runs on, or a candidate that cannot win would keep those
		// that can from ever trying.
		return RequestVoteReply{Term: n.currentTerm}
	}
	n.votedFor = args.CandidateID
	n.persist()
	n.resetElectionTimer()
	return RequestVoteReply{Term: n.currentTerm, VoteGranted: true}
}

func (n *Node) isUpToDate(lastIndex Index, lastTerm Term) bool {
	return n.config.Rules.IsUpToDate(EntryID{lastIndex, lastTerm}, EntryID{n.log.lastIndex(), n.log.lastTerm()})
}

// IsUpToDate is the election restriction (§5.4.1). A committed entry is on a
// majority, so whoever passes this test with a majority has it too.
func (SafeRules) IsUpToDate(candidate, voter EntryID) bool {
	if candidate.Term != voter.Term {
		return candidate.Term > voter.Term
	}
	return candidate.Index >= voter.Index
}

// RequestVoteReplied counts a vote.
func (n *Node) RequestVoteReplied(call Call, args RequestVoteArgs, reply RequestVoteReply) {
	n.observeTerm(reply.Term)
	if n.role != Candidate || args.Term != n.currentTerm {
		return // that election is over
	}
	n.votes[call.To] = reply.VoteGranted
	n.countVotes()
}

func (n *Node) countVotes() {
	switch won := n.isMajority(func(peer ID) bool { return n.votes[peer] }); {
	case won && n.role == PreCandidate:
		n.becomeCandidate()
	case won:
		n.becomeLeader()
	}
}

func (n *Node) becomeLeader() {
	n.role = Leader
	n.votes = nil

	// What an earlier reign knew of the followers' logs no longer holds.
	n.followers = map[ID]*follower{}
	for _, peer := range n.peers {
		n.followers[peer] = n.newFollower()
	}

	n.heartbeatDue = n.now + n.config.Heartbeat
	n.Heartbeat()
	if n.config.NoOpOnElection || n.isChanging() {
		n.Propose(nil) // its commit brings every earlier entry with it (§8)
	}
}

// recognizeLeader handles the term of a request that only a leader sends, and
// reports whether its sender leads the current term.
func (n *Node) recognizeLeader(term Term) bool {
	n.observeTerm(term)
	if term < n.currentTerm {
		return false
	}
	n.becomeFollower() // a candidate has lost; its vote in this term stays spent
	n.resetElectionTimer()
	n.trustUntil = n.now + n.config.ElectionMin
	return true
}
