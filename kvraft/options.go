package kvraft

import (
	"context"
	"time"

	"github.com/raftlab/raftlab/kvraft/kvapi"
	"github.com/raftlab/raftlab/kvraft/machine"
	"github.com/raftlab/raftlab/raft"
)

const defaultPatience = 500 * time.Millisecond

// Options tunes a server. The zero value gives registered sessions that never
// expire by themselves, every request in the log, and no snapshots.
type Options struct {
	Raft raft.Options

	// MaxRaftState, if above 0, is the size in bytes of Raft's stored state at
	// which the server takes a snapshot.
	MaxRaftState int
	// IdleLimit, if above 0, is how long a session must go unused before the
	// leader proposes to expire it.
	IdleLimit time.Duration
	// LeaderShortcut lets a leader answer a retry from its table, with no new
	// log entry.
	LeaderShortcut bool
	// Patience is how long a request may wait before it is answered Timeout:
	// 500 ms by default.
	Patience time.Duration

	// Machine is this server's own new state machine. The default is
	// machine.New(machine.Sessions{}).
	Machine StateMachine
	// ReadPath serves Read and Status. The default is [raft.Raft.ReadIndex].
	ReadPath ReadPath
	// OnEntry is told of each entry just before the state machine, which is
	// given a no-op for any that is not a request: a change of membership, or
	// what came through [KVServer.Commit]. It must not call the server.
	OnEntry func(index int, command any)
}

// StateMachine is what a server needs of a [machine.Machine], which documents
// the methods. A server makes one call at a time.
type StateMachine interface {
	Apply(index int, request kvapi.Request) kvapi.Reply
	Query(request kvapi.Request) kvapi.Reply
	Recall(request kvapi.Request) (reply kvapi.Reply, hit bool)
	Snapshot() (index int, data []byte)
	Restore(data []byte) error
	State() *machine.State
}

// ReadPath returns an index that a replica must have applied before it answers
// a query that has just arrived. The error [raft.ErrNoReadIndex] sends the
// query through the log instead.
type ReadPath func(ctx context.Context, rf *raft.Raft) (index int, err error)

func readIndex(ctx context.Context, rf *raft.Raft) (int, error) { return rf.ReadIndex(ctx) }
