package check

import (
	"maps"
	"slices"
	"time"

	"github.com/raftlab/raftlab/lab/record"
)

func init() {
	define(record.RPCStorm, func() checker { return &rpcStorm{routes: map[route]int{}} }, record.Sent)
}

const (
	// A hundred times what heartbeats need, and more than the dearest repair of a log.
	stormCalls  = 60_000
	stormWithin = 10 * time.Second
	// stormSample is how many of the last calls are told apart, to name the commonest.
	stormSample = 1000
)

// rpcStorm checks that servers do not call each other without end. The limit on
// processor time would end such a run too, but much later, and not alike on
// every machine.
type rpcStorm struct {
	calls  int
	since  time.Duration
	routes map[route]int
	// rising is when the calls were a tenth of a storm.
	rising time.Duration
}

type route struct{ from, to, method string }

func (n *rpcStorm) observe(g *Group, e *record.Event) {
	if e.Message.ReplyTo != 0 {
		return
	}
	if e.At-n.since > stormWithin {
		n.calls, n.since = 0, e.At
		clear(n.routes)
	}
	if n.calls++; n.calls == stormCalls/10 {
		n.rising = e.At
	}
	if n.calls <= stormCalls-stormSample {
		return
	}
	this := route{e.Node, e.Peer, e.Message.Method}
	n.routes[this]++
	// It waits for a call on the commonest route, which is then the sample.
	if n.calls <= stormCalls || n.routes[this] < slices.Max(slices.Collect(maps.Values(n.routes))) {
		return
	}
	breach := record.RPCStorm.Broken([]string{this.from, this.to}, "the servers made over %d calls in %v; %d of the last %d were %s from %s to %s",
		stormCalls, (e.At - n.since).Round(time.Millisecond), n.routes[this], n.calls-stormCalls+stormSample, this.method, this.from, this.to)
	if breach.Since = n.rising; e.Message.Fields != "" { // or else the run is not recorded
		breach.Add("the latest holds %s", e.Message.Fields)
	}
	g.report(breach, append(g.landmarks.Latest(3, 0, this.from, this.to), e.Clue())...)
}
