package fault

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"github.com/raftlab/raftlab/internal/lab/message"
	"github.com/raftlab/raftlab/labrpc"
)

// Beside the kinds of message, a selector takes these, which need only the envelope.
const (
	AnyMessage message.Kind = "message"
	AnyCall    message.Kind = "call"
	AnyAnswer  message.Kind = "answer"
)

// Selector chooses messages. The zero value chooses all.
type Selector struct {
	Kind     message.Kind
	From, To []string // empty for anyone
	// AboveTerm, if set, keeps to the calls of servers that are in a later term
	// and do not lead it, and to the answers that they get.
	AboveTerm *int
}

func (r *reader) selector() Selector {
	kinds := []string{string(AnyMessage), string(AnyCall), string(AnyAnswer)}
	for _, kind := range message.Kinds() {
		kinds = append(kinds, string(kind))
	}
	keywords := []string{"from", "to", "above-term"}
	s := Selector{Kind: message.Kind(r.OneOf("kind of message", kinds...))}
	if s.Kind == AnyMessage {
		s.Kind = ""
	}
	for r.More() {
		switch r.OneOf("word", keywords...) {
		case "from":
			s.From = r.parties(keywords...)
		case "to":
			s.To = r.parties(keywords...)
		default:
			s.AboveTerm = new(int(r.Int("term", math.MinInt32, math.MaxInt32)))
		}
	}
	return s
}

func (s Selector) String() string {
	text := words(string(cmp.Or(s.Kind, AnyMessage)), introduced("from", s.From), introduced("to", s.To))
	if s.AboveTerm != nil {
		text += " above-term " + strconv.Itoa(*s.AboveTerm)
	}
	return text
}

func (p *Player) selects(s Selector, packet *labrpc.Packet) bool {
	among := func(names []string, name string) bool { return len(names) == 0 || slices.Contains(names, name) }
	if !among(s.From, packet.From) || !among(s.To, packet.To) || s.AboveTerm != nil && !p.campaignsAbove(*s.AboveTerm, packet) {
		return false
	}
	switch s.Kind {
	case "", AnyMessage:
		return true
	case AnyCall, AnyAnswer:
		return packet.IsReply() == (s.Kind == AnyAnswer)
	default:
		return p.cluster.KindOf(packet) == s.Kind
	}
}

func (p *Player) campaignsAbove(term int, packet *labrpc.Packet) bool {
	name := packet.From
	if packet.IsReply() {
		name = packet.To
	}
	caller := p.cluster.Server(name)
	return caller != nil && caller.Term() > term && !caller.Leads()
}

// Held returns the held messages that s chooses, oldest first.
func (p *Player) Held(s Selector) []*labrpc.Packet {
	return slices.DeleteFunc(p.net.Held(labrpc.Link{}), func(packet *labrpc.Packet) bool { return !p.selects(s, packet) })
}
