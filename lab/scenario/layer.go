package scenario

import (
	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/labrpc"
)

// layer is a piece of an implementation that can be run as a server.
type layer struct {
	name string
	// base is the network at its best.
	base labrpc.Faults
	// node returns what starts a server, or nil if the implementation lacks the layer.
	node func(*run) func(lab.Boot) lab.Node
}

var (
	// As in the course, a call over a dead link can take 7 s to fail in the Raft tests only.
	raftLayer = layer{"raft", labrpc.Faults{}.WithLongDelays(), func(r *run) func(lab.Boot) lab.Node { return r.impl.Raft }}
	rsmLayer  = layer{"rsm", labrpc.Faults{}, replicateCounters}
	kvLayer   = layer{"kv", labrpc.Faults{}, func(r *run) func(lab.Boot) lab.Node { return r.impl.KV }}

	// The scenarios of these layers start their servers themselves.
	singleLayer     = layer{"kvsrv", labrpc.Faults{}, func(r *run) func(lab.Boot) lab.Node { return r.impl.Single.Server }}
	lockLayer       = layer{"lock", labrpc.Faults{}, lockServer}
	controllerLayer = layer{"controller", labrpc.Faults{}, func(r *run) func(lab.Boot) lab.Node { return r.impl.Sharded.Controller }}
	shardLayer      = layer{"shardkv", labrpc.Faults{}, shardController}
)
