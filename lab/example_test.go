package lab_test

import (
	"fmt"
	"time"

	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/lab/adapt"
	"github.com/raftlab/raftlab/raft"
	"github.com/raftlab/raftlab/raft/raftapi"
)

// A command that has committed outlives its leader.
func Example() {
	node := func(boot lab.Boot) lab.Node {
		persister, applyCh := adapt.Persister(boot), make(chan raftapi.ApplyMsg)
		return adapt.Bare(raft.Make(boot.Peers, boot.Me, persister, applyCh), persister, applyCh)
	}
	result := lab.Run(lab.Config{Seed: 7, Servers: 3, Node: node}, func(c *lab.Cluster) {
		elected := func() bool { return c.Leader() != nil }
		c.Await(time.Minute, elected)
		c.Await(time.Minute, c.Leader().Propose().Committed)

		c.Leader().Crash()
		c.Await(time.Minute, elected)
		second := c.Leader().Propose()
		fmt.Println(c.Await(time.Minute, second.Committed), "at index", second.Index)
	})
	fmt.Println(result.Status)
	// Output:
	// true at index 2
	// pass
}
