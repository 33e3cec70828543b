package lab

import (
	"slices"

	"github.com/raftlab/raftlab/internal/lab/choice"
	"github.com/raftlab/raftlab/internal/lab/sim"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/labrpc"
)

// Client is a process outside the cluster. What it calls and what it is
// answered make the history that is checked for linearizability.
type Client struct {
	Name string
	// Ends reach the servers, in their order.
	Ends []*labrpc.ClientEnd

	// OnCrash and OnRestart, if set, run just after a move has done that to the client.
	OnCrash, OnRestart func()
	// OnPacket, if set, sees each packet that sets out from the client or for it.
	OnPacket func(p *labrpc.Packet, sent record.Clue)

	cluster  *Cluster
	owner    sim.Owner
	ends     *connections
	down     bool
	attempts *attempts // nil before its first operation
}

// NewClient connects a client to every server of the first group.
func (c *Cluster) NewClient(name string) *Client {
	cl := &Client{Name: name, cluster: c, owner: c.newOwner(name)}
	c.clients[name] = cl
	cl.connect()
	return cl
}

func (cl *Client) connect() {
	cl.ends = &connections{net: cl.cluster.Net, from: cl.Name}
	cl.Ends, cl.down = cl.ends.dialAll(cl.cluster.Servers), false
}

// Dial returns an end to any server, which works until the client next crashes.
func (cl *Client) Dial(server string) *labrpc.ClientEnd { return cl.ends.dial(server) }

// ClerkBoot returns what a clerk of this client's starts from.
func (cl *Client) ClerkBoot() ClerkBoot {
	cl.cluster.clerks++
	return ClerkBoot{Number: cl.cluster.clerks, Servers: slices.Clone(cl.Ends), Shuffled: choice.Shuffled(cl.cluster.dice, cl.Ends), Dial: cl.ends.dial}
}

// Go runs work in a goroutine of the client's, and does not wait. Once work
// has returned, then runs in the script's goroutine, unless the client has
// crashed in between. Then may call Go again, but must not let time pass.
func (cl *Client) Go(work, then func()) {
	owner := cl.owner
	cl.cluster.spawn(owner, work, func() {
		if cl.owner == owner {
			then()
		}
	})
}

func (cl *Client) crash() {
	cl.ends.hangUp()
	cl.owner.Retire(killGrace)
	cl.owner, cl.down = cl.cluster.newOwner(cl.Name), true
	cl.cluster.Emit(record.Event{Kind: record.Crash, Node: cl.Name})
	if cl.OnCrash != nil {
		cl.OnCrash()
	}
}

func (cl *Client) restart() {
	cl.connect()
	cl.cluster.Emit(record.Event{Kind: record.Restart, Node: cl.Name})
	if cl.OnRestart != nil {
		cl.OnRestart()
	}
}
