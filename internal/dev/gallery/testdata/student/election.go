package raft

type RequestVoteArgs struct{ Term, CandidateId, LastLogIndex, LastLogTerm int }

type RequestVoteReply struct {
	Term        int
	VoteGranted bool
}

func (rf *Raft) noteTerm(term int) {
	if term <= rf.currentTerm {
		return
	}
	if rf.state == leader {
		rf.resetElectionTimer()
	}
	rf.currentTerm, rf.votedFor, rf.state = term, -1, follower
	rf.persist()
}

func (rf *Raft) startElection() {
	rf.currentTerm++
	rf.state, rf.votedFor, rf.votes = candidate, rf.me, 0
	rf.persist()
	rf.resetElectionTimer()
	args := &RequestVoteArgs{rf.currentTerm, rf.me, rf.lastIndex(), rf.termAt(rf.lastIndex())}
	for peer := range rf.peers {
		if peer != rf.me {
			go rf.sendRequestVote(peer, args)
		}
	}
	rf.countVote()
}

func (rf *Raft) sendRequestVote(peer int, args *RequestVoteArgs) {
	var reply RequestVoteReply
	if rf.peers[peer].Call("Raft.RequestVote", args, &reply) {
		rf.onVoteReply(args, &reply)
	}
}

func (rf *Raft) RequestVote(args *RequestVoteArgs, reply *RequestVoteReply) {
	rf.mu.Lock()
	defer rf.mu.Unlock()
	rf.noteTerm(args.Term)
	reply.Term = rf.currentTerm
	lastTerm := rf.termAt(rf.lastIndex())
	upToDate := args.LastLogTerm > lastTerm || args.LastLogTerm == lastTerm && args.LastLogIndex >= rf.lastIndex()
	if args.Term == rf.currentTerm && upToDate && (rf.votedFor == -1 || rf.votedFor == args.CandidateId) {
		rf.votedFor = args.CandidateId
		rf.persist()
		rf.resetElectionTimer()
		reply.VoteGranted = true
	}
}

func (rf *Raft) onVoteReply(args *RequestVoteArgs, reply *RequestVoteReply) {
	rf.mu.Lock()
	defer rf.mu.Unlock()
	rf.noteTerm(reply.Term)
	if rf.state == candidate && args.Term == rf.currentTerm && reply.VoteGranted {
		rf.countVote()
	}
}

func (rf *Raft) countVote() {
	if rf.votes++; rf.votes <= len(rf.peers)/2 {
		return
	}
	rf.state = leader
	rf.nextIndex, rf.matchIndex = make([]int, len(rf.peers)), make([]int, len(rf.peers))
	for peer := range rf.peers {
		rf.nextIndex[peer], rf.matchIndex[peer] = rf.lastIndex()+1, 0
	}
	rf.broadcast()
}
