package raft

import "time"

type AppendEntriesArgs struct {
	Term, LeaderId            int
	PrevLogIndex, PrevLogTerm int
	Entries                   []LogEntry
	LeaderCommit              int
}

type InstallSnapshotArgs struct {
	Term, LeaderId                      int
	LastIncludedIndex, LastIncludedTerm int
	Data                                []byte
}

type AppendReply struct {
	Term          int
	Success       bool
	ConflictIndex int // where the leader should try next
}

func (rf *Raft) broadcast() {
	rf.heartbeatDue = time.Now().Add(100 * time.Millisecond)
	for peer := range rf.peers {
		if peer != rf.me {
			go rf.prepare(peer)()
		}
	}
}

// prepare makes a peer's next message, and returns what sends it.
func (rf *Raft) prepare(peer int) func() {
	term, prev := rf.currentTerm, rf.nextIndex[peer]-1
	if last := rf.snapshotIndex(); prev < last {
		args := &InstallSnapshotArgs{term, rf.me, last, rf.termAt(last), rf.snapshot}
		return func() { rf.send(peer, "Raft.InstallSnapshot", args, term, prev, last) }
	}
	args := &AppendEntriesArgs{term, rf.me, prev, rf.termAt(prev), rf.after(prev), rf.commitIndex}
	return func() { rf.send(peer, "Raft.AppendEntries", args, term, prev, prev+len(args.Entries)) }
}

func (rf *Raft) send(peer int, method string, args any, term, prev, last int) {
	var reply AppendReply
	if rf.peers[peer].Call(method, args, &reply) {
		rf.onAppendReply(peer, term, prev, last, &reply)
	}
}

// follow reports whether a leader of this term is to be obeyed.
func (rf *Raft) follow(term int, reply *AppendReply) bool {
	rf.noteTerm(term)
	reply.Term = rf.currentTerm
	if term < rf.currentTerm {
		return false
	}
	rf.state = follower
	rf.resetElectionTimer()
	return true
}

func (rf *Raft) AppendEntries(args *AppendEntriesArgs, reply *AppendReply) {
	rf.mu.Lock()
	defer rf.mu.Unlock()
	if !rf.follow(args.Term, reply) {
		return
	}
	prev := args.PrevLogIndex
	if prev > rf.snapshotIndex() && !rf.holds(prev, args.PrevLogTerm) {
		first := min(prev, rf.lastIndex()+1)
		for prev <= rf.lastIndex() && first > rf.commitIndex+1 && rf.termAt(first-1) == rf.termAt(prev) {
			first--
		}
		reply.ConflictIndex = first
		return
	}
	changed := false
	for i, entry := range args.Entries {
		if index := prev + 1 + i; index > rf.snapshotIndex() && !rf.holds(index, entry.Term) {
			rf.put(index, entry)
			changed = true
		}
	}
	if changed {
		rf.persist()
	}
	rf.commit(min(args.LeaderCommit, prev+len(args.Entries)))
	reply.Success = true
}

func (rf *Raft) InstallSnapshot(args *InstallSnapshotArgs, reply *AppendReply) {
	rf.mu.Lock()
	defer rf.mu.Unlock()
	reply.Success = rf.follow(args.Term, reply)
	if reply.Success && args.LastIncludedIndex > rf.commitIndex {
		rf.compact(args.LastIncludedIndex, args.LastIncludedTerm)
		rf.snapshot = args.Data
		rf.persist()
		rf.commit(args.LastIncludedIndex)
	}
}

// onAppendReply takes the answer to a message that was to bring a peer from prev up to last.
func (rf *Raft) onAppendReply(peer, term, prev, last int, reply *AppendReply) {
	rf.mu.Lock()
	defer rf.mu.Unlock()
	rf.noteTerm(reply.Term)
	if rf.state != leader || term != rf.currentTerm || reply.Term != term {
		return
	}
	if reply.Success {
		rf.matchIndex[peer] = max(rf.matchIndex[peer], last)
		rf.nextIndex[peer] = rf.matchIndex[peer] + 1
		rf.advanceCommit()
	} else if prev == rf.nextIndex[peer]-1 && prev > rf.matchIndex[peer] {
		rf.nextIndex[peer] = max(reply.ConflictIndex, rf.matchIndex[peer]+1)
		go rf.prepare(peer)()
	}
}

func (rf *Raft) advanceCommit() {
	for index := rf.lastIndex(); index > rf.commitIndex && rf.termAt(index) == rf.currentTerm; index-- {
		copies := 1
		for peer := range rf.peers {
			if peer != rf.me && rf.matchIndex[peer] >= index {
				copies++
			}
		}
		if copies > len(rf.peers)/2 {
			rf.commit(index)
		}
	}
}

func (rf *Raft) commit(index int) {
	if index > rf.commitIndex {
		rf.commitIndex = index
		rf.committed.Signal()
	}
}
