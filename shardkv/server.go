// Package shardkv is the reference sharded key/value service. A controller
// assigns shards to groups, each group is a Raft cluster, and a shard moves
// between them with its sessions, so that a retry still takes effect at most once.
//
// Two state machines decide everything, and package rsm replicates each:
//
//	controller/     the configurations, and the ledger of how far the shards have come
//	group/          the shards that one group serves, awaits and sends
//
// This package is their servers and clients:
//
//	controller.go   one server of the controller
//	admin.go        its client
//	server.go       one server of a group
//	handlers.go     what that server does for clerks, and for other groups
//	reconfigure.go  its leader follows the controller, and hands shards over
//	ledger.go       it also reports which shards are here, and learns which moves are over
//	clerk.go        keeps a session for each shard, and finds the shard's group
package shardkv

import (
	"cmp"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/raftlab/raftlab/kvraft"
	"github.com/raftlab/raftlab/kvraft/expiry"
	"github.com/raftlab/raftlab/kvraft/kvapi"
	"github.com/raftlab/raftlab/kvraft/machine"
	"github.com/raftlab/raftlab/kvraft/rsm"
	"github.com/raftlab/raftlab/labrpc"
	"github.com/raftlab/raftlab/labrpc/labgob"
	"github.com/raftlab/raftlab/raft"
	"github.com/raftlab/raftlab/raft/raftapi"
	"github.com/raftlab/raftlab/shardkv/controller"
	"github.com/raftlab/raftlab/shardkv/group"
)

// The entries of a group's log. The names give the version in which each last changed.
func init() {
	labgob.RegisterName("kv2", group.Request{})
	labgob.RegisterName("session2", group.Registration{})
	labgob.RegisterName("config1", group.NextConfig{})
	labgob.RegisterName("transfer1", group.Transfer{})
	labgob.RegisterName("receipt1", group.Receipt{})
	labgob.RegisterName("news2", group.News{})
}

// Options tunes a server of a group. The zero value serves.
type Options struct {
	// KV tunes it as it would a kvraft server. Its Machine is the store in which
	// the group keeps its shards. Raft's NoOpOnElection is always on.
	KV kvraft.Options
	// Manual leaves it to the caller to call [KVServer.Advance] and [KVServer.Send].
	// It is for lessons: the group does not use the controller's ledger, so it must
	// keep its disks, and [Admin.MayStop] does not hear of it.
	Manual bool
	// Rules replaces [group.SafeRules], to show what a wrong design leads to.
	Rules group.Rules
}

// KVServer is one replica of a group. It is safe for concurrent use.
type KVServer struct {
	replica *rsm.Replica[group.Entry, kvapi.Reply]
	group   *group.Machine // to be read only through the replica
	options Options
	peers   *directory

	underWay sync.Map // see inBackground

	// These are used only by the work of following the controller.
	reported    controller.Progress
	receiptsDue time.Time
}

// StartServer starts replica me of group gid, as [kvraft.StartKVServer] does.
// Dial returns an end to a server that a configuration names. It panics where
// [NewServer] would fail.
func StartServer(servers []*labrpc.ClientEnd, me int, persister *raftapi.Persister, maxraftstate int,
	gid int, controllers []*labrpc.ClientEnd, dial func(server string) *labrpc.ClientEnd,
) *KVServer {
	options := Options{KV: kvraft.Options{MaxRaftState: maxraftstate}}
	s, err := NewServer(servers, me, raft.NewStorage(persister), gid, controllers, dial, options)
	if err != nil {
		panic(err)
	}
	return s
}

// NewServer is [StartServer] with options and any storage. It fails if the
// options make no sense, or the stored state is damaged or another group's.
func NewServer(servers []*labrpc.ClientEnd, me int, storage raft.Storage,
	gid int, controllers []*labrpc.ClientEnd, dial func(server string) *labrpc.ClientEnd, options Options,
) (*KVServer, error) {
	if gid < 1 {
		return nil, fmt.Errorf("shardkv: gid %d is not above 0", gid)
	}
	if options.KV.IdleLimit < 0 {
		return nil, fmt.Errorf("shardkv: the idle limit (%v) may not be negative", options.KV.IdleLimit)
	}
	options.Rules = cmp.Or[group.Rules](options.Rules, group.SafeRules{})
	options.KV.Machine = cmp.Or[kvraft.StateMachine](options.KV.Machine, machine.New(machine.Sessions{}))
	// A new leader has to find out how far a move has come, even if no client calls.
	options.KV.Raft.NoOpOnElection = true

	shards := group.New(gid, options.KV.Machine, options.Rules)
	replica, err := rsm.Start(servers, me, upgradeGroup(storage), shards, options.KV.Replication())
	if err != nil {
		return nil, err
	}

	s := &KVServer{replica: replica, group: shards, options: options, peers: newDirectory(controllers, dial)}
	if limit := options.KV.IdleLimit; limit > 0 {
		go expiry.Watch(replica.Alive(), s, limit, func(expire kvapi.Request) { s.Raft().Start(group.Request(expire)) })
	}
	if !options.Manual {
		go s.reconfigure()
	}
	return s, nil
}

// Raft returns the server's Raft, to be registered as its second RPC service.
func (s *KVServer) Raft() *raft.Raft { return s.replica.Raft() }

// Kill stops the server and its Raft.
func (s *KVServer) Kill() { s.replica.Kill() }

// TakeSnapshot takes a snapshot now, whatever the size of the log.
func (s *KVServer) TakeSnapshot() { s.replica.TakeSnapshot() }

// Inspect is [kvraft.KVServer.Inspect] for the store that holds the group's shards.
func (s *KVServer) Inspect(look func(*machine.State)) {
	s.replica.Inspect(func() { look(s.options.KV.Machine.State()) })
}

// Placement returns this replica's, which may be stale. The caller must not change it.
func (s *KVServer) Placement() (p group.Placement) {
	s.replica.Inspect(func() {
		p = s.group.Placement
		p.Outbox = slices.Clone(p.Outbox)
	})
	return p
}
