package lab

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"github.com/raftlab/raftlab/internal/lab/check"
	"github.com/raftlab/raftlab/internal/lab/choice"
	"github.com/raftlab/raftlab/internal/lab/fault"
	"github.com/raftlab/raftlab/internal/lab/probe"
	"github.com/raftlab/raftlab/internal/lab/sim"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/labrpc"
)

const (
	// latency is the least time that a packet takes. If calls were free, a
	// caller that never pauses would do endless work in one instant.
	latency = 500 * time.Microsecond
	// shutdownGrace is how long killed goroutines get to notice.
	shutdownGrace = 3 * time.Second
)

// Cluster is the groups, plain servers, clients and network of one run. Only
// the script's goroutine may use it.
type Cluster struct {
	// Net carries the packets. Play faults through [Cluster.Moves], so that the
	// record shows them.
	Net *labrpc.Network
	// Servers is the first group, the one that [Config] describes.
	Servers []*Server

	config   Config
	dice     *rand.Rand
	began    time.Time
	lifetime context.Context
	end      context.CancelFunc

	groups  []*Group
	all     []*Server
	byName  map[string]*Server
	clients map[string]*Client
	owners  int
	clerks  int // how many have been made
	// senders holds the running incarnations by name, for goroutines other than the script's.
	senders sync.Map

	scheduler scheduler
	recorder  recorder
	moves     *fault.Player
	faults    FaultCounts
	landmarks check.Landmarks
	checks    []record.Check
	heldBack  []*hold // the latest, for a failure to quote

	proposals  map[any]*Proposal // by command
	calls      []record.Event    // the clients' calls and returns
	operations int
	// interruptAt, if set, is when the step that is being played is cut short.
	interruptAt *time.Duration
}

func newCluster(config Config) *Cluster {
	choices := config.Choices
	if choices == nil {
		choices = &Choices{Seed: config.Seed}
	}
	c := &Cluster{
		config:    config,
		dice:      choices.Dice(choice.Cluster),
		began:     time.Now(),
		byName:    map[string]*Server{},
		clients:   map[string]*Client{},
		scheduler: newScheduler(),
		recorder:  newRecorder(config.Sink),
		proposals: map[any]*Proposal{},
	}
	c.lifetime, c.end = context.WithCancel(context.Background())
	c.Net = labrpc.New(labrpc.Config{
		Latency: latency, Manual: true, Observe: c.observePacket, Sending: probe.Sending, Leaving: c.packetLeaving, Go: c.runHandler,
		Dice: func(link labrpc.Link) *rand.Rand { return choices.Dice(choice.Link(link.From, link.To)) },
	})
	c.moves = fault.NewPlayer(target{c}, c.Net)
	c.Servers = c.newGroup(GroupConfig{"n", config.Servers, config.Node, config.SnapshotEvery, config.MaxRaftState}).Servers
	return c
}

func (c *Cluster) shutDown() {
	for _, s := range c.all {
		if s.Up() {
			s.running.halt()
			s.running.kill()
		}
	}
	c.end()
	c.Net.Cleanup()
	time.Sleep(shutdownGrace)
}

// Now returns the virtual time since the run began.
func (c *Cluster) Now() time.Duration { return time.Since(c.began) }

// Context is done when the run is over. Goroutines of a script should heed it.
func (c *Cluster) Context() context.Context { return c.lifetime }

// Server returns the server called name, or nil.
func (c *Cluster) Server(name string) *Server { return c.byName[name] }

// AllServers returns those of every group, and the plain ones.
func (c *Cluster) AllServers() []*Server { return slices.Clone(c.all) }

// Leader returns the one of the servers, or of the first group if none is given,
// that is up and leads the highest term. It may have been deposed without knowing.
func (c *Cluster) Leader(among ...*Server) *Server {
	if len(among) == 0 {
		among = c.Servers
	}
	var leader *Server
	for _, s := range among {
		if s.Leads() && (leader == nil || s.Term() > leader.Term()) {
			leader = s
		}
	}
	return leader
}

// LastApplied is [Group.LastApplied] of the first group.
func (c *Cluster) LastApplied() int { return c.groups[0].LastApplied() }

// Names returns the names of servers.
func Names(servers ...*Server) []string {
	names := make([]string, len(servers))
	for i, s := range servers {
		names[i] = s.Name
	}
	return names
}

// Note puts a remark in the record, where a failure may quote it.
func (c *Cluster) Note(format string, args ...any) {
	c.Emit(record.Event{Kind: record.Note, Text: fmt.Sprintf(format, args...)})
}

func (c *Cluster) newOwner(name string) sim.Owner {
	c.owners++
	return sim.Owner{ID: c.owners, Name: name}
}
