package raft_test

import (
	"fmt"

	"github.com/raftlab/raftlab/labrpc"
	"github.com/raftlab/raftlab/raft"
	"github.com/raftlab/raftlab/raft/raftapi"
)

// A cluster of one is its own majority. Its log outlives a restart.
func Example() {
	net := labrpc.MakeNetwork()
	defer net.Cleanup()
	peers, disk := []*labrpc.ClientEnd{net.Dial("n1", "n1")}, raftapi.MakePersister()

	for _, command := range []string{"before the crash", "after it"} {
		applyCh := make(chan raftapi.ApplyMsg)
		rf := raft.Make(peers, 0, disk, applyCh)
		rf.Campaign() // rather than wait for its timer

		index, term, _ := rf.Start(command)
		fmt.Println("term", term)
		for range index {
			msg := <-applyCh
			fmt.Println(msg.CommandIndex, msg.Command)
		}
		rf.Kill()
	}
	// Output:
	// term 1
	// 1 before the crash
	// term 2
	// 1 before the crash
	// 2 after it
}
