package fault

import (
	"errors"
	"math"
	"slices"
	"strconv"

	"github.com/raftlab/raftlab/labrpc"
)

func init() {
	verbs["remember"] = func(r *reader) Move { return Remember{r.optionalSelector()} }
	verbs["resend"] = func(r *reader) Move { return Resend{int(r.Int("message's number", 1, math.MaxInt32))} }
}

// Of each link, the first few requests are remembered, and the latest.
const (
	firstRemembered = 6
	mostRemembered  = 16
)

// Remember has the network keep copies of requests from now on, for [Resend].
type Remember struct{ Selector }

func (m Remember) String() string { return "remember " + m.Selector.String() }

func (m Remember) play(p *Player) { p.remembering = &m.Selector }

func (p *Player) remember(packet *labrpc.Packet) {
	if p.remembering == nil || packet.IsReply() || !p.selects(*p.remembering, packet) {
		return
	}
	kept := p.remembered[packet.Link]
	if slices.ContainsFunc(kept, packet.Repeats) {
		return
	}
	if len(kept) == mostRemembered {
		kept = slices.Delete(kept, firstRemembered, firstRemembered+1)
	}
	p.remembered[packet.Link] = append(kept, p.net.Keep(packet))
}

// Remembered returns the requests that s chooses, oldest first.
func (p *Player) Remembered(s Selector) (packets []*labrpc.Packet) {
	for _, kept := range p.remembered {
		packets = append(packets, kept...)
	}
	slices.SortFunc(packets, func(a, b *labrpc.Packet) int { return a.ID - b.ID })
	return slices.DeleteFunc(packets, func(packet *labrpc.Packet) bool { return !p.selects(s, packet) })
}

// Resend delivers a remembered request once more, in this instant and even across a cut.
type Resend struct{ ID int }

func (m Resend) String() string { return "resend " + strconv.Itoa(m.ID) }

func (m Resend) packet(p *Player) *labrpc.Packet {
	for _, kept := range p.remembered {
		if i := slices.IndexFunc(kept, func(packet *labrpc.Packet) bool { return packet.ID == m.ID }); i >= 0 {
			return kept[i]
		}
	}
	return nil
}

func (m Resend) obstacle(p *Player) error {
	packet := m.packet(p)
	if packet == nil {
		return errors.New("no such request is remembered")
	}
	return p.awake(packet.To)
}

func (m Resend) play(p *Player) {
	p.net.Deliver(p.net.Duplicate(m.packet(p)))
	p.cluster.Settle()
}
