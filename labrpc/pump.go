package labrpc

import "time"

// wake tells whoever runs the network that there is work.
func (n *Network) wake() {
	select {
	case n.posted <- struct{}{}:
	default:
	}
	if !n.config.Manual && !n.pumping {
		n.pumping = true
		go n.pump()
	}
}

// pump runs a network that is not manual, for as long as it has traffic.
func (n *Network) pump() {
	growStack()
	alarm := time.NewTimer(time.Nanosecond)
	defer alarm.Stop()
	for {
		// Virtual time moves only when every goroutine is blocked, so after
		// the shortest wait all of this instant's packets are in the outbox.
		alarm.Reset(time.Nanosecond)
		select {
		case <-alarm.C:
		case <-n.closed:
			return
		}
		n.Route()
		n.DeliverNext()
		if n.stopPumpIfIdle() {
			return
		}
		if at, ok := n.NextArrival(); ok {
			alarm.Reset(time.Until(at))
		}
		select {
		case <-alarm.C:
		case <-n.posted:
		case <-n.closed:
		}
	}
}

func (n *Network) stopPumpIfIdle() bool {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.pumping = len(n.outbox) > 0 || len(n.arrivals) > 0 || len(n.handling) > 0 || n.rewired
	return !n.pumping
}
