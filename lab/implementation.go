package lab

import (
	"context"

	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/labrpc"
	"github.com/raftlab/raftlab/linearizability"
)

// Implementation adapts someone's code to the lab. It is all that the lab
// knows of that code. A part that does not exist is nil.
type Implementation struct {
	Raft  func(Boot) Node // a bare Raft, with the lab as its service
	KV    func(Boot) Node // a key/value server and the Raft under it
	Clerk func(ClerkBoot) Clerk
	// RSM is a server that replicates any state machine, where a course has that layer.
	RSM func(Boot, StateMachine) Node

	Single  SingleServer
	Sharded Sharding
	Contract
}

// StateMachine is what an RSM replicates. Its types are the course's.
type StateMachine interface {
	DoOp(request any) (result any)
	Snapshot() []byte
	Restore(snapshot []byte)
}

// Contract is what the author was asked to build, where courses differ.
type Contract struct {
	// Snapshots: a bare Raft has Snapshot, and sends snapshots to its service.
	Snapshots bool `json:"snapshots,omitempty"`
	// Membership: a bare Raft is a raftapi.Reconfigurable.
	Membership bool `json:"membership,omitempty"`
	// Reapply: while a cluster takes no snapshots, to apply an index again is
	// a warning and not a failure. ReapplyWithSnapshots: while it does.
	Reapply              bool `json:"reapply,omitempty"`
	ReapplyWithSnapshots bool `json:"reapply_with_snapshots,omitempty"`
	// Versioned: the store has versioned Get and Put and no Append. It may
	// assume that the network never duplicates a clerk's request.
	Versioned bool `json:"versioned,omitempty"`
	// Sessions: the store has kvapi's Submit RPC, with serial sessions.
	Sessions bool `json:"sessions,omitempty"`
	// Expiry and Windows: it has those optional parts of kvapi too.
	Expiry  bool `json:"expiry,omitempty"`
	Windows bool `json:"windows,omitempty"`
}

// Disk is all that survives a crash.
type Disk struct{ State, Snapshot []byte }

// Boot is what a server starts from.
type Boot struct {
	Peers []*labrpc.ClientEnd // every server, this one included
	Me    int
	// Dial returns an end to a server outside the group. Any goroutine may call it.
	Dial func(server string) *labrpc.ClientEnd
	Disk Disk
	// MaxRaftState is the size at which a key/value server takes a snapshot, or -1.
	MaxRaftState int
	// Report takes what a server chooses to tell of itself.
	Report Reporter
}

// Node is a server from one start to the next crash. What it can do is which of
// its functions are set. The lab calls each from a goroutine of its own, so one
// that blocks cannot hang a run.
type Node struct {
	Services []any // the receivers of its RPCs
	GetState func() (term int, isLeader bool)
	Disk     func() Disk // as it is in this instant; must not block
	Kill     func()      // may be nil

	// Only a bare Raft has these.
	Start     func(command any) (index, term int, isLeader bool)
	NextApply func() (next Apply, open bool) // receives from applyCh
	Snapshot  func(index int, snapshot []byte)
	// CondInstall is for APIs in which a service asks before it adopts a snapshot.
	CondInstall func(term, index int, snapshot []byte) bool

	// Only an RSM has Submit, which waits until request has run, or may never.
	Submit func(request any) (result any, ok bool)

	// Inspect declares Raft's state. It goes into the record, and the log is
	// held to Log Matching, Leader Append-Only and Leader Completeness.
	Inspect func() record.Raft
	// Clock lets the server be frozen, or run fast or slow.
	Clock interface {
		Freeze()
		Resume()
		SetClockRate(rate float64)
	}

	// These are as in the reference Raft, where a Raft has them.
	ProposeMembers     func(voters, learners []int) (index, term int, err error)
	TransferLeadership func(to int) error

	// Refusal, in a node that has nothing else, is why it will not start from its disk.
	Refusal error
}

// The capabilities of a node.

func (n *Node) hasRaft() bool       { return n.GetState != nil }
func (n *Node) hasDisk() bool       { return n.Disk != nil }
func (n *Node) isBare() bool        { return n.NextApply != nil }
func (n *Node) declaresState() bool { return n.Inspect != nil }

// Apply is the course's ApplyMsg, which may be a type of the student's own.
type Apply struct {
	CommandValid bool
	Command      any
	CommandIndex int

	SnapshotValid bool
	Snapshot      []byte
	SnapshotTerm  int
	SnapshotIndex int
}

// ClerkBoot is what a clerk starts from.
type ClerkBoot struct {
	// Number counts the clerks of the run, from 1.
	Number  int
	Servers []*labrpc.ClientEnd // in the order of the servers
	// Shuffled is the same ends in an order of this clerk's own, for the APIs
	// in which a clerk may not assume any.
	Shuffled []*labrpc.ClientEnd
	// Dial returns an end to any server. Any goroutine may call it.
	Dial func(server string) *labrpc.ClientEnd
}

// Clerk runs one operation, with all its retries. It gets one at a time.
type Clerk func(context.Context, linearizability.Input) linearizability.Output
