// Package labrpc is a network inside one process. It carries remote procedure
// calls, and can lose, delay, reorder, duplicate, hold and partition them.
//
// A server needs one thing from it:
//
//	ok := end.Call("Raft.AppendEntries", &args, &reply)
//
// A test builds the network and plays the faults:
//
//	net := labrpc.New(labrpc.Config{Seed: 7})
//	server := labrpc.MakeServer()
//	server.AddService(labrpc.MakeService(receiver))
//	net.AddServer("n2", server)
//	end := net.Dial("n1", "n2")
//
//	net.SetFaults(labrpc.Link{}, labrpc.Unreliable())  // by chance, on every link
//	net.DropNextReply(labrpc.Link{From: "n2"})         // or one chosen packet
//	net.Partition([]string{"n1"}, []string{"n2"})
//
// Every message is serialised, so caller and handler share no memory. Each
// link draws its chances from a stream of its own, derived from the one seed.
// Inside a testing/synctest bubble all delays are virtual, and a run repeats.
package labrpc

import (
	"fmt"
	"math/rand/v2"
	"sync"
	"time"
)

// Config sets up a network. The zero value is a reliable one that runs itself.
type Config struct {
	Seed uint64
	// Dice, if set, gives each link its chances, in place of a stream of the seed.
	Dice func(Link) *rand.Rand
	// Latency is what every packet takes, between once and twice over, on
	// top of any fault. It never reorders a link.
	Latency time.Duration
	// Manual leaves the network still until its owner calls [Network.Route]
	// and [Network.DeliverNext], which makes the owner the scheduler.
	Manual bool
	// Observe hears what becomes of each packet. It must not call the network.
	Observe func(Event)
	// Sending runs in the sender's goroutine just before Leaving, and is shown
	// the packet, which has no ID yet.
	Sending func(*Packet)
	// Leaving runs in the sender's goroutine just as a packet has left,
	// before the sender can do anything else.
	Leaving func(link Link, isReply bool)
	// Go starts a handler for the named server. The default is a go statement.
	Go func(server string, handler func())
}

// Network joins ends to servers. Its methods are safe for concurrent use.
type Network struct {
	config Config
	codec  codec
	posted chan struct{} // has a token when there is something to route
	closed chan struct{}

	mu      sync.Mutex
	ends    map[string]*ClientEnd
	servers map[string]*Server
	links   links
	rules   []*rule

	outbox   []*Packet       // sent, and not yet routed
	arrivals arrivalQueue    // on their way
	held     []*Packet       // stopped until released
	handling map[int]*Packet // requests whose handler has not answered, by ID
	rewired  bool            // a link or a server has gone since the last routing
	pumping  bool

	lastPacket, lastArrival int
	calls                   int
	bytes                   int64
}

// New returns a network with no ends and no servers.
func New(config Config) *Network {
	if config.Go == nil {
		config.Go = func(_ string, handler func()) { go handler() }
	}
	if config.Dice == nil {
		config.Dice = seeded(config.Seed)
	}
	return &Network{
		config:   config,
		posted:   make(chan struct{}, 1),
		closed:   make(chan struct{}),
		ends:     map[string]*ClientEnd{},
		servers:  map[string]*Server{},
		links:    newLinks(config.Dice),
		handling: map[int]*Packet{},
	}
}

// MakeNetwork is [New] with the zero [Config].
func MakeNetwork() *Network { return New(Config{}) }

// Cleanup ends the network. Every call, waiting or new, returns false at once.
func (n *Network) Cleanup() {
	n.mu.Lock()
	defer n.mu.Unlock()
	if !n.isClosed() {
		close(n.closed)
	}
}

func (n *Network) isClosed() bool {
	select {
	case <-n.closed:
		return true
	default:
		return false
	}
}

// AddServer makes server answer under name, in place of any earlier one.
func (n *Network) AddServer(name any, server *Server) {
	n.rewire(func() { n.servers[fmt.Sprint(name)] = server })
}

// DeleteServer takes a server away. Nothing that it answers from now on leaves.
func (n *Network) DeleteServer(name any) {
	n.rewire(func() { delete(n.servers, fmt.Sprint(name)) })
}

// rewire makes a change that may strand calls which are inside a handler.
func (n *Network) rewire(change func()) {
	n.mu.Lock()
	defer n.mu.Unlock()
	change()
	n.rewired = true
	n.wake()
}

// GetCount returns how many requests have reached the named server.
func (n *Network) GetCount(name any) int {
	n.mu.Lock()
	defer n.mu.Unlock()
	if server := n.servers[fmt.Sprint(name)]; server != nil {
		return server.GetCount()
	}
	return 0
}

// GetTotalCount returns how many calls have been made, lost ones included.
func (n *Network) GetTotalCount() int {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.calls
}

// GetTotalBytes returns the encoded size of all requests and delivered replies.
// It leaves out gob's descriptions of types.
func (n *Network) GetTotalBytes() int64 {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.bytes
}
