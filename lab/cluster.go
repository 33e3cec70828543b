package lab

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/raftlab/raftlab/lab/internal/sim"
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

// Cluster is the servers, clients and network of one run. Only the script's
// goroutine may use it.
type Cluster struct {
	// Net plays faults on packets. Cut it with [Cluster.Partition] and
	// [Cluster.Cut], so that the record shows the cut.
	Net     *labrpc.Network
	Servers []*Server

	config      Config
	dice        *rand.Rand
	began       time.Time
	lifetime    context.Context
	end         context.CancelFunc
	byName      map[string]*Server
	owners      int
	peerCalls   int // since the last check for a storm
	countedFrom time.Duration

	scheduler scheduler
	recorder  recorder
	landmarks landmarks
	faults    FaultCounts
	checks    []record.Check

	leaders     map[int]*reign      // by term
	answersSent map[int]record.Clue // the replies on their way between servers, by ID
	log         commonLog
	proposals   map[any]*Proposal // by command
	calls       []record.Event    // the clients' calls and returns
	operations  int
}

func newCluster(config Config) *Cluster {
	c := &Cluster{
		config:      config,
		dice:        rand.New(rand.NewPCG(config.Seed, 0)),
		began:       time.Now(),
		byName:      map[string]*Server{},
		scheduler:   newScheduler(),
		recorder:    recorder{sink: config.Sink},
		leaders:     map[int]*reign{},
		answersSent: map[int]record.Clue{},
		log:         commonLog{slots: map[int]*slot{}},
		proposals:   map[any]*Proposal{},
	}
	c.lifetime, c.end = context.WithCancel(context.Background())
	c.Net = labrpc.New(labrpc.Config{
		Seed: config.Seed, Latency: latency, Manual: true,
		Observe: c.observePacket, Leaving: c.packetLeaving, Go: c.runHandler,
	})
	for i := range config.Servers {
		s := &Server{Name: fmt.Sprintf("n%d", i+1), Index: i, cluster: c}
		c.Servers = append(c.Servers, s)
		c.byName[s.Name] = s
	}
	return c
}

// bootAll starts the servers at instants of their own, because many seed
// their election timeouts from the clock.
func (c *Cluster) bootAll() {
	for _, s := range c.Servers {
		s.boot(record.Boot, "starts")
	}
}

func (c *Cluster) shutDown() {
	for _, s := range c.Servers {
		if s.Up() {
			s.life.halt()
			s.life.bury()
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

// Leader returns the one of the servers, or of all if none is given, that is
// up and leads the highest term. It may have been deposed without knowing.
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

// Names returns the names of servers.
func Names(servers ...*Server) []string {
	names := make([]string, len(servers))
	for i, s := range servers {
		names[i] = s.Name
	}
	return names
}

// Partition splits the named servers and clients into groups that cannot
// reach each other, and mends all other cuts. A name in no group reaches all.
func (c *Cluster) Partition(groups ...[]string) {
	c.Net.Partition(groups...)
	sides := make([]string, len(groups))
	for i, group := range groups {
		sides[i] = strings.Join(group, " ")
	}
	c.recordCuts("partition " + strings.Join(sides, " | "))
}

// Cut takes down more links, each in one direction only.
func (c *Cluster) Cut(links ...labrpc.Link) {
	c.Net.Cut(links...)
	arrows := make([]string, len(links))
	for i, link := range links {
		arrows[i] = link.From + "→" + link.To
	}
	c.recordCuts("cut " + strings.Join(arrows, " "))
}

// Heal mends every cut.
func (c *Cluster) Heal() {
	if len(c.Net.Cuts()) > 0 {
		c.Net.Heal()
		c.recordCuts("the network heals")
	}
}

func (c *Cluster) recordCuts(text string) {
	var cuts []record.Link
	for _, cut := range c.Net.Cuts() {
		cuts = append(cuts, record.Link(cut))
	}
	if len(cuts) > 0 {
		c.faults.Partitions++
	}
	c.mark(record.Event{Kind: record.Partition, Text: text, Cuts: slices.Clip(cuts)}, text)
}

// Note puts a remark in the record, where a failure may quote it.
func (c *Cluster) Note(format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	c.mark(record.Event{Kind: record.Note, Text: text}, text)
}

func (c *Cluster) newOwner(name string) sim.Owner {
	c.owners++
	return sim.Owner{ID: c.owners, Name: name}
}

func (c *Cluster) dialAll(from string) []*labrpc.ClientEnd {
	ends := make([]*labrpc.ClientEnd, len(c.Servers))
	for i, s := range c.Servers {
		ends[i] = c.Net.Dial(from, s.Name)
	}
	return ends
}
