package labrpc

import "slices"

// Fate is what a rule decides for a packet as it sets out.
type Fate int

// The fates of a packet.
const (
	Pass      Fate = iota // leave it to later rules, and to chance
	Drop                  // lose it
	Hold                  // stop it until it is released; its caller waits
	Duplicate             // send it, and a copy after it
	HoldCopy              // send it, and hold a copy
)

type rule struct {
	decide func(*Packet) Fate
	once   bool
}

// Intercept shows decide each packet that sets out over a working link, until
// stop is called. The oldest rule that does not say [Pass] wins. Decide must
// not call the network.
func (n *Network) Intercept(decide func(*Packet) Fate) (stop func()) {
	return n.addRule(&rule{decide: decide})
}

// DropNextRequest loses the next request that travels a matching link.
func (n *Network) DropNextRequest(on Link) { n.dropNext(on, false) }

// DropNextReply loses the next reply that travels a matching link, that is
// from the server on.From to the caller on.To.
func (n *Network) DropNextReply(on Link) { n.dropNext(on, true) }

func (n *Network) dropNext(on Link, reply bool) {
	n.addRule(&rule{once: true, decide: func(p *Packet) Fate {
		if p.IsReply() == reply && on.Matches(p.Link) {
			return Drop
		}
		return Pass
	}})
}

// Hold stops every packet on the matching links until stop is called. What it
// has caught by then stays held.
func (n *Network) Hold(on Link) (stop func()) {
	return n.Intercept(func(p *Packet) Fate {
		if on.Matches(p.Link) {
			return Hold
		}
		return Pass
	})
}

func (n *Network) addRule(r *rule) (stop func()) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.rules = append(n.rules, r)
	return func() {
		n.mu.Lock()
		defer n.mu.Unlock()
		remove(&n.rules, r)
	}
}

func (n *Network) fateOf(p *Packet) Fate {
	for _, r := range n.rules {
		if fate := r.decide(p); fate != Pass {
			if r.once {
				remove(&n.rules, r)
			}
			return fate
		}
	}
	return Pass
}

// Held returns the packets held on the matching links, oldest first.
func (n *Network) Held(on Link) []*Packet {
	n.mu.Lock()
	defer n.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(n.held), func(p *Packet) bool { return !on.Matches(p.Link) })
}

// Release sends held packets on their way, one after another.
func (n *Network) Release(packets ...*Packet) {
	n.unhold(packets, func(p *Packet) { n.launch(p, 0) })
}

// Deliver hands held packets over in this very instant, even across a cut.
// Several make a burst: their handlers run together.
func (n *Network) Deliver(packets ...*Packet) { n.unhold(packets, n.deliver) }

// Drop loses held packets.
func (n *Network) Drop(packets ...*Packet) {
	n.unhold(packets, func(p *Packet) { n.lose(p, "dropped", 0) })
}

// Keep returns a copy of a request that has not been delivered. The copy is not in
// the network, but [Network.Duplicate] takes it at any later time. An interceptor may call Keep.
func (n *Network) Keep(p *Packet) *Packet {
	kept := *p
	var err error
	if kept.body, err = n.codec.seal(p.body.value); err != nil {
		panic("labrpc: a message that was decoded does not encode again: " + err.Error())
	}
	return &kept
}

// Duplicate returns a copy of a held packet, which is held too. Whichever of
// the two is answered first answers the call.
func (n *Network) Duplicate(p *Packet) *Packet {
	n.mu.Lock()
	defer n.mu.Unlock()
	twin := n.duplicate(p)
	n.hold(twin)
	return twin
}

func (n *Network) hold(p *Packet) {
	n.held = append(n.held, p)
	n.observe(Held, p, "")
}

// unhold does then to those of the packets that are still held.
func (n *Network) unhold(packets []*Packet, then func(*Packet)) {
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, p := range packets {
		if remove(&n.held, p) {
			then(p)
		}
	}
	n.wake()
}

// remove takes item out of list, and reports whether it was there.
func remove[T comparable](list *[]T, item T) bool {
	i := slices.Index(*list, item)
	if i >= 0 {
		*list = slices.Delete(*list, i, i+1)
	}
	return i >= 0
}
