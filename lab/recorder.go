package lab

import (
	"cmp"
	"reflect"
	"slices"
	"time"

	"github.com/raftlab/raftlab/internal/lab/message"
	"github.com/raftlab/raftlab/internal/lab/probe"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/labrpc"
)

// recorder numbers events, hashes them, and passes them on.
type recorder struct {
	sink      func(record.Event)
	annotator *record.Annotator
	observers []*func(*record.Event)
	digest    digest
	seq       int
	at        time.Duration
	current   record.Event // so that no event needs an allocation of its own
}

func newRecorder(sink func(record.Event)) recorder {
	return recorder{sink: sink, annotator: record.NewAnnotator()}
}

func (r *recorder) add(e *record.Event) {
	r.at = max(r.at, e.At)
	if e.At = r.at; inDigest(e.Kind) {
		r.seq++
		e.Seq = r.seq
		r.digest.absorb(e)
	}
	if r.sink != nil {
		r.annotator.Annotate(e)
		r.sink(*e)
	}
}

// Recording reports whether anyone reads the events, so that a script can
// spare itself the making of those that stay out of the digest.
func (c *Cluster) Recording() bool { return c.recorder.sink != nil }

// Emit stamps an event, adds it to the record, and holds it to the rules. It
// returns a clue that points at it.
func (c *Cluster) Emit(event record.Event) record.Clue {
	e := &c.recorder.current
	*e, e.At = event, c.Now()
	c.recorder.add(e)
	clue := record.Clue{Seq: e.Seq, At: e.At}

	c.landmarks.Observe(e)
	c.countFault(e)
	for _, observer := range c.recorder.observers {
		(*observer)(e)
	}
	var breaches []*record.Check
	for _, g := range c.groups {
		breaches = append(breaches, g.checks.Observe(e)...)
	}
	for _, breach := range breaches {
		c.violated(breach)
	}
	return clue
}

// Observe shows each event to observer, until stop is called. The observer must
// not keep the pointer, or change the cluster.
func (c *Cluster) Observe(observer func(*record.Event)) (stop func()) {
	r := &c.recorder
	r.observers = append(r.observers, &observer)
	return func() {
		r.observers = slices.DeleteFunc(r.observers, func(other *func(*record.Event)) bool { return other == &observer })
	}
}

func (c *Cluster) countFault(e *record.Event) {
	switch {
	case e.Kind == record.Lost:
		c.faults.Lost++
	case e.Kind == record.Duplicated:
		c.faults.Duplicated++
	case e.Kind == record.Held:
		c.faults.Held++
	case e.Kind == record.Crash && c.byName[e.Node] != nil:
		c.faults.Crashes++
	case e.Kind == record.Partition && len(e.Cuts) > 0:
		c.faults.Partitions++
	}
}

var packetKinds = [...]record.Kind{
	labrpc.Sent: record.Sent, labrpc.Duplicated: record.Duplicated, labrpc.Held: record.Held,
	labrpc.Delivered: record.Delivered, labrpc.Lost: record.Lost,
}

// observePacket records what the network did with a packet.
func (c *Cluster) observePacket(e labrpc.Event) {
	p := e.Packet
	m := record.Message{ID: p.ID, Method: p.Method, ReplyTo: p.ReplyTo, CopyOf: p.CopyOf}
	if e.Kind == labrpc.Sent {
		probe.Routing(p)
	}
	switch s := c.byName[p.To]; {
	case c.Recording() && (e.Kind == labrpc.Sent || e.Kind == labrpc.Duplicated):
		m.Body = new(message.Copy(reflect.ValueOf(p.Body())))
	case e.Kind == labrpc.Delivered && s != nil:
		c.Touch(s)
	case (e.Kind == labrpc.Lost || e.Kind == labrpc.Held) && c.moves.WasSteered(p):
		e.Why = record.Steered
	}
	clue := c.Emit(record.Event{Kind: packetKinds[e.Kind], Node: p.From, Peer: p.To, Text: e.Why, Message: m})
	if cl := cmp.Or(c.clients[p.From], c.clients[p.To]); cl != nil {
		cl.observePacket(e, clue)
	}
}
