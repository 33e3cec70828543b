// Package kvraft is the reference key/value service on Raft, and its clerk.
// However often a request is retried it takes effect at most once, and a retry
// gets the first result. Package kvapi states the contract.
//
// A request travels like this:
//
//	clerk.go      gives it an identity (s, q), which it keeps for life
//	transport.go  finds the leader, and retries until there is an answer
//	submit.go     is the server's handler
//	rsm/          puts it in the log, and feeds the committed log to the state machine
//	machine/      decides whether it is new, and runs it if so
package kvraft

import (
	"fmt"

	"github.com/raftlab/raftlab/kvraft/expiry"
	"github.com/raftlab/raftlab/kvraft/kvapi"
	"github.com/raftlab/raftlab/kvraft/machine"
	"github.com/raftlab/raftlab/kvraft/rsm"
	"github.com/raftlab/raftlab/labrpc"
	"github.com/raftlab/raftlab/labrpc/labgob"
	"github.com/raftlab/raftlab/raft"
	"github.com/raftlab/raftlab/raft/raftapi"
)

// Every log entry carries this name, so it is a short one.
func init() { labgob.RegisterName("kv", kvapi.Request{}) }

// KVServer is one replica of the service. It is safe for concurrent use.
type KVServer struct {
	replica *rsm.Replica[kvapi.Request, kvapi.Reply]
	options Options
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
	if options.IdleLimit < 0 {
		return nil, fmt.Errorf("kvraft: the idle limit (%v) may not be negative", options.IdleLimit)
	}
	if options.Machine == nil {
		options.Machine = machine.New(machine.Sessions{})
	}
	replica, err := rsm.Start(servers, me, storage, options.Machine, options.Replication())
	if err != nil {
		return nil, err
	}

	kv := &KVServer{replica: replica, options: options}
	if options.IdleLimit > 0 {
		go expiry.Watch(replica.Alive(), kv, options.IdleLimit, func(expire kvapi.Request) { kv.Raft().Start(expire) })
	}
	return kv, nil
}

// Raft returns the server's Raft, to be registered as its second RPC service.
func (kv *KVServer) Raft() *raft.Raft { return kv.replica.Raft() }

// Kill stops the server and its Raft. Calls of Submit that are waiting return.
func (kv *KVServer) Kill() { kv.replica.Kill() }

// TakeSnapshot takes a snapshot now, whatever the size of the log.
func (kv *KVServer) TakeSnapshot() { kv.replica.TakeSnapshot() }

// Inspect shows look this replica's state, which may be stale. It must not
// change the state or keep it.
func (kv *KVServer) Inspect(look func(*machine.State)) {
	kv.replica.Inspect(func() { look(kv.options.Machine.State()) })
}
