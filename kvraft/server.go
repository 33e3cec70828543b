// Package kvraft is the reference key/value service on Raft, and its clerk.
// However often a request is retried it takes effect at most once, and a retry
// gets the first result. Package kvapi states the contract.
//
// A request travels like this:
//
//	clerk.go      gives it an identity (s, q), which it keeps for life
//	transport.go  finds the leader, and retries until there is an answer
//	submit.go     puts it in the log, and waits for that slot
//	apply.go      feeds the committed log to the state machine
//	machine/      decides whether it is new, and runs it if so
package kvraft

import (
	"cmp"
	"context"
	"fmt"
	"sync"

	"github.com/raftlab/raftlab/kvraft/kvapi"
	"github.com/raftlab/raftlab/kvraft/machine"
	"github.com/raftlab/raftlab/labrpc"
	"github.com/raftlab/raftlab/labrpc/labgob"
	"github.com/raftlab/raftlab/raft"
	"github.com/raftlab/raftlab/raft/raftapi"
)

// Every log entry carries this name, so it is a short one.
func init() { labgob.RegisterName("kv", kvapi.Request{}) }

// KVServer is one replica of the service. It is safe for concurrent use.
type KVServer struct {
	rf      *raft.Raft
	options Options
	alive   context.Context // ends with Kill
	kill    context.CancelFunc

	// mu may be held while calling Raft, which never calls back.
	mu      sync.Mutex
	machine StateMachine
	waiters []*waiter
}

// StartKVServer starts replica me of the cluster servers, from what is on
// persister. It takes a snapshot whenever Raft's state reaches maxraftstate
// bytes, or never if that is -1. It panics where [NewServer] would fail.
func StartKVServer(servers []*labrpc.ClientEnd, me int, persister *raftapi.Persister, maxraftstate int) *KVServer {
	kv, err := NewServer(servers, me, raft.NewStorage(persister), Options{MaxRaftState: maxraftstate})
	if err != nil {
		panic(err)
	}
	return kv
}

// NewServer is [StartKVServer] with options and any storage. It fails if the
// options make no sense or the stored state is damaged.
func NewServer(servers []*labrpc.ClientEnd, me int, storage raft.Storage, options Options) (*KVServer, error) {
	if options.Patience < 0 || options.IdleLimit < 0 {
		return nil, fmt.Errorf("kvraft: patience (%v) and idle limit (%v) may not be negative", options.Patience, options.IdleLimit)
	}
	options.Patience = cmp.Or(options.Patience, defaultPatience)
	if options.Machine == nil {
		options.Machine = machine.New(machine.Sessions{})
	}
	if options.ReadPath == nil {
		options.ReadPath = readIndex
	}

	applyCh := make(chan raftapi.ApplyMsg)
	rf, err := raft.New(servers, me, storage, applyCh, options.Raft)
	if err != nil {
		return nil, err
	}
	if snapshot := rf.Status().Snapshot; snapshot.Index > 0 {
		if err := options.Machine.Restore(snapshot.Data); err != nil {
			rf.Kill()
			return nil, fmt.Errorf("kvraft: server %d cannot start: %w", me, err)
		}
	}

	kv := &KVServer{rf: rf, options: options, machine: options.Machine}
	kv.alive, kv.kill = context.WithCancel(context.Background())
	go kv.applyCommitted(applyCh)
	if options.IdleLimit > 0 {
		go kv.expireIdleSessions()
	}
	return kv, nil
}

// Raft returns the server's Raft, to be registered as its second RPC service.
func (kv *KVServer) Raft() *raft.Raft { return kv.rf }

// Kill stops the server and its Raft. Calls of Submit that are waiting return.
func (kv *KVServer) Kill() {
	kv.rf.Kill()
	kv.kill()
}

// Inspect shows look this replica's state, which may be stale. It must not
// change the state or keep it.
func (kv *KVServer) Inspect(look func(*machine.State)) {
	kv.mu.Lock()
	defer kv.mu.Unlock()
	look(kv.machine.State())
}
