package kvraft

import (
	"time"

	"github.com/raftlab/raftlab/kvraft/kvapi"
	"github.com/raftlab/raftlab/kvraft/machine"
	"github.com/raftlab/raftlab/kvraft/rsm"
	"github.com/raftlab/raftlab/raft"
)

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
	ReadPath rsm.ReadPath
	// OnEntry is shown each entry just before it is applied. It must not call the server.
	OnEntry func(index int, command any)
}

// Replication returns the options that are for package rsm.
func (o Options) Replication() rsm.Options {
	return rsm.Options{Raft: o.Raft, MaxRaftState: o.MaxRaftState, Patience: o.Patience, ReadPath: o.ReadPath, OnEntry: o.OnEntry}
}

// StateMachine is what a server needs of a [machine.Machine], which documents
// the methods. A server makes one call at a time.
type StateMachine interface {
	rsm.Machine[kvapi.Request, kvapi.Reply]
	Recall(request kvapi.Request) (reply kvapi.Reply, hit bool)
	State() *machine.State
}
