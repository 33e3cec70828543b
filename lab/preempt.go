package lab

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync"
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

type visitor struct {
	server *Server
	place  int
}

// hold is one goroutine that is held back.
type hold struct {
	server *Server
	where  record.Remark
	since  time.Duration
	goOn   chan struct{}
}

type preempting struct {
	Preemption
	cluster *Cluster

	mu      sync.Mutex
	numbers map[place]int
	known   map[callStack]int // because to look up a stack's lines is slow
	remarks []record.Remark   // by number
	visits  map[visitor]int
	holds   []*hold
}

// Preempt keeps up a preemption until stop is called, which lets every goroutine go on.
// It needs a worker's runtime, and does nothing elsewhere. Only one can be in force.
func (c *Cluster) Preempt(how Preemption) (stop func()) {
	p := &preempting{Preemption: how, cluster: c, numbers: map[place]int{}, known: map[callStack]int{}, visits: map[visitor]int{}}
	sim.Gaps(p.gap)
	stopObserving := c.Observe(func(e *record.Event) {
		p.release(func(h *hold) bool { return p.Until(h.server, e) })
	})
	return func() {
		sim.Gaps(nil)
		stopObserving()
		p.release(func(*hold) bool { return true })
	}
}

// gap runs in the student's goroutine.
func (p *preempting) gap(pc uintptr) {
	owner := sim.Self().Owner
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

// choose takes the nth visit to a chosen place one time in n, so that a busy place cannot stop all work.
func (p *preempting) choose(server *Server, pc uintptr) *hold {
	calls := callStack{pc}
	runtime.Callers(5, calls[1:]) // from the lock or the channel outwards

	p.mu.Lock()
	defer p.mu.Unlock()
	v := visitor{server, p.numberOf(calls)}
	if !p.At(server, v.place) {
		return nil
	}
	if p.visits[v]++; p.Dice.IntN(p.visits[v]) > 0 {
		return nil
	}
	h := &hold{server: server, where: p.remarks[v.place], goOn: make(chan struct{})}
	p.holds = append(p.holds, h)
	return h
}

func (p *preempting) numberOf(calls callStack) int {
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
		p.remarks = append(p.remarks, record.Remark{At: at, From: from[1]})
	}
	p.known[calls] = p.numbers[where]
	return p.known[calls]
}

func (p *preempting) release(isDue func(*hold) bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.holds = slices.DeleteFunc(p.holds, func(h *hold) bool {
		due := isDue(h)
		if due {
			close(h.goOn)
		}
		return due
	})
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
