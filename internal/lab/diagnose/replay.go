package diagnose

import (
	"slices"
	"time"

	"github.com/raftlab/raftlab/internal/lab/probe"
	"github.com/raftlab/raftlab/lab/record"
)

// lingering is how long after an arrival a goroutine still counts as acting on
// it. The lab may pause it for a moment at each lock.
const lingering = 4 * time.Millisecond

// moment is a step or an event. Order numbers all of them.
type moment struct {
	order int
	step  *step
	event *record.Event
}

type step struct {
	Step
	order   int
	seq     int // of the last event before it
	process *process
	cause   *message // what it was acting on, or nil for a timer or a call by the lab
	sent    *message
}

// process is a client, or a server from a start to the next crash.
type process struct {
	name     string
	previous *process // the same server before its crash
	boot     []*step  // up to the return of Make
	started  *step    // nil for a client
	steps    []*step
	crashed  *record.Event
	// saysItLeads is GetState's last answer.
	saysItLeads bool

	history
}

// message is a request or a reply. A duplicate shares its original's sender.
type message struct {
	record.Message
	from, to       string
	sent           *record.Event
	sender         *step
	request, reply *message
	delivered      int // an order; 0 if it never was
	deliveredAt    *record.Event
	receiver       *process
	steps          []*step // that acted on it
	transitions    []*transition

	content
}

// goroutine remembers what one is acting on.
type goroutine struct {
	cause *message
	since time.Duration
	fixed bool // it is a handler, or a call by the lab
	last  *step
}

// replay joins the probe's steps to the record's events.
type replay struct {
	meanings       meanings
	moments        []moment
	groups         []*raftGroup
	processes      map[int]*process    // by owner
	latest         map[string]*process // by name
	messages       []*message
	byID           map[int]*message
	goroutines     map[uint64]*goroutine
	packets        map[int]*step // by the probe's number
	senders        map[int]*step // by message
	seq            int
	end            time.Duration
	recordsApplies bool
}

func newReplay(events []record.Event, steps []Step) *replay {
	r := &replay{
		processes: map[int]*process{}, latest: map[string]*process{}, byID: map[int]*message{},
		goroutines: map[uint64]*goroutine{}, packets: map[int]*step{}, senders: map[int]*step{}, meanings: meanings{},
	}
	for i := 0; i <= len(events); i++ {
		for ; len(steps) > 0 && steps[0].Events <= i; steps = steps[1:] {
			r.addStep(steps[0])
		}
		if i < len(events) {
			r.addEvent(&events[i])
		}
	}
	return r
}

func (r *replay) nextOrder() int { return len(r.moments) + 1 }

func (r *replay) addStep(raw Step) {
	if raw.Kind == probe.Routed {
		r.senders[raw.Message] = r.packets[raw.Packet]
		return
	}
	if raw.Owner == 0 { // a goroutine that an init function started
		return
	}
	p := r.processes[raw.Owner]
	if p == nil {
		p = &process{name: raw.Node, previous: r.latest[raw.Node]}
		r.processes[raw.Owner], r.latest[raw.Node] = p, p
	}
	if p.crashed != nil {
		return
	}
	s := &step{Step: raw, order: r.nextOrder(), seq: r.seq, process: p}
	if s.cause = r.causeOf(s); s.cause != nil {
		s.cause.steps = append(s.cause.steps, s)
	}
	switch p.steps = append(p.steps, s); s.Kind {
	case probe.Started:
		p.started, p.boot = s, slices.Clone(p.steps)
	case probe.Sent:
		r.packets[s.Packet] = s
	default:
	}
	r.moments, r.end = append(r.moments, moment{order: s.order, step: s}), max(r.end, s.At)
}

