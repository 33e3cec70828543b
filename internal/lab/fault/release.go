package fault

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/labrpc"
)

func init() {
	verbs["forward"] = func(r *reader) Move { return Forward{r.optionalSelector()} }
	verbs["release"] = func(r *reader) Move { return Release{r.optionalSelector()} }
	verbs["deliver"] = readDeliver
}

var errNotHeld = errors.New("no such message is held")

func (r *reader) optionalSelector() Selector {
	if r.More() {
		return r.selector()
	}
	return Selector{}
}

// Forward sends held messages on their way.
type Forward struct{ Selector }

func (m Forward) String() string { return "forward " + m.Selector.String() }

func (m Forward) obstacle(p *Player) error {
	if len(p.Held(m.Selector)) == 0 {
		return errNotHeld
	}
	return nil
}

func (m Forward) play(p *Player) {
	p.net.Release(slices.DeleteFunc(p.Held(m.Selector), p.keepForFrozen)...)
}

// Release is [Forward], and also ends the holding of every message.
type Release struct{ Selector }

func (m Release) String() string { return "release " + m.Selector.String() }

func (m Release) obstacle(p *Player) error { return Forward(m).obstacle(p) }

func (m Release) play(p *Player) {
	p.end(func(i *Interception) bool { return i.Count == Every && i.Fate == labrpc.Hold })
	Forward(m).play(p)
}

// Deliver hands over messages that are held or on their way, by their IDs, in this instant and even across a cut.
type Deliver struct {
	IDs []int
	// Copies delivers a copy of each, and leaves it held.
	Copies bool
	// Together does not wait between them, so that their handlers run at once.
	Together bool
}

// IDs returns the IDs of packets.
func IDs(packets []*labrpc.Packet) []int {
	ids := make([]int, len(packets))
	for i, packet := range packets {
		ids[i] = packet.ID
	}
	return ids
}

func readDeliver(r *reader) Move {
	m := Deliver{Copies: r.Accept("copies")}
	for len(m.IDs) == 0 || r.More() && r.Peek(0) != "together" {
		m.IDs = append(m.IDs, int(r.Int("message's number", 1, math.MaxInt32)))
	}
	m.Together = r.Accept("together")
	return m
}

func (m Deliver) String() string {
	line := []string{"deliver"}
	if m.Copies {
		line = append(line, "copies")
	}
	for _, id := range m.IDs {
		line = append(line, strconv.Itoa(id))
	}
	if m.Together {
		line = append(line, "together")
	}
	return words(line...)
}

func (m Deliver) packets(p *Player) []*labrpc.Packet {
	packets := make([]*labrpc.Packet, len(m.IDs))
	for i, id := range m.IDs {
		packets[i] = p.inNetwork(id)
	}
	return packets
}

func (m Deliver) obstacle(p *Player) error {
	packets := m.packets(p)
	if len(packets) == 0 || slices.Contains(packets, nil) {
		return errNotHeld
	}
	for _, packet := range packets {
		if p.Frozen(packet.To) {
			return fmt.Errorf("%s is frozen", packet.To)
		}
	}
	return nil
}

func (m Deliver) play(p *Player) {
	packets := m.packets(p)
	if m.Copies {
		for i, packet := range packets {
			packets[i] = p.net.Duplicate(packet)
		}
	}
	held := p.Held(Selector{})
	if p.last != m.String() && slices.Contains(held, packets[0]) {
		p.cluster.Emit(record.Event{Kind: record.Note, Text: m.summary(packets)})
	}
	if m.Together {
		p.net.Deliver(packets...) // those that are held, in one burst
	}
	for _, packet := range packets {
		if p.net.Divert(packet, labrpc.Pass); !m.Together {
			p.cluster.Settle()
		}
	}
}

// summary gives a landmark such as "late replies from n2 n3 reach n1".
func (m Deliver) summary(packets []*labrpc.Packet) string {
	var kinds, senders, receivers []string
	for _, packet := range packets {
		kind := "requests"
		if packet.IsReply() {
			kind = "replies"
		} else if packet.CopyOf != 0 {
			kind = "copies of requests"
		}
		kinds, senders, receivers = append(kinds, kind), append(senders, packet.From), append(receivers, packet.To)
	}
	distinct := func(list []string, separator string) string {
		slices.Sort(list)
		return strings.Join(slices.Compact(list), separator)
	}
	text := fmt.Sprintf("late %s from %s reach %s", distinct(kinds, " and "), distinct(senders, " "), distinct(receivers, " "))
	if m.Together && len(packets) > 1 {
		text += " all at once"
	}
	return text
}
