package lab

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/raftlab/raftlab/internal/lab/sim"
	"github.com/raftlab/raftlab/lab/record"
)

// longestHold is enough for any election.
const longestHold = 3 * time.Second

// Preemption holds back goroutines between two uses of a lock, as a busy machine may.
// Code that checks something, unlocks, and then acts on what it saw goes wrong there.
//
// The places at which a goroutine can be held are numbered from 0, in the order in which
// they are first reached. So a rare place has the same chance as a busy one, and a
// print that moves the lines changes nothing.
type Preemption struct {
	// At chooses the servers and the places.
	At func(server *Server, place int) bool
	// Until tells the event that lets a goroutine of this server go on.
	Until func(server *Server, e *record.Event) bool
	Dice  *rand.Rand
}

// place is a line, and the line that called its function. The second tells apart the uses of a helper.
type place struct{ at, from line }

type line struct {
	file   string
	number int
}

// callStack is enough of one to find its place.
type callStack [8]uintptr

// hold is one goroutine that is held back.
type hold struct {
	server *Server
	where  record.Remark
	since  time.Duration
	goOn   chan struct{}
}

// Preempting is a preemption that is in force.
type Preempting struct {
	Preemption
	stopObserving func()
	cluster       *Cluster

	mu      sync.Mutex
	numbers map[place]int
	known   map[callStack]int // because to look up a stack's lines is slow
	remarks []record.Remark   // by number
	isTried map[int]bool
	held    *hold // one at a time, or else little would happen meanwhile
}

// Preempt keeps up a preemption until it is stopped.
// It needs a worker's runtime, and does nothing elsewhere. Only one can be in force.
func (c *Cluster) Preempt(how Preemption) *Preempting {
	p := &Preempting{Preemption: how, cluster: c, numbers: map[place]int{}, known: map[callStack]int{}, isTried: map[int]bool{}}
	inForce.Store(p)
	sim.Gaps(gap)
	p.stopObserving = c.Observe(func(e *record.Event) {
		p.release(func(h *hold) bool { return p.Until(h.server, e) })
	})
	return p
}

// LetGo ends the hold, if there is one.
func (p *Preempting) LetGo() { p.release(func(*hold) bool { return true }) }

// Stop ends the hold, and the preemption.
func (p *Preempting) Stop() {
	sim.Gaps(nil)
	p.stopObserving()
	p.LetGo()
}

// inForce hands the preemption to the student's goroutines. The race detector cannot see the runtime's
// hook. So if that carried the value, the detector would report a race, and the student would be blamed.
var inForce atomic.Pointer[Preempting]

// gap runs in the student's goroutine.
func gap(pc uintptr) {
	p, owner := inForce.Load(), sim.Self().Owner
	sender, _ := p.cluster.senders.Load(owner.Name)
	in, _ := sender.(*incarnation)
	if in == nil || in.owner != owner {
		return
	}
	h := p.choose(in.server, pc)
	if h == nil {
		return
	}
	in.post(func() { p.cluster.noteHold(h) })
	select {
	case <-h.goOn:
	case <-time.After(longestHold):
		p.release(func(other *hold) bool { return other == h })
	}
}

// choose takes one of the first few visits to each chosen place, so that a busy place leaves time for the others.
func (p *Preempting) choose(server *Server, pc uintptr) *hold {
	calls := callStack{pc}
	runtime.Callers(5, calls[1:]) // from the lock or the channel outwards

	p.mu.Lock()
	defer p.mu.Unlock()
	number := p.numberOf(calls)
	if p.held != nil || p.isTried[number] || !p.At(server, number) || p.Dice.IntN(2) == 0 {
		return nil
	}
	p.isTried[number] = true
	p.held = &hold{server: server, where: p.remarks[number], goOn: make(chan struct{})}
	return p.held
}

func (p *Preempting) numberOf(calls callStack) int {
	if number, isKnown := p.known[calls]; isKnown {
		return number
	}
	// A deferred call is at its "defer", which the rest of the stack does not show.
	code, none := p.cluster.config.Code, make([]record.Place, 2)
	at, from := append(code.Callers(calls[:1]), none...)[0], append(code.Callers(calls[1:]), none...)
	at.Function = from[0].Function
	where := place{line{at.File, at.Line}, line{from[1].File, from[1].Line}}
	if _, isKnown := p.numbers[where]; !isKnown {
		p.numbers[where] = len(p.remarks)
		p.remarks = append(p.remarks, record.Remark{At: at, From: from[1], IsAside: true})
	}
	p.known[calls] = p.numbers[where]
	return p.known[calls]
}

func (p *Preempting) release(isDue func(*hold) bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.held != nil && isDue(p.held) {
		close(p.held.goOn)
		p.held = nil
	}
}

func (c *Cluster) noteHold(h *hold) {
	const quoted = 3
	h.since = c.Now()
	c.heldBack = append(c.heldBack[max(0, len(c.heldBack)-quoted+1):], h)
	c.Emit(record.Event{Kind: record.Note, Node: h.server.Name, Text: "a goroutine of " + h.server.Name + " is held back", Place: &h.where.At})
}

// holdRemarks tells of the latest holds, since a failure after one is likely to be about that gap.
func (c *Cluster) holdRemarks() (remarks []record.Remark) {
	for _, h := range c.heldBack {
		remark := h.where
		remark.Text = fmt.Sprintf("from %s on, the lab held back a goroutine of %s", record.Clock(h.since), h.server.Name)
		remarks = append(remarks, remark)
	}
	return remarks
}
