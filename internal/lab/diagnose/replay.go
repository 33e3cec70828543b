package diagnose

import (
	"cmp"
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

func (m moment) node() string {
	if m.step != nil {
		return m.step.Node
	}
	return m.event.Node
}

type step struct {
	Step
	order   int
	seq     int // of the last event before it
	process *process
	// stretch numbers all that one goroutine does for one cause, or without one in one instant.
	stretch int
	// isCalled says that the goroutine is a handler, or a call by the lab.
	isCalled bool
	cause    *message // what it was acting on, or nil for a timer or a call by the lab
	sent     *message
}

// process is a client, or a server from a start to the next crash.
type process struct {
	name     string
	previous *process // the same server before its crash
	boot     []*step  // up to the return of Make
	started  *step    // nil for a client
	steps    []*step
	crashed  *record.Event
	// These are GetState's last answer.
	saysItLeads bool
	saysTerm    int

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
	elected        bool // its receiver said that it leads, just after acting on it

	content
}

// goroutine remembers what one is acting on.
type goroutine struct {
	cause *message
	since time.Duration
	// A handler, or a call by the lab, isCalled. Its cause is fixed until it gets a reply of its own.
	isCalled, fixed bool
	first, last     *step
}

// replay joins the probe's steps to the record's events.
type replay struct {
	steps []*step
	// holds and waits tell how the goroutines stand at the end.
	holds, waits   []Step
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
	symbols        map[string]string // by a path without its keys
	firstSnapshot  int               // an order
}

func newReplay(run Run) *replay {
	events, steps := run.Events, run.Steps
	r := &replay{
		processes: map[int]*process{}, latest: map[string]*process{}, byID: map[int]*message{},
		goroutines: map[uint64]*goroutine{}, packets: map[int]*step{}, senders: map[int]*step{}, symbols: map[string]string{},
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
	switch {
	case raw.Kind == probe.Routed:
		r.senders[raw.Message] = r.packets[raw.Packet]
	case raw.Kind == probe.Holds:
		r.holds = append(r.holds, raw)
	case raw.Kind == probe.Waits:
		r.waits = append(r.waits, raw)
	case raw.Owner != 0: // or else an init function has started it
		r.addWork(raw)
	}
}

func (r *replay) hasSnapshotBefore(order int) bool {
	return r.firstSnapshot != 0 && r.firstSnapshot < order
}

func (r *replay) addWork(raw Step) {
	p := r.processes[raw.Owner]
	if p == nil {
		p = &process{name: raw.Node, previous: r.latest[raw.Node]}
		r.processes[raw.Owner], r.latest[raw.Node] = p, p
	}
	if p.crashed != nil {
		return
	}
	s := &step{Step: raw, order: r.nextOrder(), seq: r.seq, process: p}
	g := r.goroutineOf(s)
	if s.cause, s.stretch, s.isCalled = r.causeOf(s, g), s.order, g.isCalled; s.cause != nil {
		s.cause.steps = append(s.cause.steps, s)
	}
	if last := g.last; last != nil && last.cause == s.cause && (s.cause != nil || last.At == s.At) {
		s.stretch = last.stretch
	}
	g.last = s
	switch p.steps = append(p.steps, s); s.Kind {
	case probe.Started:
		p.started, p.boot = s, slices.Clone(p.steps)
	case probe.Sent:
		r.packets[s.Packet] = s
	case probe.Saved:
		if s.SnapshotSum != 0 && r.firstSnapshot == 0 {
			r.firstSnapshot = s.order
		}
	default:
	}
	for _, c := range s.Changes {
		if c.Field != "" {
			r.symbols[withoutKeys(c.Path)] = c.Field
		}
	}
	r.steps = append(r.steps, s)
	r.moments, r.end = append(r.moments, moment{order: s.order, step: s}), max(r.end, s.At)
}

func (r *replay) goroutineOf(s *step) *goroutine {
	g := r.goroutines[s.Goroutine]
	if g == nil {
		g = &goroutine{since: s.At, first: s}
		if parent := r.goroutines[s.Parent]; parent != nil && parent.last.process == s.process {
			g.cause = parent.last.cause
		}
		r.goroutines[s.Goroutine] = g
	}
	if s.Kind == probe.Handles {
		g.cause, g.fixed, g.isCalled = r.byID[s.Message], true, true
	}
	return g
}

// causeOf goes by the goroutine where it can. One that is woken through a
// channel, as an event loop is, acts on what its server acted on just before.
func (r *replay) causeOf(s *step, g *goroutine) *message {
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
	case record.Snapshot:
		r.firstSnapshot = cmp.Or(r.firstSnapshot, r.nextOrder())
	case record.Apply:
		r.recordsApplies = true
	case record.Role:
		if p := r.latest[e.Node]; p != nil {
			p.saysItLeads, p.saysTerm = e.Leader, e.Term
			if steps := p.steps; e.Leader && steps[len(steps)-1].cause != nil {
				steps[len(steps)-1].cause.elected = true
			}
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
	if m.Body == nil {
		m.Body = new(record.Value)
	}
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
