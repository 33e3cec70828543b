package linearizability_test

import (
	"fmt"

	"github.com/raftlab/raftlab/linearizability"
)

// A server with no session table applies a retried Append a second time.
func Example() {
	var recorder linearizability.Recorder

	done := recorder.Call("alice", linearizability.Input{Kind: linearizability.Append, Key: "name", Value: "A"})
	done(linearizability.Output{Outcome: linearizability.OK})
	done = recorder.Call("bob", linearizability.Input{Kind: linearizability.Get, Key: "name"})
	done(linearizability.Output{Outcome: linearizability.OK, Value: "AA"})

	result := linearizability.Check(recorder.History(), linearizability.Options{})
	fmt.Println(result.Explain())
	// Output:
	// not linearizable: applied twice on key name: saw AA; possible: A
	// No order of these operations gives these answers, whichever others ran:
	//   operation 1  alice  [1, 2]  append name A → ok
	//   operation 2  bob    [3, 4]  get name → AA  ← impossible
	// The answer fits if append name A (operation 1) took effect twice.
}
