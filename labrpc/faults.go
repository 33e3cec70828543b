package labrpc

import (
	"math/rand/v2"
	"time"
)

// Faults is how a link misbehaves by chance.
type Faults struct {
	Requests, Replies Hazards
	// Timeout bounds how long a caller waits to learn that the link is down
	// or the server gone. Zero means 100 ms.
	Timeout time.Duration
	// Batch, if set, holds arrivals back to the next multiple of itself and
	// delivers them in one instant, so that their handlers run together.
	Batch time.Duration
}

// Hazards is what may befall one packet. Rates are between 0 and 1.
type Hazards struct {
	Drop      float64       // the rate of loss; the caller is told without a timeout
	Duplicate float64       // the rate at which a copy follows, as late as LateBy allows
	Delay     time.Duration // every packet waits up to this long
	// Late is the rate at which a packet waits a further LateFloor, and then
	// up to LateBy, short waits being likelier. Others overtake it.
	Late              float64
	LateFloor, LateBy time.Duration
}

const (
	shortTimeout = 100 * time.Millisecond
	longTimeout  = 7 * time.Second
)

// Unreliable is the course's lossy network: a request waits up to 27 ms, and a
// tenth of requests and of replies are lost.
func Unreliable() Faults {
	return Faults{
		Requests: Hazards{Drop: 0.1, Delay: 27 * time.Millisecond},
		Replies:  Hazards{Drop: 0.1},
	}
}

// WithLongReordering adds the course's reordering: two replies in three are
// between 0.2 and 2.2 s late.
func (f Faults) WithLongReordering() Faults {
	f.Replies.Late, f.Replies.LateFloor, f.Replies.LateBy = 2.0/3, 200*time.Millisecond, 2*time.Second
	return f
}

// WithLongDelays makes a call on a dead link take up to 7 s to fail, as in the
// course's Raft tests.
func (f Faults) WithLongDelays() Faults {
	f.Timeout = longTimeout
	return f
}

// SetFaults sets the faults of the links that match. The latest setting wins.
func (n *Network) SetFaults(on Link, faults Faults) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.links.setFaults(on, faults)
}

// Reliable switches [Unreliable] off or on, for every link.
func (n *Network) Reliable(yes bool) { n.setMode(&n.links.mode.lossy, !yes) }

// LongReordering switches [Faults.WithLongReordering] on or off, for every link.
func (n *Network) LongReordering(yes bool) { n.setMode(&n.links.mode.reordering, yes) }

// LongDelays switches [Faults.WithLongDelays] on or off, for every link.
func (n *Network) LongDelays(yes bool) { n.setMode(&n.links.mode.longDelays, yes) }

// mode is the course's three switches.
type mode struct{ lossy, reordering, longDelays bool }

func (n *Network) setMode(flag *bool, value bool) {
	n.mu.Lock()
	defer n.mu.Unlock()
	*flag = value
	var faults Faults
	if n.links.mode.lossy {
		faults = Unreliable()
	}
	if n.links.mode.reordering {
		faults = faults.WithLongReordering()
	}
	if n.links.mode.longDelays {
		faults = faults.WithLongDelays()
	}
	n.links.setFaults(Link{}, faults)
}

func (f *Faults) hazardsOf(p *Packet) *Hazards {
	if p.IsReply() {
		return &f.Replies
	}
	return &f.Requests
}

// delay draws how long one packet waits.
func (h *Hazards) delay(dice *rand.Rand, late bool) time.Duration {
	delay := upTo(dice, h.Delay)
	if late || happens(dice, h.Late) {
		delay += h.LateFloor + upTo(dice, upTo(dice, h.LateBy))
	}
	return delay
}

func happens(dice *rand.Rand, rate float64) bool { return rate > 0 && dice.Float64() < rate }

func upTo(dice *rand.Rand, limit time.Duration) time.Duration {
	if limit <= 0 {
		return 0
	}
	return time.Duration(dice.Int64N(int64(limit)))
}
