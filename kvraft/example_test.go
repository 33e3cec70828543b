package kvraft_test

import (
	"context"
	"fmt"

	"github.com/raftlab/raftlab/kvraft"
	"github.com/raftlab/raftlab/kvraft/kvapi"
	"github.com/raftlab/raftlab/labrpc"
	"github.com/raftlab/raftlab/raft/raftapi"
)

// The reply to a deposit is lost. The clerk retries, and the deposit still
// counts once.
func Example() {
	net := labrpc.MakeNetwork()
	defer net.Cleanup()
	kv := kvraft.StartKVServer([]*labrpc.ClientEnd{net.Dial("n1", "n1")}, 0, raftapi.MakePersister(), -1)
	defer kv.Kill()
	server := labrpc.MakeServer()
	server.AddService(labrpc.MakeService(kv))
	server.AddService(labrpc.MakeService(kv.Raft()))
	net.AddServer("n1", server)
	kv.Raft().Campaign() // rather than wait for its timer

	clerk := kvraft.MakeClerk([]*labrpc.ClientEnd{net.Dial("alice", "n1")})
	clerk.Put("balance", "100")

	net.DropNextReply(labrpc.Link{To: "alice"})
	result, err := clerk.Do(context.Background(), kvapi.Command{Op: kvapi.Add, Key: "balance", Amount: 10})
	fmt.Println(result.Value, err)
	fmt.Println(clerk.Get("balance"))
	// Output:
	// 110 <nil>
	// 110
}
