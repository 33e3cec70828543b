package controller_test

import (
	"fmt"

	"github.com/raftlab/raftlab/shardkv/controller"
)

// A Join that reaches the log twice makes one configuration.
func Example() {
	m := controller.New(controller.ByGID)
	session := m.Apply(1, controller.Register{}).Session
	join := controller.Request{Session: session, Seq: 1, Change: controller.Change{Join: map[int][]string{1: {"a"}, 2: {"b"}}}}
	m.Apply(2, join)
	m.Apply(3, join)

	latest := m.Query(controller.ReadConfig{Num: -1}).Config
	fmt.Println(latest.Num, latest.Shards)
	// Output: 1 [1 1 1 1 1 2 2 2 2 2]
}
