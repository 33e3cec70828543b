package labrpc

import (
	"cmp"
	"container/heap"
	"time"
)

// arrival is a packet, or the news that a call has failed, on its way.
type arrival struct {
	at      time.Time
	order   int
	packet  *Packet
	failed  *call
	batched bool
}

// arrivalQueue is a heap, earliest first.
type arrivalQueue []*arrival

func (q arrivalQueue) Len() int      { return len(q) }
func (q arrivalQueue) Swap(i, j int) { q[i], q[j] = q[j], q[i] }
func (q arrivalQueue) Less(i, j int) bool {
	return cmp.Or(q[i].at.Compare(q[j].at), q[i].order-q[j].order) < 0
}
func (q *arrivalQueue) Push(a any) { *q = append(*q, a.(*arrival)) }
func (q *arrivalQueue) Pop() any {
	last := (*q)[len(*q)-1]
	*q = (*q)[:len(*q)-1]
	return last
}

func (n *Network) schedule(a arrival) {
	n.lastArrival++
	a.order = n.lastArrival
	heap.Push(&n.arrivals, &a)
}

// Posted is ready when [Network.Route] has work to do.
func (n *Network) Posted() <-chan struct{} { return n.posted }

// NextArrival returns when [Network.DeliverNext] next has work to do, if ever.
func (n *Network) NextArrival() (time.Time, bool) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if len(n.arrivals) == 0 {
		return time.Time{}, false
	}
	return n.arrivals[0].at, true
}

// DeliverNext delivers the earliest packet, or batch of them, that is due. It
// reports whether there was one.
func (n *Network) DeliverNext() bool {
	n.mu.Lock()
	defer n.mu.Unlock()
	now, delivered := time.Now(), false
	for len(n.arrivals) > 0 && !n.arrivals[0].at.After(now) {
		a := heap.Pop(&n.arrivals).(*arrival)
		delivered = true
		if a.failed != nil {
			a.failed.finish(answer{})
		} else if !n.loseIfDown(a.packet) {
			n.deliver(a.packet)
		}
		if !a.batched {
			break
		}
	}
	return delivered
}

func (n *Network) deliver(p *Packet) {
	if p.IsReply() {
		n.deliverReply(p)
	} else {
		n.deliverRequest(p)
	}
}

func (n *Network) deliverReply(p *Packet) {
	if !p.call.waiting() {
		n.observe(Lost, p, "nobody is waiting")
		return
	}
	n.bytes += int64(len(p.body.wire))
	n.observe(Delivered, p, "")
	p.call.finish(answer{reply: p})
}

func (n *Network) deliverRequest(p *Packet) {
	if p.server = n.servers[p.To]; p.server == nil {
		n.lose(p, "server down", n.links.state(p.Link).timeout())
		return
	}
	n.observe(Delivered, p, "")
	h, err := p.server.accept(p.Method)
	if err != nil {
		p.call.finish(answer{mistake: err})
		return
	}
	n.handling[p.ID] = p
	n.config.Go(p.To, func() {
		growStack()
		reply, err := h.run(&n.codec, p.body)
		if err != nil {
			n.mu.Lock()
			defer n.mu.Unlock()
			p.call.finish(answer{mistake: err})
			return
		}
		n.postReply(p, reply)
	})
}

func (c *call) waiting() bool { return !c.answered && !c.end.hungUp }

func (c *call) finish(with answer) {
	if c.waiting() {
		c.answered = true
		c.answer <- with
	}
}
