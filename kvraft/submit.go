package kvraft

import (
	"github.com/raftlab/raftlab/kvraft/kvapi"
	"github.com/raftlab/raftlab/kvraft/machine"
)

// Submit is the RPC handler: it serves one attempt at a request.
//
// It makes no decision about duplicates. Two attempts can pass through here
// before either is applied, or through two different leaders, so only the
// state machine is in a position to tell.
func (kv *KVServer) Submit(request *kvapi.Request, reply *kvapi.Reply) {
	if result, code := kv.serve(*request); code == kvapi.OK {
		*reply = result
	} else {
		*reply = kvapi.Reply{Code: code}
	}
}

func (kv *KVServer) serve(request kvapi.Request) (kvapi.Reply, kvapi.Code) {
	if request.Validate() != nil {
		return kvapi.Reply{}, kvapi.Malformed
	}
	if machine.IsQuery(request) {
		return kv.replica.Read(request)
	}
	if saved, hit := kv.shortcut(request); hit {
		return saved, kvapi.OK
	}
	return kv.replica.Submit(request)
}

func (kv *KVServer) shortcut(request kvapi.Request) (saved kvapi.Reply, hit bool) {
	if kv.options.LeaderShortcut && kv.replica.Leads() {
		kv.replica.Inspect(func() { saved, hit = kv.options.Machine.Recall(request) })
	}
	return saved, hit
}
