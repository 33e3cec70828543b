package raft

import (
	"sync"
	"time"

	"github.com/raftlab/raftlab/raft/raftapi"
)

func (rf *Raft) run() {
	rf.events, rf.done = make(chan func()), make(chan struct{})
	rf.stop = sync.OnceFunc(func() { close(rf.done) })
	go rf.loop()
}

// loop is the only goroutine that touches the state.
func (rf *Raft) loop() {
	ticks := time.Tick(20 * time.Millisecond)
	for {
		var applyCh chan raftapi.ApplyMsg // nil while there is nothing to apply
		var msg raftapi.ApplyMsg
		var index int
		if rf.lastApplied < rf.commitIndex {
			applyCh = rf.applyCh
			msg, index = rf.nextToApply()
		}
		select {
		case event := <-rf.events:
			event()
		case <-ticks:
			rf.tick()
		case applyCh <- msg:
			rf.lastApplied = index
		case <-rf.done:
			return
		}
	}
}

// do has the loop handle an event, and waits until it has.
func (rf *Raft) do(event func()) {
	handled := make(chan struct{})
	select {
	case rf.events <- func() { event(); close(handled) }:
		<-handled
	case <-rf.done:
	}
}

func (rf *Raft) Kill() { rf.stop() }

func (rf *Raft) GetState() (term int, isLeader bool) {
	rf.do(func() { term, isLeader = rf.onGetState() })
	return term, isLeader
}

func (rf *Raft) Start(command any) (index, term int, isLeader bool) {
	rf.do(func() { index, term, isLeader = rf.onStart(command) })
	return index, term, isLeader
}

func (rf *Raft) Snapshot(index int, snapshot []byte) {
	rf.do(func() { rf.onSnapshot(index, snapshot) })
}

func (rf *Raft) RequestVote(args *RequestVoteArgs, reply *RequestVoteReply) {
	rf.do(func() { rf.onRequestVote(args, reply) })
}

func (rf *Raft) AppendEntries(args *AppendEntriesArgs, reply *AppendReply) {
	rf.do(func() { rf.onAppendEntries(args, reply) })
}

func (rf *Raft) InstallSnapshot(args *InstallSnapshotArgs, reply *AppendReply) {
	rf.do(func() { rf.onInstallSnapshot(args, reply) })
}
