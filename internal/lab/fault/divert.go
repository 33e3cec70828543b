package fault

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/raftlab/raftlab/labrpc"
)

// Divert gives a fate to one message that has set out already, by its ID.
type Divert struct {
	Fate labrpc.Fate
	ID   int
}

// readFate reads what follows "lose", "hold", "duplicate" or "copy".
func (r *reader) readFate(fate labrpc.Fate) Move {
	if _, err := strconv.Atoi(r.Peek(0)); err == nil {
		return Divert{fate, int(r.Int("message's number", 1, math.MaxInt32))}
	}
	return r.intercept(fate)
}

func (m Divert) String() string { return words(fates[m.Fate], strconv.Itoa(m.ID)) }

func (m Divert) obstacle(p *Player) error {
	switch packet := p.inNetwork(m.ID); {
	case packet == nil:
		return fmt.Errorf("message %d is neither held nor on its way", m.ID)
	case m.Fate == labrpc.Hold && slices.Contains(p.Held(Selector{}), packet):
		return fmt.Errorf("message %d is held already", m.ID)
	case m.Fate == labrpc.Duplicate && p.Frozen(packet.To):
		return fmt.Errorf("%s is frozen", packet.To)
	}
	return nil
}

func (m Divert) play(p *Player) { p.net.Divert(p.inNetwork(m.ID), m.Fate) }

// inNetwork returns the packet with this ID if it is held or on its way, or else nil.
func (p *Player) inNetwork(id int) *labrpc.Packet {
	for _, packet := range slices.Concat(p.Held(Selector{}), p.net.Underway()) {
		if packet.ID == id {
			return packet
		}
	}
	return nil
}

// HoldForFrozen stops the messages that are on their way to a frozen server,
// which then wait for it like those that set out later.
func (p *Player) HoldForFrozen() {
	for _, packet := range p.net.Underway() {
		if p.keepForFrozen(packet) {
			p.net.Divert(packet, labrpc.Hold)
		}
	}
}
