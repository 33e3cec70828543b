package rsm_test

import (
	"fmt"

	"github.com/raftlab/raftlab/kvraft/rsm"
	"github.com/raftlab/raftlab/labrpc"
	"github.com/raftlab/raftlab/raft"
	"github.com/raftlab/raftlab/raft/raftapi"
)

// counter is a machine whose command is a number to add. Adding 0 only reads.
type counter struct{ applied, total int }

func (c *counter) Apply(index, amount int) int {
	c.applied, c.total = index, c.total+amount
	return c.total
}

func (c *counter) Query(int) int { return c.total }

func (c *counter) Snapshot() (index int, data []byte) {
	return c.applied, fmt.Append(nil, c.applied, c.total)
}

func (c *counter) Restore(data []byte) error {
	_, err := fmt.Sscan(string(data), &c.applied, &c.total)
	return err
}

// A cluster of one server restarts from a snapshot and the log that follows it.
func Example() {
	disk := raftapi.MakePersister()
	start := func() *rsm.Replica[int, int] {
		replica, err := rsm.Start(make([]*labrpc.ClientEnd, 1), 0, raft.NewStorage(disk), &counter{}, rsm.Options{})
		if err != nil {
			panic(err)
		}
		replica.Raft().Campaign() // rather than wait for its timer
		return replica
	}

	replica := start()
	fmt.Println(replica.Submit(100))
	replica.TakeSnapshot()
	fmt.Println(replica.Submit(10))
	replica.Kill()

	replica = start()
	defer replica.Kill()
	fmt.Println(replica.Read(0))
	// Output:
	// 100 OK
	// 110 OK
	// 110 OK
}