// causeOf goes by the goroutine where it can. One that is woken through a
// channel, as an event loop is, acts on what its server acted on just before.
func (r *replay) causeOf(s *step) *message {
	g := r.goroutines[s.Goroutine]
	if g == nil {
		g = &goroutine{since: s.At}
		if parent := r.goroutines[s.Parent]; parent != nil && parent.last != nil && parent.last.process == s.process {
			g.cause = parent.last.cause
		}
		r.goroutines[s.Goroutine] = g
	}
	if g.last = s; s.Kind == probe.Handles {
		g.cause, g.fixed = r.byID[s.Message], true
	}
	switch steps := s.process.steps; {
	case g.fixed, g.cause != nil && s.At-g.since <= lingering:
		return g.cause
	case len(steps) > 0 && steps[len(steps)-1].At == s.At:
		return steps[len(steps)-1].cause
	default:
		return nil
	}
}

func (r *replay) addEvent(e *record.Event) {
	r.seq, r.end = max(r.seq, e.Seq), max(r.end, e.At)
	switch e.Kind {
	case record.Group:
		r.groups = append(r.groups, newRaftGroup(e.Members, false))
	case record.Boot:
		if r.groupOf(e.Node) == nil {
			r.groups = append(r.groups, newRaftGroup([]string{e.Node}, true))
		}
	case record.Apply:
		r.recordsApplies = true
	case record.Role:
		if p := r.latest[e.Node]; p != nil {
			p.saysItLeads = e.Leader
		}
	case record.Crash:
		if p := r.latest[e.Node]; p != nil {
			p.crashed = e
		}
	case record.Sent, record.Duplicated:
		r.addMessage(e)
	case record.Delivered:
		r.deliver(e)
	default:
	}
	r.moments = append(r.moments, moment{order: r.nextOrder(), event: e})
}

func (r *replay) addMessage(e *record.Event) {
	m := &message{Message: e.Message, from: e.Node, to: e.Peer, sent: e, sender: r.senders[e.Message.ID], request: r.byID[e.Message.ReplyTo]}
	if original := r.byID[m.CopyOf]; original != nil {
		m.sender = original.sender
	}
	if m.sender == nil || m.ReplyTo != 0 && m.request == nil {
		return
	}
	m.content = r.meanings.read(m.Message, m.sender.Entries)
	if m.CopyOf == 0 {
		if m.sender.sent = m; m.request != nil {
			m.request.reply = m
		}
	}
	r.messages, r.byID[m.ID] = append(r.messages, m), m
}

func (r *replay) deliver(e *record.Event) {
	m := r.byID[e.Message.ID]
	if m == nil {
		return
	}
	m.delivered, m.deliveredAt, m.receiver = r.nextOrder(), e, r.latest[m.to]
	if m.request != nil {
		caller := r.goroutines[m.request.sender.Goroutine]
		caller.cause, caller.since, caller.fixed = m, e.At, false
	}
}

// before returns the steps that led up to s: its goroutine's in that instant,
// and before those its parent's.
func (s *step) before() []*step {
	var led []*step
	for _, other := range slices.Backward(s.process.stepsBetween(0, s.order)) {
		if s.At-other.At > lingering || len(led) == 50 {
			break
		}
		if other.Goroutine == s.Goroutine || other.Goroutine == s.Parent {
			led = append(led, other)
		}
	}
	slices.Reverse(led)
	return led
}

// after returns the steps that the goroutine of s took next, in that instant.
func (s *step) after() (steps []*step) {
	for _, next := range s.process.stepsBetween(s.order+1, s.process.steps[len(s.process.steps)-1].order) {
		if next.At != s.At {
			break
		}
		if next.Goroutine == s.Goroutine {
			steps = append(steps, next)
		}
	}
	return steps
}

// stepsBetween returns the steps of p from one moment to another.
func (p *process) stepsBetween(from, to int) []*step {
	compare := func(s *step, order int) int { return s.order - order }
	first, _ := slices.BinarySearchFunc(p.steps, from, compare)
	end, _ := slices.BinarySearchFunc(p.steps, to+1, compare)
	return p.steps[first:max(first, end)]
}

func byOrder(a, b *step) int { return a.order - b.order }
