package adapt_test

import (
	"fmt"
	"time"

	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/lab/adapt"
	"github.com/raftlab/raftlab/raft"
	"github.com/raftlab/raftlab/raft/raftapi"
)

// Any Raft with the course's Make becomes a node in two lines.
func Example() {
	node := func(boot lab.Boot) lab.Node {
		persister, applyCh := adapt.Persister(boot), make(chan raftapi.ApplyMsg)
		return adapt.Bare(raft.Make(boot.Peers, boot.Me, persister, applyCh), persister, applyCh)
	}
	lab.Run(lab.Config{Servers: 1, Node: node}, func(c *lab.Cluster) {
		alone := c.Servers[0]
		c.Await(time.Minute, alone.Leads)
		alone.Restart()
		fmt.Println("it restarts in term", alone.Term())
	})
	// Output: it restarts in term 1
}
