package labrpc

import (
	"cmp"
	"maps"
	"slices"
	"time"
)

// lossNotice is the least that a failed call takes. If it took no time, a
// caller that retries without a pause would stop the virtual clock.
const lossNotice = time.Millisecond

func (n *Network) postRequest(p *Packet) {
	n.post(p, func() bool {
		if p.call.end.hungUp {
			return false
		}
		p.Link = p.call.end.link
		n.calls++
		n.bytes += int64(len(p.body.wire))
		return true
	})
}

func (n *Network) postReply(request *Packet, reply body) {
	p := &Packet{
		Link: request.Reverse(), Method: request.Method, ReplyTo: request.ID,
		body: reply, call: request.call, spare: request.spare,
	}
	n.post(p, func() bool { return n.servers[request.To] == request.server })
}

// post puts a packet in the outbox, if its sender is still alive.
func (n *Network) post(p *Packet, alive func() bool) {
	n.mu.Lock()
	left := !n.isClosed() && alive()
	if left {
		n.outbox = append(n.outbox, p)
		n.wake()
	}
	n.mu.Unlock()
	if left && n.config.Sending != nil {
		n.config.Sending(p)
	}
	if left && n.config.Leaving != nil {
		n.config.Leaving(p.Link, p.IsReply())
	}
}

// Route decides the fate of every packet sent since it last ran. The owner of
// a manual network calls it once all senders are quiet.
func (n *Network) Route() {
	n.mu.Lock()
	defer n.mu.Unlock()
	select {
	case <-n.posted:
	default:
	}
	slices.SortStableFunc(n.outbox, compareSends)
	for _, p := range n.outbox {
		n.route(p)
	}
	clear(n.outbox)
	n.outbox = n.outbox[:0]
	if n.rewired {
		n.rewired = false
		n.failStrandedCalls()
	}
}

func (n *Network) route(p *Packet) {
	n.lastPacket++
	p.ID = n.lastPacket
	delete(n.handling, p.ReplyTo)
	n.observe(Sent, p, "")
	if n.loseIfDown(p) {
		return
	}

	link := n.links.state(p.Link)
	hazards := link.faults.hazardsOf(p)
	fate := n.fateOf(p)
	switch {
	case fate == Hold:
		n.hold(p)
		return
	case fate == HoldCopy:
		n.hold(n.duplicate(p))
	case fate == Drop || happens(link.dice, hazards.Drop) && fate == Pass:
		n.lose(p, "dropped", hazards.delay(link.dice, false))
		return
	}
	n.launch(p, hazards.delay(link.dice, false))
	if fate == Duplicate || happens(link.dice, hazards.Duplicate) {
		n.launch(n.duplicate(p), hazards.delay(link.dice, true))
	}
}

func (n *Network) duplicate(p *Packet) *Packet {
	twin := n.Keep(p)
	n.lastPacket++
	twin.ID, twin.CopyOf, twin.spare = n.lastPacket, p.ID, true
	n.observe(Duplicated, twin, "")
	return twin
}

// launch schedules a packet's arrival.
func (n *Network) launch(p *Packet, delay time.Duration) {
	link := n.links.state(p.Link)
	at := time.Now().Add(n.config.Latency + upTo(link.dice, n.config.Latency))
	if !at.After(link.busyTill) {
		at = link.busyTill.Add(time.Nanosecond)
	}
	link.busyTill = at
	at = at.Add(delay)
	if batch := link.faults.Batch; batch > 0 {
		at = at.Truncate(batch).Add(batch)
	}
	n.schedule(arrival{at: at, packet: p, batched: link.faults.Batch > 0})
}

func (n *Network) loseIfDown(p *Packet) bool {
	link := n.links.state(p.Link)
	down := link.down || !p.call.end.enabled
	if down {
		n.lose(p, "link down", link.timeout())
	}
	return down
}

func (s *linkState) timeout() time.Duration {
	return upTo(s.dice, cmp.Or(s.faults.Timeout, shortTimeout))
}

// lose ends a packet, and lets its caller find out after a while.
func (n *Network) lose(p *Packet, why string, after time.Duration) {
	n.observe(Lost, p, why)
	n.failCall(p, after)
}

func (n *Network) failCall(p *Packet, after time.Duration) {
	if !p.spare {
		after += lossNotice + upTo(n.links.state(p.Link).dice, lossNotice)
		n.schedule(arrival{at: time.Now().Add(after), failed: p.call})
	}
}

// failStrandedCalls fails the calls whose handler can no longer answer them.
func (n *Network) failStrandedCalls() {
	for _, id := range slices.Sorted(maps.Keys(n.handling)) {
		p := n.handling[id]
		back := n.links.state(p.Reverse())
		if back.down || !p.call.end.enabled || n.servers[p.To] != p.server {
			delete(n.handling, id)
			n.failCall(p, upTo(back.dice, shortTimeout))
		}
	}
}
