package worker_test

import (
	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/lab/adapt"
	_ "github.com/raftlab/raftlab/lab/tests/raft"
	"github.com/raftlab/raftlab/lab/worker"
	"github.com/raftlab/raftlab/raft"
	"github.com/raftlab/raftlab/raft/raftapi"
)

// This is the whole main function of a worker. It ends the process, so go test
// only compiles it.
func ExampleMain() {
	worker.Main(lab.Implementation{
		Raft: func(boot lab.Boot) lab.Node {
			persister, applyCh := adapt.Persister(boot), make(chan raftapi.ApplyMsg)
			return adapt.Bare(raft.Make(boot.Peers, boot.Me, persister, applyCh), persister, applyCh)
		},
		Contract: lab.Contract{Snapshots: true},
	})
}
