// Package raft is the reference Raft: elections, log replication, persistence,
// snapshots, membership changes and leadership transfer, with pre-vote,
// check-quorum, a no-op on election, ReadIndex and leases as [Options].
//
// The algorithm is in internal/core, a pure state machine with one file for
// each idea of the paper: start reading there. This package is its driver. It
// adds a lock, a timer, a disk and the network, and offers the course's API.
package raft

import (
	"bytes"
	"fmt"
	"sync"
	"time"

	"github.com/raftlab/raftlab/labrpc"
	"github.com/raftlab/raftlab/raft/internal/core"
	"github.com/raftlab/raftlab/raft/raftapi"
)

// Raft is one server. It is safe for concurrent use.
type Raft struct {
	peers     []*labrpc.ClientEnd
	options   Options
	committed chan struct{} // wakes the applier
	killed    chan struct{}

	// mu is never held while waiting: not for a peer, the service or a timer.
	mu      sync.Mutex
	node    *core.Node
	storage Storage
	clock   clock
	reads   []pendingRead
}

var _ raftapi.Raft = (*Raft)(nil)

// Make starts server me of the cluster peers, from what is on persister. It
// sends committed entries on applyCh, beginning after the stored snapshot,
// which the service reads for itself. Make panics where [New] would fail.
func Make(peers []*labrpc.ClientEnd, me int, persister *raftapi.Persister, applyCh chan raftapi.ApplyMsg) *Raft {
	rf, err := New(peers, me, NewStorage(persister), applyCh, Options{})
	if err != nil {
		panic(err)
	}
	return rf
}

// New is [Make] with options and any storage. It fails if the options make no
// sense, or with [ErrDamaged]: a server that started empty instead could vote
// twice, or forget a committed entry.
func New(peers []*labrpc.ClientEnd, me int, storage Storage, applyCh chan<- raftapi.ApplyMsg, options Options) (*Raft, error) {
	config, err := options.config(me, len(peers))
	if err != nil {
		return nil, fmt.Errorf("raft: %w", err)
	}
	stable, err := storage.Load()
	if err != nil {
		return nil, fmt.Errorf("raft: server %d cannot start: %w", me, err)
	}
	rf := &Raft{
		peers:     peers,
		options:   options,
		committed: make(chan struct{}, 1),
		killed:    make(chan struct{}),
		node:      core.New(config, stable),
		storage:   storage,
		clock:     clock{since: time.Now(), rate: 1},
	}
	rf.step(func() {}) // sets the timer
	go rf.applyCommitted(applyCh)
	return rf, nil
}

// Start implements [raftapi.Raft]. The type of command must be one that
// labgob can encode as an interface value.
func (rf *Raft) Start(command any) (index, term int, isLeader bool) {
	rf.step(func() {
		at, ok := rf.node.Propose(command)
		index, term, isLeader = int(at), int(rf.node.Term()), ok
	})
	return index, term, isLeader
}

// GetState implements [raftapi.Raft].
func (rf *Raft) GetState() (term int, isLeader bool) {
	rf.mu.Lock()
	defer rf.mu.Unlock()
	return int(rf.node.Term()), rf.node.Role() == core.Leader && !rf.isKilled()
}

// Snapshot implements [raftapi.Raft].
func (rf *Raft) Snapshot(index int, snapshot []byte) {
	rf.step(func() { rf.node.Compact(core.Index(index), bytes.Clone(snapshot)) })
}

// PersistBytes implements [raftapi.Raft].
func (rf *Raft) PersistBytes() int {
	rf.mu.Lock()
	defer rf.mu.Unlock()
	return rf.storage.Size()
}

// Kill implements [raftapi.Raft]. Once it returns, the server saves nothing
// more and begins no call.
func (rf *Raft) Kill() {
	rf.mu.Lock()
	defer rf.mu.Unlock()
	if !rf.isKilled() {
		close(rf.killed)
		rf.clock.stopAlarm()
		rf.settleReads()
	}
}

func (rf *Raft) isKilled() bool {
	select {
	case <-rf.killed:
		return true
	default:
		return false
	}
}

// step gives the core one input, and carries out what follows from it. Every
// change to the core goes through here, so this is the one place that has to
// get the order right: the disk first, and the outside world after.
func (rf *Raft) step(input func()) {
	rf.mu.Lock()
	defer rf.mu.Unlock()
	if rf.isKilled() {
		return
	}
	rf.node.SetClock(rf.clock.now())
	input()
	if !rf.options.NoAssertions {
		rf.node.AssertInvariants()
	}

	rf.save()
	for _, call := range rf.node.TakeCalls() {
		go rf.send(call)
	}
	if rf.node.HasCommitted() {
		rf.wakeApplier()
	}
	rf.settleReads()
	rf.clock.setAlarm(rf.node.Deadline(), rf.tick)
}

// save panics if the storage fails. The core has already acted on the new
// state, and a crash is the one way to take that back that Raft tolerates.
func (rf *Raft) save() {
	if state, kept, changed := rf.node.TakeUnsaved(); changed {
		if err := rf.storage.Save(state, kept); err != nil {
			panic(fmt.Errorf("raft: cannot save: %w", err))
		}
	}
}

func (rf *Raft) tick() {
	rf.step(func() {
		rf.clock.stopAlarm()
		if !rf.clock.frozen {
			rf.node.Tick()
		}
	})
}
