// Package rsm makes a replicated state machine out of a plain one (§2). A service
// writes a [Machine], which knows nothing of Raft, and RPC handlers that pass
// its commands to a [Replica].
//
//	call.go    a client finds the leader
//	submit.go  the leader puts a command in the log, and waits for its result
//	apply.go   every replica feeds the committed log to its machine
//
// A client that retries may get a command into the log twice. Only the machine
// can tell that the two entries are one command, so this package does not try.
package rsm

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/raftlab/raftlab/labrpc"
	"github.com/raftlab/raftlab/raft"
	"github.com/raftlab/raftlab/raft/raftapi"
)

// Machine is a state machine with commands of type C and results of type R.
// It must be deterministic. A replica makes one call at a time.
type Machine[C, R any] interface {
	// Apply runs the entry at index. An entry that is not a C, such as a no-op or
	// a change of membership, comes as the zero C.
	Apply(index int, command C) R
	// Query answers a command that changes nothing, as Apply would.
	Query(command C) R
	// Snapshot returns the whole state, and the log index that it stands for.
	Snapshot() (index int, data []byte)
	// Restore replaces the whole state by a snapshot, or on an error none of it.
	Restore(data []byte) error
}

const defaultPatience = 500 * time.Millisecond

// Options tunes a replica. The zero value puts every read in the log, and takes no snapshots.
type Options struct {
	Raft raft.Options

	// MaxRaftState, if above 0, is the size in bytes of Raft's stored state at
	// which the replica takes a snapshot.
	MaxRaftState int
	// Patience is how long a command may wait for its result: 500 ms by default.
	Patience time.Duration
	// ReadPath serves [Replica.Read]. The default is [raft.Raft.ReadIndex].
	ReadPath ReadPath
	// OnEntry is shown each entry just before it is applied. It must not call the replica.
	OnEntry func(index int, command any)
}

// ReadPath returns an index that a replica must have applied before it answers
// a query that has just arrived. The error [raft.ErrNoReadIndex] sends the
// query through the log instead.
type ReadPath func(ctx context.Context, rf *raft.Raft) (index int, err error)

func readIndex(ctx context.Context, rf *raft.Raft) (int, error) { return rf.ReadIndex(ctx) }

// Replica is one server's Raft and its machine. It is safe for concurrent use.
type Replica[C, R any] struct {
	rf      *raft.Raft
	options Options
	alive   context.Context
	kill    context.CancelFunc

	// mu may be held while calling Raft, which never calls back.
	mu      sync.Mutex
	machine Machine[C, R]
	applied int
	waiters []*waiter[C, R]
}

// Start starts replica me of the cluster servers, and brings a new machine up
// to what is in storage. Each type of command must be registered with labgob.
// Start fails if the options make no sense or the stored state is damaged.
func Start[C, R any](servers []*labrpc.ClientEnd, me int, storage raft.Storage, machine Machine[C, R], options Options) (*Replica[C, R], error) {
	if options.Patience < 0 {
		return nil, fmt.Errorf("rsm: patience (%v) may not be negative", options.Patience)
	}
	options.Patience = cmp.Or(options.Patience, defaultPatience)
	if options.ReadPath == nil {
		options.ReadPath = readIndex
	}

	applyCh := make(chan raftapi.ApplyMsg)
	rf, err := raft.New(servers, me, storage, applyCh, options.Raft)
	if err != nil {
		return nil, err
	}
	snapshot := rf.Status().Snapshot
	if snapshot.Index > 0 {
		if err := machine.Restore(snapshot.Data); err != nil {
			rf.Kill()
			return nil, fmt.Errorf("rsm: server %d cannot start: %w", me, err)
		}
	}

	r := &Replica[C, R]{rf: rf, options: options, machine: machine, applied: int(snapshot.Index)}
	r.alive, r.kill = context.WithCancel(context.Background())
	go r.applyCommitted(applyCh)
	return r, nil
}

// Raft returns the replica's Raft, to be registered as an RPC service.
func (r *Replica[C, R]) Raft() *raft.Raft { return r.rf }

// Leads reports whether the replica believes that it is the leader.
func (r *Replica[C, R]) Leads() bool {
	_, isLeader := r.rf.GetState()
	return isLeader
}

// Inspect calls look between two entries, so that it may read the machine's
// state. That state may be stale.
func (r *Replica[C, R]) Inspect(look func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	look()
}

// Alive returns a context that ends with [Replica.Kill].
func (r *Replica[C, R]) Alive() context.Context { return r.alive }

// Kill stops the replica and its Raft. Calls that wait for a result return.
func (r *Replica[C, R]) Kill() {
	r.rf.Kill()
	r.kill()
}
