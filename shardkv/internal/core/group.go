package core

import (
	"github.com/raftlab/raftlab/kvraft"
	"github.com/raftlab/raftlab/kvraft/kvapi"
	"github.com/raftlab/raftlab/shardkv/shardapi"
)

// WrongGroup says that the group does not serve the request's shard just now.
// It speaks for one attempt: ask the controller, and retry with the same identity.
const WrongGroup kvapi.Code = "WRONG_GROUP"

// Group is the state machine of a group: a key/value store that holds only the
// shards which it serves. It implements [kvraft.StateMachine].
//
// A session belongs to one shard, and runs commands only on that shard's keys.
// So the whole of a session's history is in one row, which moves with the
// shard, and the rules of kvapi hold as if there were a single group.
type Group struct {
	kvraft.StateMachine
	Placement
	// lastIDs is the allocator of each shard that is here.
	lastIDs [shardapi.NShards]kvapi.SessionID
	rules   Rules
}

// NewGroup returns a replica of group gid that keeps its shards in store.
func NewGroup(gid int, store kvraft.StateMachine, rules Rules) *Group {
	return &Group{StateMachine: store, Placement: Placement{GID: gid}, rules: rules}
}

// ShardFor returns the shard that a request is for. A Register names it as its Amount.
func ShardFor(request kvapi.Request) int {
	switch request.Command.Op {
	case kvapi.Register:
		return int(uint64(request.Command.Amount) % shardapi.NShards)
	case kvapi.KeepAlive, kvapi.Close, kvapi.Expire, kvapi.Status:
		return shardOfSession(request.Session)
	default:
		return shardapi.ShardOf(request.Command.Key)
	}
}

func shardOfSession(id kvapi.SessionID) int { return int(id % shardapi.NShards) }

// Apply decides whose shard it is here, and not when the request arrives: a
// configuration may get into the log between the two. A refusal leaves no
// trace in the session, so that the next owner takes the retry as new.
func (g *Group) Apply(index int, request kvapi.Request) kvapi.Reply {
	switch shard := ShardFor(request); {
	case !g.rules.Serves(g.Placement, shard):
		return g.refuse(index, WrongGroup)
	case request.Command.Op == kvapi.Register:
		return g.register(index, request, shard)
	case request.Command.Op.IsBusiness() && shardOfSession(request.Session) != shard:
		return g.refuse(index, kvapi.Malformed)
	default:
		return g.StateMachine.Apply(index, request)
	}
}

// refuse advances a, as every entry must.
func (g *Group) refuse(index int, code kvapi.Code) kvapi.Reply {
	g.StateMachine.Apply(index, kvapi.Request{})
	return kvapi.Reply{Code: code}
}

// register gives out 8, 18, 28 and so on for shard 8. Only a shard's one owner
// has its allocator, so no two groups can give out the same id.
func (g *Group) register(index int, request kvapi.Request, shard int) kvapi.Reply {
	id := g.lastIDs[shard] + 1
	for shardOfSession(id) != shard {
		id++
	}
	g.State().LastID, g.lastIDs[shard] = id-1, id // the store gives out the one after its last
	return g.StateMachine.Apply(index, request)
}

// Query answers a Read or a Status, if the shard is served here.
func (g *Group) Query(request kvapi.Request) kvapi.Reply {
	if !g.rules.Serves(g.Placement, ShardFor(request)) {
		return kvapi.Reply{Code: WrongGroup}
	}
	return g.StateMachine.Query(request)
}
