package group_test

import (
	"fmt"

	"github.com/raftlab/raftlab/kvraft/machine"
	"github.com/raftlab/raftlab/shardkv/group"
	"github.com/raftlab/raftlab/shardkv/shardapi"
)

// Shard 8 moves from group 1 to group 2, which serves it only once it has arrived.
func Example() {
	from := group.New(1, machine.New(machine.Sessions{}), group.SafeRules{})
	to := group.New(2, machine.New(machine.Sessions{}), group.SafeRules{})
	for _, g := range []*group.Machine{from, to} {
		g.Apply(1, group.NextConfig{Num: 1, Shards: [shardapi.NShards]int{8: 1}})
		g.Apply(2, group.NextConfig{Num: 2, Shards: [shardapi.NShards]int{8: 2}})
	}

	fmt.Println(to.Apply(3, group.Registration{Shard: 8}).Code)
	to.Apply(4, from.Outbox[0].Transfer)
	fmt.Println(to.Apply(5, group.Registration{Shard: 8}).Session)
	// Output:
	// WRONG_GROUP
	// s8
}
