package fault

import (
	"errors"
	"maps"
	"slices"
	"strconv"

	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/labrpc"
)

var fates = map[labrpc.Fate]string{labrpc.Drop: "lose", labrpc.Hold: "hold", labrpc.Duplicate: "duplicate", labrpc.HoldCopy: "copy"}

func init() {
	for fate, word := range fates {
		verbs[word] = func(r *reader) Move { return r.readFate(fate) }
	}
	verbs["stop"] = readStop
}

const (
	// Every is the Count of an [Intercept] that lasts until it is stopped.
	Every = 0
	// maxCount bounds any count that a move names.
	maxCount = 1_000_000
)

// Intercept gives a fate to the next Count messages that set out over a working link.
type Intercept struct {
	Fate  labrpc.Fate
	Count int
	Selector
}

func (r *reader) intercept(fate labrpc.Fate) Intercept {
	m := Intercept{Fate: fate, Count: Every}
	if r.OneOf("word", "next", "every") == "next" {
		m.Count = 1
		if _, err := strconv.Atoi(r.Peek(0)); err == nil {
			m.Count = int(r.Int("count", 1, maxCount))
		}
	}
	m.Selector = r.selector()
	return m
}

func (m Intercept) String() string {
	which := "next " + strconv.Itoa(m.Count)
	switch m.Count {
	case Every:
		which = "every"
	case 1:
		which = "next"
	}
	return words(fates[m.Fate], which, m.Selector.String())
}

func (m Intercept) play(p *Player) {
	i := &Interception{Intercept: m}
	p.interceptions, p.inForce = append(p.interceptions, i), append(p.inForce, i)
}

// Interception is an [Intercept] that has been played.
type Interception struct {
	Intercept
	Caught int
	Ended  bool
}

// Interceptions returns all so far, oldest first.
func (p *Player) Interceptions() []*Interception { return p.interceptions }

// Steer has each message's fate decided first by steer, so that no [Intercept]
// is spent on one that steer loses or holds.
func (p *Player) Steer(steer func(*labrpc.Packet, record.MessageKind) labrpc.Fate) { p.steer = steer }

// WasSteered reports whether steer has just decided the fate of this packet, or it waits for [Player.PauseToSteer].
func (p *Player) WasSteered(packet *labrpc.Packet) bool {
	return p.steered == packet || slices.Contains(p.pausedToSteer, packet.To)
}

// PauseToSteer pauses a server, if it can, where no line of a script asks for that.
func (p *Player) PauseToSteer(server string) (resume func()) {
	return p.stopToSteer(Pause{server}, server)
}

// FreezeToSteer is [Player.PauseToSteer] with the server's clock stopped too.
func (p *Player) FreezeToSteer(server string) (resume func()) {
	return p.stopToSteer(Freeze{server}, server)
}

func (p *Player) stopToSteer(stop Move, server string) (resume func()) {
	if p.Play(stop) != nil {
		return func() {}
	}
	p.pausedToSteer = append(p.pausedToSteer, server)
	return func() {
		p.pausedToSteer = slices.DeleteFunc(p.pausedToSteer, func(name string) bool { return name == server })
		_ = p.Play(Resume{server}) // it fails only if the server has crashed meanwhile
	}
}

// fateOf lets the oldest interception that wants a packet decide.
func (p *Player) fateOf(packet *labrpc.Packet) labrpc.Fate {
	if p.remember(packet); p.keepForFrozen(packet) {
		return labrpc.Hold
	}
	if p.steer != nil {
		if fate := p.steer(packet, p.cluster.KindOf(packet)); fate != labrpc.Pass {
			p.steered = packet
			return fate
		}
	}
	for _, i := range p.inForce {
		if p.selects(i.Selector, packet) {
			if i.Caught++; i.Caught == i.Count {
				p.end(func(other *Interception) bool { return other == i })
			}
			return i.Fate
		}
	}
	return labrpc.Pass
}

func (p *Player) end(which func(*Interception) bool) {
	p.inForce = slices.DeleteFunc(p.inForce, func(i *Interception) bool {
		i.Ended = which(i)
		return i.Ended
	})
}

// Stop ends an [Intercept]. What it has caught stays held.
type Stop struct{ Intercept Intercept }

func readStop(r *reader) Move {
	word := r.OneOf("verb", slices.Sorted(maps.Values(fates))...)
	for fate, name := range fates {
		if name == word {
			return Stop{r.intercept(fate)}
		}
	}
	return Stop{}
}

func (m Stop) String() string { return "stop " + m.Intercept.String() }

func (m Stop) names(i *Interception) bool { return i.String() == m.Intercept.String() }

func (m Stop) obstacle(p *Player) error {
	if !slices.ContainsFunc(p.inForce, m.names) {
		return errors.New("no such line is in force")
	}
	return nil
}

func (m Stop) play(p *Player) { p.end(m.names) }
