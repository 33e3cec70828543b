package kvapi_test

import (
	"errors"
	"fmt"

	"github.com/raftlab/raftlab/kvraft/kvapi"
)

func ExampleRequest_Validate() {
	deposit := kvapi.Command{Op: kvapi.Add, Key: "balance", Amount: 10}

	request := kvapi.Request{Session: 1, Seq: 1, Command: deposit}
	fmt.Println(request, request.Validate())

	request.Seq = 0
	err := request.Validate()
	fmt.Println(err, errors.Is(err, kvapi.Malformed))
	// Output:
	// (s1, 1, add balance 10) <nil>
	// MALFORMED: sequence number 0 is below 1 true
}
