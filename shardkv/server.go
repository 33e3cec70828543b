// Package shardkv is the reference sharded key/value service. A controller
// assigns shards to groups, each group is a kvraft cluster, and a shard moves
// between them with its sessions, so that a retry still takes effect at most once.
//
//	controller.go   starts the controller, and is its client
//	clerk.go        keeps a session for each shard, and finds the shard's group
//	server.go       is one server of a group
//	reconfigure.go  has its leader follow the controller, and hand shards over
//	ledger.go       has it report which shards are here, and learn which moves are over
//	internal/core/  the two state machines, which decide everything
package shardkv

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/raftlab/raftlab/kvraft"
	"github.com/raftlab/raftlab/kvraft/machine"
	"github.com/raftlab/raftlab/labrpc"
	"github.com/raftlab/raftlab/labrpc/labgob"
	"github.com/raftlab/raftlab/raft"
	"github.com/raftlab/raftlab/raft/raftapi"
	"github.com/raftlab/raftlab/shardkv/internal/core"
	"github.com/raftlab/raftlab/shardkv/shardapi"
)

// The entries that a group's log holds besides requests. The names give their version.
func init() {
	labgob.RegisterName("config1", shardapi.Config{})
	labgob.RegisterName("transfer1", core.Transfer{})
	labgob.RegisterName("receipt1", core.Receipt{})
	labgob.RegisterName("news1", core.News{})
}

// KVServer is one replica of a group. Clients call the Submit of the kvraft
// server in it, and other groups call [KVServer.Receive].
type KVServer struct {
	*kvraft.KVServer
	group  *core.Group // guarded by that server's lock
	rules  Rules
	peers  *directory
	manual bool

	alive    context.Context // ends with Kill
	kill     context.CancelFunc
	underWay sync.Map // see inBackground

	// These are used only by the work of following the controller.
	reported    core.Progress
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
	rules := cmp.Or[Rules](options.Rules, SafeRules{})
	group := core.NewGroup(gid, cmp.Or[kvraft.StateMachine](options.KV.Machine, machine.New(machine.Sessions{})), rules)

	inner := options.KV
	inner.Machine = group
	inner.OnEntry = func(index int, command any) {
		if options.KV.OnEntry != nil {
			options.KV.OnEntry(index, command)
		}
		group.ApplyEntry(index, command)
	}
	// A new leader has to find out how far a move has come, even if no client calls.
	inner.Raft.NoOpOnElection = true
	kv, err := kvraft.NewServer(servers, me, storage, inner)
	if err != nil {
		return nil, err
	}

	s := &KVServer{KVServer: kv, group: group, rules: rules, peers: newDirectory(controllers, dial), manual: options.Manual}
	s.alive, s.kill = context.WithCancel(context.Background())
	if !options.Manual {
		go s.reconfigure()
	}
	return s, nil
}

// Kill stops the server and its Raft.
func (s *KVServer) Kill() {
	s.KVServer.Kill()
	s.kill()
}

// Placement returns this replica's, which may be stale. The caller must not change it.
func (s *KVServer) Placement() (p Placement) {
	s.Inspect(func(*machine.State) {
		p = s.group.Placement
		p.Outbox = slices.Clone(p.Outbox)
	})
	return p
}
