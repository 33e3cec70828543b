package group

import (
	"github.com/raftlab/raftlab/kvraft/kvapi"
	"github.com/raftlab/raftlab/shardkv/shardapi"
)

// WrongGroup says that the group does not serve the request's shard just now.
// It speaks for one attempt: ask the controller, and retry with the same identity.
const WrongGroup kvapi.Code = "WRONG_GROUP"

// Request is any request of package kvapi but a Register, which names no shard.
type Request kvapi.Request

// Registration opens a session in one shard.
type Registration struct {
	Shard  int
	Window int // as in a [kvapi.Request]
}

// IsValid reports whether any group could open such a session.
func (r Registration) IsValid() bool { return isShard(r.Shard) && r.request().Validate() == nil }

func (r Registration) request() kvapi.Request {
	return kvapi.Request{Command: kvapi.Command{Op: kvapi.Register}, Window: r.Window}
}

func isShard(shard int) bool { return 0 <= shard && shard < shardapi.NShards }

// ShardFor returns the shard that a request is for.
func ShardFor(request kvapi.Request) int {
	switch request.Command.Op {
	case kvapi.KeepAlive, kvapi.Close, kvapi.Expire, kvapi.Status:
		return shardOfSession(request.Session)
	default:
		return shardapi.ShardOf(request.Command.Key)
	}
}

func shardOfSession(id kvapi.SessionID) int { return int(id % shardapi.NShards) }

// run decides whose shard it is here, and not when the request arrives: a
// configuration may get into the log between the two. A refusal leaves no
// trace in the session, so that the next owner takes the retry as new.
func (g *Machine) run(index int, request kvapi.Request) kvapi.Reply {
	switch shard := ShardFor(request); {
	case request.Command.Op == kvapi.Register:
		return g.pass(index, kvapi.Malformed)
	case !g.rules.Serves(g.Placement, shard):
		return g.pass(index, WrongGroup)
	case request.Command.Op.IsBusiness() && shardOfSession(request.Session) != shard:
		return g.pass(index, kvapi.Malformed)
	default:
		return g.store.Apply(index, request)
	}
}

// register gives out 8, 18, 28 and so on for shard 8. Only a shard's one owner
// has its allocator, so no two groups can give out the same id.
func (g *Machine) register(index int, r Registration) kvapi.Reply {
	if !g.rules.Serves(g.Placement, r.Shard) {
		return g.pass(index, WrongGroup)
	}
	id := g.lastIDs[r.Shard] + 1
	for shardOfSession(id) != r.Shard {
		id++
	}
	g.store.State().LastID, g.lastIDs[r.Shard] = id-1, id // the store gives out the one after its last
	return g.store.Apply(index, r.request())
}

// Query answers a [Request] that is a Read or a Status, if its shard is served here.
func (g *Machine) Query(entry Entry) kvapi.Reply {
	request := kvapi.Request(entry.(Request))
	if !g.rules.Serves(g.Placement, ShardFor(request)) {
		return kvapi.Reply{Code: WrongGroup}
	}
	return g.store.Query(request)
}
