// Package raftapi is what any Raft shares with the service above it and with
// the lab: the [Raft] interface, the [ApplyMsg] that carries a committed
// entry upwards, and the [Persister] that stands for the disk.
//
// Section numbers refer to Ongaro and Ousterhout, "In Search of an
// Understandable Consensus Algorithm" (extended version).
package raftapi

// Raft is one server of a cluster, as its service sees it. Every method may be
// called from any goroutine, and none waits for another server.
type Raft interface {
	// Start asks for command to be appended to the log, and returns at once.
	// A leader returns the index that the command will have if it ever
	// commits, and its term. Any other server returns isLeader false. Even a
	// leader promises nothing: another command may commit at that index.
	Start(command any) (index, term int, isLeader bool)

	// GetState returns the current term, and whether this server believes that
	// it leads. A leader that is cut off may go on believing so.
	GetState() (term int, isLeader bool)

	// Snapshot says that snapshot holds the service's state after every entry
	// up to and including index, so that Raft may discard those entries (§7).
	// The reader of the apply channel may call it before it reads again.
	Snapshot(index int, snapshot []byte)

	// PersistBytes returns the size of the stored Raft state, without the
	// snapshot. A service watches it to decide when to take a snapshot.
	PersistBytes() int

	// Kill stops the server for good. It does not wait for calls in flight.
	Kill()
}

// ApplyMsg hands the service either one committed command or a snapshot. Raft
// sends them on the apply channel in log order. A message with neither flag
// set means nothing, and is ignored.
type ApplyMsg struct {
	// CommandValid says that Command is committed at CommandIndex. The first
	// index is 1. A no-op, which a leader may add by itself, has a nil Command.
	// A change of membership has a [Members].
	CommandValid bool
	Command      any
	CommandIndex int

	// SnapshotValid says that the service must replace its state by Snapshot,
	// which covers the log up to the entry of SnapshotTerm at SnapshotIndex.
	SnapshotValid bool
	Snapshot      []byte
	SnapshotTerm  int
	SnapshotIndex int
}
