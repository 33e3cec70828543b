package ping

import (
	"fmt"
	"math/rand"
	"testing"
	"time"

	"example.org/course/labrpc"
)

type Beat struct{ Term int }

type peer struct{}

func (peer) AppendEntries(_ string, args, reply *Beat) {
	fmt.Println("heard")
	reply.Term = args.Term
}

// Server 0 sends three heartbeats: one arrives, one meets a cut link, and one a server that is down.
func TestPing(t *testing.T) {
	network := labrpc.MakeNetwork()
	connect := func(name string, to int) *labrpc.ClientEnd {
		end := network.MakeEnd(name)
		network.Connect(name, to)
		return end
	}
	toFollower := connect("a", 1)
	go func() {
		for i := 0; i < 3; i++ {
			time.Sleep(time.Second)
			toFollower.Call("AppendEntries", &Beat{Term: 4}, new(Beat))
		}
	}()
	network.AddServer(0, &labrpc.Server{Receiver: peer{}})
	network.AddServer(1, &labrpc.Server{Receiver: peer{}})
	network.Enable("a", true)
	time.Sleep(1500 * time.Millisecond)
	network.Enable("a", false)
	time.Sleep(time.Second)
	network.DeleteServer(1)
	time.Sleep(time.Second)

	client := connect("b", 0)
	network.Enable("b", true)
	client.Call("AppendEntries", new(Beat), new(Beat))
	t.Fatal("it drew ", rand.Int())
}
