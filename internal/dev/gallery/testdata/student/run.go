package raft

import (
	"sync"
	"time"
)

func (rf *Raft) run() {
	rf.committed = sync.NewCond(&rf.mu)
	go rf.ticker()
	go rf.applier()
}

func (rf *Raft) ticker() {
	for !rf.killed() {
		rf.tick()
		time.Sleep(20 * time.Millisecond)
	}
}

func (rf *Raft) applier() {
	rf.mu.Lock()
	defer rf.mu.Unlock()
	for !rf.dead {
		if rf.lastApplied >= rf.commitIndex {
			rf.committed.Wait()
			continue
		}
		msg, index := rf.nextToApply()
		rf.lastApplied = index
		rf.mu.Unlock()
		rf.applyCh <- msg
		rf.mu.Lock()
	}
}

func (rf *Raft) Kill() {
	rf.mu.Lock()
	defer rf.mu.Unlock()
	rf.dead = true
	rf.committed.Signal()
}

func (rf *Raft) killed() bool {
	rf.mu.Lock()
	defer rf.mu.Unlock()
	return rf.dead
}
