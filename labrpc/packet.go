package labrpc

import (
	"bytes"
	"cmp"
)

// Packet is one request or one reply.
type Packet struct {
	Link           // the way that it travels: a reply goes from server to caller
	ID      int    // from 1, in the order of sending
	Method  string // "Type.Method"
	ReplyTo int    // the ID of the request, if this is a reply
	CopyOf  int    // the ID of the original, if this is a duplicate

	body   body
	call   *call
	spare  bool    // it is a duplicate or answers one, so its loss fails no call
	server *Server // where a request is being handled
}

// IsReply tells a reply from a request.
func (p *Packet) IsReply() bool { return p.ReplyTo != 0 }

// Body returns a pointer to the decoded message. It is for reading, and only
// until the packet is delivered.
func (p *Packet) Body() any { return p.body.value.Interface() }

// Repeats reports whether p is, byte for byte, the same message as another on the same link.
func (p *Packet) Repeats(other *Packet) bool { return compareSends(p, other) == 0 }

// compareSends orders packets that were sent in one instant by what they are,
// so that the order in which their goroutines happened to run leaves no mark.
func compareSends(a, b *Packet) int {
	return cmp.Or(
		cmp.Compare(a.From, b.From),
		cmp.Compare(a.To, b.To),
		cmp.Compare(a.ReplyTo, b.ReplyTo),
		cmp.Compare(a.Method, b.Method),
		bytes.Compare(a.body.wire, b.body.wire),
	)
}

// Event is something that happened to a packet.
type Event struct {
	Kind   EventKind
	Packet *Packet
	Why    string // for a loss
}

// EventKind says what happened to a packet.
type EventKind int

// A packet is Sent or Duplicated, perhaps Held, and then Delivered or Lost.
const (
	Sent EventKind = iota
	Duplicated
	Held
	Delivered
	Lost
)

func (n *Network) observe(kind EventKind, p *Packet, why string) {
	if n.config.Observe != nil {
		n.config.Observe(Event{kind, p, why})
	}
}
