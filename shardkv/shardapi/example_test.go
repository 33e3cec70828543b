package shardapi_test

import (
	"fmt"

	"github.com/raftlab/raftlab/shardkv/shardapi"
)

func ExampleShardOf() {
	fmt.Println(shardapi.ShardOf("balance"), shardapi.ShardOf("bob"), shardapi.ShardOf("name"), shardapi.ShardOf(""))
	// Output: 8 8 0 0
}
