package machine_test

import (
	"fmt"

	"github.com/raftlab/raftlab/kvraft/kvapi"
	"github.com/raftlab/raftlab/kvraft/machine"
)

// Two log slots hold one request. It runs once, and both get its result.
func Example() {
	replica := machine.New(machine.Sessions{})
	s := replica.Apply(1, kvapi.Request{Command: kvapi.Command{Op: kvapi.Register}}).Session

	deposit := kvapi.Request{Session: s, Seq: 1, Command: kvapi.Command{Op: kvapi.Add, Key: "balance", Amount: 10}}
	fmt.Println(replica.Apply(2, deposit).Result)
	fmt.Println(replica.Apply(3, deposit).Result)
	fmt.Println(replica.State().Data, replica.State().Applied)
	// Output:
	// 10
	// 10
	// map[balance:10] 3
}
