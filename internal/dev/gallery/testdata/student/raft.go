// Package raft is a correct Raft in the style in which students write it.
package raft

import (
	"bytes"
	"math/rand"
	"sync"
	"time"

	"github.com/raftlab/raftlab/labrpc"
	"github.com/raftlab/raftlab/labrpc/labgob"
	"github.com/raftlab/raftlab/raft/raftapi"
)

const (
	follower = iota
	candidate
	leader
)

type Raft struct {
	mu        sync.Mutex
	committed *sync.Cond
	dead      bool
	peers     []*labrpc.ClientEnd
	me        int
	persister *raftapi.Persister
	applyCh   chan raftapi.ApplyMsg

	currentTerm       int
	votedFor          int
	log               []LogEntry
	lastIncludedIndex int
	snapshot          []byte

	state       int
	votes       int
	commitIndex int
	lastApplied int
	nextIndex   []int
	matchIndex  []int

	electionDue, heartbeatDue time.Time
}

func Make(peers []*labrpc.ClientEnd, me int, persister *raftapi.Persister, applyCh chan raftapi.ApplyMsg) *Raft {
	rf := &Raft{peers: peers, me: me, persister: persister, applyCh: applyCh, state: follower, votedFor: -1}
	rf.log = []LogEntry{{}}
	rf.readPersist()
	rf.commitIndex, rf.lastApplied = rf.snapshotIndex(), rf.snapshotIndex()
	rf.resetElectionTimer()
	rf.run()
	return rf
}

func (rf *Raft) persistent() []any {
	return []any{&rf.currentTerm, &rf.votedFor, &rf.log, &rf.lastIncludedIndex}
}

func (rf *Raft) persist() {
	var state bytes.Buffer
	encoder := labgob.NewEncoder(&state)
	for _, field := range rf.persistent() {
		if err := encoder.Encode(field); err != nil {
			panic(err)
		}
	}
	rf.persister.Save(state.Bytes(), rf.snapshot)
}

func (rf *Raft) readPersist() {
	if rf.persister.RaftStateSize() == 0 {
		return
	}
	decoder := labgob.NewDecoder(bytes.NewReader(rf.persister.ReadRaftState()))
	for _, field := range rf.persistent() {
		if err := decoder.Decode(field); err != nil {
			panic(err)
		}
	}
	rf.snapshot = rf.persister.ReadSnapshot()
}

func (rf *Raft) PersistBytes() int { return rf.persister.RaftStateSize() }

func (rf *Raft) GetState() (int, bool) {
	rf.mu.Lock()
	defer rf.mu.Unlock()
	return rf.currentTerm, rf.state == leader
}

func (rf *Raft) Start(command any) (int, int, bool) {
	rf.mu.Lock()
	defer rf.mu.Unlock()
	if rf.state != leader {
		return -1, rf.currentTerm, false
	}
	index := rf.lastIndex() + 1
	rf.put(index, LogEntry{Term: rf.currentTerm, Command: command})
	rf.persist()
	rf.advanceCommit()
	rf.broadcast()
	return index, rf.currentTerm, true
}

func (rf *Raft) Snapshot(index int, snapshot []byte) {
	rf.mu.Lock()
	defer rf.mu.Unlock()
	if index > rf.snapshotIndex() {
		rf.compact(index, rf.termAt(index))
		rf.snapshot = snapshot
		rf.persist()
	}
}

func (rf *Raft) resetElectionTimer() {
	rf.electionDue = time.Now().Add(time.Duration(400+rand.Intn(400)) * time.Millisecond)
}

func (rf *Raft) tick() {
	rf.mu.Lock()
	defer rf.mu.Unlock()
	if rf.state == leader && time.Now().After(rf.heartbeatDue) {
		rf.broadcast()
	} else if rf.state != leader && time.Now().After(rf.electionDue) {
		rf.startElection()
	}
}

// nextToApply returns what the service is due, and the last index that this covers.
func (rf *Raft) nextToApply() (raftapi.ApplyMsg, int) {
	if index := rf.snapshotIndex(); rf.lastApplied < index {
		return raftapi.ApplyMsg{SnapshotValid: true, Snapshot: rf.snapshot, SnapshotTerm: rf.termAt(index), SnapshotIndex: index}, index
	}
	index := rf.lastApplied + 1
	return raftapi.ApplyMsg{CommandValid: true, Command: rf.commandAt(index), CommandIndex: index}, index
}
