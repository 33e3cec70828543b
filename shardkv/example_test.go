package shardkv_test

import (
	"context"
	"fmt"

	"github.com/raftlab/raftlab/labrpc"
	"github.com/raftlab/raftlab/raft"
	"github.com/raftlab/raftlab/raft/raftapi"
	"github.com/raftlab/raftlab/shardkv"
)

// A key outlives the group that it was written to. Each cluster here is one server.
func Example() {
	net := labrpc.MakeNetwork()
	defer net.Cleanup()
	dial := func(server string) *labrpc.ClientEnd { return net.Dial("anyone", server) }
	serve := func(name string, service any, rf *raft.Raft) {
		server := labrpc.MakeServer()
		server.AddService(labrpc.MakeService(service))
		net.AddServer(name, server)
		rf.Campaign() // rather than wait for its timer
	}

	controllers := []*labrpc.ClientEnd{dial("controller")}
	controller := shardkv.StartController(controllers, 0, raftapi.MakePersister())
	defer controller.Kill()
	serve("controller", controller, controller.Raft())
	for i, name := range []string{"a", "b"} {
		group := shardkv.StartServer([]*labrpc.ClientEnd{dial(name)}, 0, raftapi.MakePersister(), -1, i+1, controllers, dial)
		defer group.Kill()
		serve(name, group, group.Raft())
	}

	ctx, admin, clerk := context.Background(), shardkv.MakeAdmin(controllers), shardkv.MakeClerk(controllers, dial)
	_ = admin.Join(ctx, map[int][]string{1: {"a"}})
	clerk.Put("name", "A")
	_ = admin.Join(ctx, map[int][]string{2: {"b"}})
	_ = admin.Leave(ctx, []int{1})

	config, _ := admin.Query(ctx, -1)
	fmt.Println(config.Shards, shardkv.MakeClerk(controllers, dial).Get("name"))
	// Output: [2 2 2 2 2 2 2 2 2 2] A
}
