// Package group is the state machine of one group of a sharded store: a
// key/value store that holds only the shards which the group serves. Like package
// machine it is pure: replicas that apply the same log are in the same state.
//
// A session belongs to one shard, and runs commands only on that shard's keys.
// So the whole of a session's history is in one row, which moves with the
// shard, and the rules of kvapi hold as if there were a single group.
//
//	requests.go  runs what clients ask, if the shard is served here
//	move.go      takes configurations, and hands shards over
//	news.go      learns from the controller's ledger which moves are over
//	rules.go     the decisions on which safety rests
package group

import (
	"github.com/raftlab/raftlab/kvraft"
	"github.com/raftlab/raftlab/kvraft/kvapi"
	"github.com/raftlab/raftlab/shardkv/shardapi"
)

// Entry is a command in a group's log. Clients cause a [Request] or a
// [Registration]. The leader adds a [NextConfig], [Transfer], [Receipt] or [News].
type Entry interface{ isEntry() }

func (Request) isEntry()      {}
func (Registration) isEntry() {}
func (NextConfig) isEntry()   {}
func (Transfer) isEntry()     {}
func (Receipt) isEntry()      {}
func (News) isEntry()         {}

// Machine is one replica. It is not safe for concurrent use.
type Machine struct {
	Placement
	store kvraft.StateMachine
	// lastIDs is the allocator of each shard that is here.
	lastIDs [shardapi.NShards]kvapi.SessionID
	rules   Rules
}

// New returns a replica of group gid that keeps its shards in store.
func New(gid int, store kvraft.StateMachine, rules Rules) *Machine {
	return &Machine{Placement: Placement{GID: gid}, store: store, rules: rules}
}

// Apply runs the entry at index. A no-op comes as nil.
func (g *Machine) Apply(index int, entry Entry) kvapi.Reply {
	switch entry := entry.(type) {
	case Request:
		return g.run(index, kvapi.Request(entry))
	case Registration:
		return g.register(index, entry)
	case NextConfig:
		g.adopt(shardapi.Config(entry))
	case Transfer:
		g.install(index, entry)
	case Receipt:
		g.forget(entry)
	case News:
		g.learn(entry)
	}
	return g.pass(index, kvapi.OK)
}

// pass answers an entry that is not for the store. The store gets a no-op in
// its place, because it holds the applied index.
func (g *Machine) pass(index int, code kvapi.Code) kvapi.Reply {
	g.store.Apply(index, kvapi.Request{})
	return kvapi.Reply{Code: code}
}
