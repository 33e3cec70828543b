package labrpc

import (
	"cmp"
	"container/heap"
	"slices"
)

// Underway returns the packets that have set out and not yet arrived, oldest
// first. Those that are held are not among them.
func (n *Network) Underway() []*Packet {
	n.mu.Lock()
	defer n.mu.Unlock()
	var packets []*Packet
	for _, a := range n.arrivals {
		if a.packet != nil {
			packets = append(packets, a.packet)
		}
	}
	slices.SortFunc(packets, func(a, b *Packet) int { return cmp.Compare(a.ID, b.ID) })
	return packets
}

// Divert gives a fate to a packet that is underway or held. With [Pass] it
// arrives in this very instant. A copy leaves the packet itself as it was.
func (n *Network) Divert(p *Packet, fate Fate) {
	n.mu.Lock()
	defer n.mu.Unlock()
	defer n.wake()
	switch {
	case fate == Duplicate:
		n.launch(n.duplicate(p), 0)
	case fate == HoldCopy:
		n.hold(n.duplicate(p))
	case !n.recall(p) && (fate == Hold || !remove(&n.held, p)):
	case fate == Hold:
		n.hold(p)
	case fate == Drop:
		n.lose(p, "dropped", 0)
	default:
		n.deliver(p)
	}
}

// recall takes a packet off its way, and reports whether it was on it.
func (n *Network) recall(p *Packet) bool {
	i := slices.IndexFunc(n.arrivals, func(a *arrival) bool { return a.packet == p })
	if i >= 0 {
		heap.Remove(&n.arrivals, i)
	}
	return i >= 0
}
