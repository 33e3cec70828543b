package kvsrv_test

import (
	"fmt"

	"github.com/raftlab/raftlab/kvsrv"
	"github.com/raftlab/raftlab/labrpc"
)

// The reply to an Append is lost. The clerk resends it, and gets the first result.
func Example() {
	net := labrpc.MakeNetwork()
	defer net.Cleanup()
	server := labrpc.MakeServer()
	server.AddService(labrpc.MakeService(kvsrv.StartKVServer()))
	net.AddServer("store", server)

	clerk := kvsrv.MakeClerk(net.Dial("alice", "store"))
	clerk.Put("name", "A")
	net.DropNextReply(labrpc.Link{To: "alice"})
	fmt.Println(clerk.Append("name", "B"), clerk.Get("name"))
	// Output: A AB
}
