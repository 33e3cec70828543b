package shardkv

import (
	"github.com/raftlab/raftlab/kvraft/kvapi"
	"github.com/raftlab/raftlab/kvraft/machine"
	"github.com/raftlab/raftlab/kvraft/rsm"
	"github.com/raftlab/raftlab/shardkv/group"
)

// RegisterRPC is the name of [KVServer.Register].
const RegisterRPC = "KVServer.Register"

// WrongGroup is the answer of a group that does not serve the request's shard.
const WrongGroup = group.WrongGroup

var (
	registerRPC = rsm.RPC[group.Registration, kvapi.Reply]{Method: RegisterRPC, CodeOf: codeOf}
	submitRPC   = rsm.RPC[kvapi.Request, kvapi.Reply]{Method: kvapi.SubmitRPC, CodeOf: codeOf}
	receiveRPC  = rsm.RPC[group.Transfer, kvapi.Reply]{Method: "KVServer.Receive", CodeOf: codeOf}
)

func codeOf(reply kvapi.Reply) kvapi.Code { return reply.Code }

// Register is the RPC handler that opens a session in a shard.
func (s *KVServer) Register(r *group.Registration, reply *kvapi.Reply) {
	if r.IsValid() {
		*reply = replyOf(s.replica.Submit(*r))
	} else {
		reply.Code = kvapi.Malformed
	}
}

// Submit is the RPC handler for a client's other requests. It leaves it to the
// state machine to tell whether the request is new, and whether its shard is here.
func (s *KVServer) Submit(request *kvapi.Request, reply *kvapi.Reply) {
	if request.Validate() != nil {
		reply.Code = kvapi.Malformed
	} else if machine.IsQuery(*request) {
		*reply = replyOf(s.replica.Read(group.Request(*request)))
	} else if saved, hit := s.shortcut(*request); hit {
		*reply = saved
	} else {
		*reply = replyOf(s.replica.Submit(group.Request(*request)))
	}
}

func (s *KVServer) shortcut(request kvapi.Request) (saved kvapi.Reply, hit bool) {
	if s.options.KV.LeaderShortcut && s.replica.Leads() {
		s.replica.Inspect(func() { saved, hit = s.options.KV.Machine.Recall(request) })
	}
	return saved, hit
}

// replyOf gives the machine's result, or else the reason why there is none.
func replyOf(result kvapi.Reply, code kvapi.Code) kvapi.Reply {
	if code != kvapi.OK {
		return kvapi.Reply{Code: code}
	}
	return result
}

// Receive is the RPC handler for a transfer. It answers OK once this group has
// installed the shard, be it now or at an earlier attempt.
func (s *KVServer) Receive(t *group.Transfer, reply *kvapi.Reply) {
	switch p := s.Placement(); {
	case !s.replica.Leads():
		reply.Code = kvapi.NotLeader
	case !t.IsValid():
		reply.Code = kvapi.Malformed
	case t.Num > p.Config.Num:
		reply.Code = kvapi.NotSoFar
	case !s.options.Rules.Awaits(p, *t):
		reply.Code = kvapi.OK
	default:
		*reply = replyOf(s.replica.Submit(*t))
	}
}
