//go:build !alone

// Command adapter is the worker of a starter: it joins the module's raft and
// kvraft to the lab's scenarios. The tests build and start it by themselves.
package main

import (
	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/lab/adapt"
	_ "github.com/raftlab/raftlab/lab/tests/raft"
	"github.com/raftlab/raftlab/lab/worker"
	"github.com/raftlab/raftlab/raft"
	"github.com/raftlab/raftlab/raft/raftapi"
)

var implementation = lab.Implementation{Raft: startRaft, Contract: lab.Contract{Snapshots: true}}

func main() {
	_, implementation.Membership = any(new(raft.Raft)).(raftapi.Reconfigurable)
	worker.Main(implementation)
}

func startRaft(boot lab.Boot) lab.Node {
	persister, applyCh := adapt.Persister(boot), make(chan raftapi.ApplyMsg)
	return adapt.Bare(raft.Make(boot.Peers, boot.Me, persister, applyCh), persister, applyCh)
}
