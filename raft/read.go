package raft

import (
	"context"
	"errors"
	"slices"

	"github.com/raftlab/raftlab/raft/internal/core"
)

// The ways in which [Raft.ReadIndex] fails, apart from its context.
var (
	// ErrNotLeader means that the call belongs at another server.
	ErrNotLeader = core.ErrNotLeader
	// ErrNoReadIndex means that the read has to go through the log: the option
	// is off, or the leader has yet to commit an entry of its own term.
	ErrNoReadIndex = errors.New("raft: no read index")
)

type pendingRead struct {
	core.Read
	index chan int // gets the read index, or is closed if there will be none
}

// ReadIndex confirms with a majority that this server still leads, and returns
// an index. A service that has applied up to that index may answer a read from
// its own state, and the answer is linearizable. With [Options.Lease], a recent
// confirmation serves again.
func (rf *Raft) ReadIndex(ctx context.Context) (int, error) {
	answer := make(chan int, 1)
	err := ErrNotLeader
	rf.step(func() { err = rf.beginRead(answer) })
	if err != nil {
		return 0, err
	}
	select {
	case index, confirmed := <-answer:
		if !confirmed {
			return 0, ErrNotLeader
		}
		return index, nil
	case <-ctx.Done():
		rf.step(func() {
			rf.reads = slices.DeleteFunc(rf.reads, func(read pendingRead) bool { return read.index == answer })
		})
		return 0, ctx.Err()
	}
}

func (rf *Raft) beginRead(answer chan int) error {
	if rf.node.Role() != core.Leader {
		return ErrNotLeader
	}
	if rf.node.HoldsLease() {
		answer <- int(rf.node.CommitIndex())
		return nil
	}
	if !rf.options.ReadIndex && rf.options.Lease == 0 {
		return ErrNoReadIndex
	}
	read, ok := rf.node.BeginRead()
	if !ok {
		return ErrNoReadIndex
	}
	rf.reads = append(rf.reads, pendingRead{Read: read, index: answer})
	return nil
}

// settleReads answers the reads whose fate is known. The commit index of the
// moment is no lower than when the read began, so it serves as well.
func (rf *Raft) settleReads() {
	rf.reads = slices.DeleteFunc(rf.reads, func(read pendingRead) bool {
		switch {
		case rf.isKilled() || !rf.node.Leads(read.Term):
			close(read.index)
		case rf.node.Confirmed(read.Read):
			read.index <- int(rf.node.CommitIndex())
		default:
			return false
		}
		return true
	})
}

// HasQuorum reports whether this server leads, is not frozen, and has heard
// from a majority within an election timeout. It is a hint, good enough to
// decide when to propose something and never to answer a read.
func (rf *Raft) HasQuorum() (inTouch bool) {
	rf.step(func() { inTouch = !rf.clock.frozen && rf.node.HasQuorum() })
	return inTouch
}
