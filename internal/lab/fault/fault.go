// Package fault is the steps of a script that happen to a cluster's network and
// processes. Scenarios and the random fault test play them too.
//
// A [Move] is data. It prints as the line of script that plays it, [Read] turns
// that line back into it, and a [Mixer] draws moves at random. Each move has
// its type, its words and its effect side by side in one file.
package fault

import (
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/labrpc"
)

// Move is one thing that happens to a cluster.
type Move interface {
	// String gives the line of script.
	String() string
	play(*Player)
}

// conditional is a move that cannot always be played.
type conditional interface {
	obstacle(*Player) error
}

// verbs has what reads each move, by its first word. The moves' files fill it.
var verbs = map[string]func(*reader) Move{}

// Verbs returns the moves' first words.
var Verbs = sync.OnceValue(func() []string { return slices.Sorted(maps.Keys(verbs)) })

// Cluster is what moves act on.
type Cluster interface {
	Emit(record.Event) record.Clue
	Settle()
	Await(limit time.Duration, done func() bool) bool
	// Process returns the server or the client with this name.
	Process(name string) Process
	// Server returns nil for a name that is no server's.
	Server(name string) Server
	// LeaderName returns the server that leads the latest term, or "".
	LeaderName() string
	// KindOf tells a packet's kind, in a run that is recorded.
	KindOf(*labrpc.Packet) record.MessageKind
}

// Process is a server or a client.
type Process interface {
	Up() bool
	Crash()
	Start()
}

// Server is what can be asked of, and done to, a server that is up.
type Server interface {
	Process
	Term() int
	Leads() bool
	// CrashAt has the server crash when it comes to a point for which now is true.
	CrashAt(now func(Point) bool)
	// IsBare is true where the lab itself reads applyCh.
	IsBare() bool
	SlowApplies(pause time.Duration)
	SkipSnapshot()
	// Clock is nil unless the server lets its clock be set.
	Clock() Clock
	// Pause stops the server's goroutines, and its clock if asked to. It needs a worker's runtime.
	Pause(clockToo bool) (resume func())

	CanChangeMembers() bool
	ChangeMembers(voters, learners []string)
	CanTransfer() bool
	Transfer(to string)

	// These serve while it is down too. Overwrite is only for then.
	Saved() (state, snapshot []byte)
	Overwrite(state, snapshot []byte)
	// Members returns the configuration that its group applied last, if any.
	Members() (voters, learners []string)
}

// Clock is a server's own time.
type Clock interface {
	Freeze()
	Resume()
	SetClockRate(rate float64)
}

// Player plays moves on one cluster, and keeps those that stay in force.
type Player struct {
	cluster Cluster
	net     *labrpc.Network

	interceptions []*Interception
	inForce       []*Interception
	frozen        map[string][]*labrpc.Packet // with what has come for each meanwhile
	thaw          map[string]func()           // what ends each one's freeze or pause
	steer         func(*labrpc.Packet, record.MessageKind) labrpc.Fate
	steered       *labrpc.Packet // the latest that steer has lost or held
	pausedToSteer []string
	remembering   *Selector
	remembered    map[labrpc.Link][]*labrpc.Packet
	armed         map[string]bool // by CrashAt
	slowed        map[string]bool
	rates         map[string]float64 // of the clocks that have been set
	last          string             // the move played before this one
}

// NewPlayer returns the player of a cluster on net.
func NewPlayer(cluster Cluster, net *labrpc.Network) *Player {
	p := &Player{cluster: cluster, net: net, frozen: map[string][]*labrpc.Packet{}, armed: map[string]bool{}, slowed: map[string]bool{}}
	p.rates, p.thaw, p.remembered = map[string]float64{}, map[string]func(){}, map[labrpc.Link][]*labrpc.Packet{}
	net.Intercept(p.fateOf)
	return p
}

// Play records a move and plays it. If the move cannot happen, Play says why
// and does neither.
func (p *Player) Play(move Move) error {
	if c, ok := move.(conditional); ok {
		if err := c.obstacle(p); err != nil {
			return err
		}
	}
	text := move.String()
	p.cluster.Emit(record.Event{Kind: record.Move, Text: text})
	move.play(p)
	p.last = text
	return nil
}

// Try plays a move if it can happen. It is for schedules that only want its
// outcome, such as a server that is down, however that came about.
func (p *Player) Try(move Move) { _ = p.Play(move) }

// running is the obstacle to a move that needs a server to be up.
func (p *Player) running(name string) error {
	if !p.cluster.Process(name).Up() {
		return fmt.Errorf("%s is down", name)
	}
	return nil
}
