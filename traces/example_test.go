package traces_test

import (
	"fmt"
	"log"

	"github.com/raftlab/raftlab/traces"
)

func Example() {
	played, err := traces.Play("my lesson", []byte(`
		cluster 3
		elect n1
		register alice
		# The reply is lost.
		lose next reply to alice
		alice append name A
		expect alice got OK
	`))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(traces.Narrate(played))
	fmt.Println(traces.Verdict(played))
	// Output:
	// my lesson
	// =========
	// > cluster 3
	// > elect n1
	//     n2 n3 grant n1 a vote
	//     n1 leads term 1
	//     │ n1     leader in term 1
	//     │ n2 n3  follower in term 1, voted for n1
	// > register alice
	//     alice sends register to n1
	//     n1 n2 n3 apply 1: register
	//     alice gets s1 from n1
	//     │ n1 n2 n3  log 1@1, commit 1
	//     │ n1 n2 n3  B={}  D[s1]=(0, -, -)  a=1
	//
	// The reply is lost.
	//
	// > lose next reply to alice
	// > alice append name A
	//     alice sends (s1, 1, append name A) to n1
	//     n1 n2 n3 apply 2: (s1, 1, append name A)
	//     lost (dropped): reply from n1 to alice
	//     alice hears nothing from n1
	//     │ n1 n2 n3  log 1@1 2@1, commit 2
	//     │ n1 n2 n3  B={name=A}  D[s1]=(1, append name A, OK)  a=2
	// > expect alice got OK
	//
	// FAIL  Expectation: line 8: the answer to alice: wanted OK, got nothing
	// fail
}
