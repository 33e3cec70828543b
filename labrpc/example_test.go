package labrpc_test

import (
	"fmt"

	"github.com/raftlab/raftlab/labrpc"
)

type Account struct{ balance int }

func (a *Account) Deposit(amount int, balance *int) {
	a.balance += amount
	*balance = a.balance
}

// A call that fails may have run, so to retry it is to risk running it twice.
func Example() {
	net := labrpc.MakeNetwork()
	defer net.Cleanup()
	server := labrpc.MakeServer()
	server.AddService(labrpc.MakeService(&Account{balance: 100}))
	net.AddServer("bank", server)
	end := net.Dial("alice", "bank")

	net.DropNextReply(labrpc.Link{To: "alice"})
	var balance int
	for !end.Call("Account.Deposit", 10, &balance) {
		fmt.Println("no answer; trying again")
	}
	fmt.Println(balance)
	// Output:
	// no answer; trying again
	// 120
}
