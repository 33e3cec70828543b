package raftapi_test

import (
	"fmt"

	"github.com/raftlab/raftlab/raft/raftapi"
)

// A crash keeps what was saved before it, and nothing after.
func ExamplePersister_Copy() {
	disk := raftapi.MakePersister()
	disk.Save([]byte("term 3"), []byte("balance 110"))

	afterCrash := disk.Copy()
	disk.Save([]byte("term 4"), nil)

	fmt.Printf("%s, %s\n", afterCrash.ReadRaftState(), afterCrash.ReadSnapshot())
	fmt.Println(disk.RaftStateSize(), disk.SnapshotSize())
	// Output:
	// term 3, balance 110
	// 6 0
}
