package record

import (
	"time"

	"github.com/raftlab/raftlab/internal/lab/message"
	"github.com/raftlab/raftlab/linearizability"
)

// lateAfter is well above the delays of a network that is merely slow.
const lateAfter = 100 * time.Millisecond

// Annotator adds to each event what follows from earlier ones, so that it can
// be understood alone: a message's kind, whether it is late, and the input of
// the operation that returns. A cluster does this as it records.
type Annotator struct {
	groups  map[string]string // server → the first member of its group
	leads   map[string]bool
	ballots map[string]bool // the methods that have asked for votes
	sent    map[int]sentMessage
	inputs  map[int]*linearizability.Input
	grouped bool
}

type sentMessage struct {
	kind MessageKind
	at   time.Duration
	held bool
}

// NewAnnotator returns an Annotator that has seen no event.
func NewAnnotator() *Annotator {
	return &Annotator{
		groups: map[string]string{}, leads: map[string]bool{}, ballots: map[string]bool{},
		sent: map[int]sentMessage{}, inputs: map[int]*linearizability.Input{},
	}
}

// KindOf returns the kind of a message that has been sent.
func (a *Annotator) KindOf(id int) MessageKind { return a.sent[id].kind }

// Annotate annotates every event. That is all that a version 1 record lacks.
func (r *Record) Annotate() {
	annotator := NewAnnotator()
	for i := range r.Events {
		annotator.Annotate(&r.Events[i])
	}
}

// Annotate takes the next event of a run. It leaves alone what is filled in already.
func (a *Annotator) Annotate(e *Event) {
	switch e.Kind {
	case Group:
		a.grouped = true
		for _, member := range e.Members {
			a.groups[member] = e.Members[0]
		}
	case Boot, Role:
		if a.leads[e.Node] = e.Leader; !a.grouped { // version 1 has one group, and no event for it
			a.groups[e.Node] = "all"
		}
	case Call:
		a.inputs[e.Op] = e.Input
	case Return:
		if e.Input == nil {
			e.Input = a.inputs[e.Op]
		}
	case Sent, Duplicated:
		a.classify(e)
		a.sent[e.Message.ID] = sentMessage{kind: e.Message.Kind, at: e.At}
	case Held, Delivered, Lost:
		a.follow(e)
	default:
	}
}

func (a *Annotator) classify(e *Event) {
	m := &e.Message
	if m.Body == nil {
		m.Body = new(message.Parse(m.Fields))
	} else if m.Fields == "" {
		m.Fields = m.Body.String()
	}
	if m.Kind == "" {
		m.Kind = a.sent[m.CopyOf].kind
	}
	if m.Kind == "" {
		m.Kind = message.Classify(message.Envelope{
			Method: m.Method, BetweenPeers: a.groups[e.Node] != "" && a.groups[e.Node] == a.groups[e.Peer],
			SenderLeads: a.leads[e.Node], AskedForVotes: a.ballots[m.Method],
			IsReply: m.ReplyTo != 0, Answers: a.sent[m.ReplyTo].kind,
		}, *m.Body)
	}
	if m.Kind == VoteRequest {
		a.ballots[m.Method] = true
	}
}

func (a *Annotator) follow(e *Event) {
	sent, known := a.sent[e.Message.ID]
	if !known {
		return
	}
	e.Message.Kind = sent.kind
	e.Message.Late = e.Kind == Delivered && (sent.held || e.At-sent.at >= lateAfter)
	sent.held = sent.held || e.Kind == Held
	a.sent[e.Message.ID] = sent
}
