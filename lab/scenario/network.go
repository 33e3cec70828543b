package scenario

import (
	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/lab/internal/fault"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/labrpc"
)

// The functions in this file are short ways to write moves.

func (r *run) play(move fault.Move) { r.Moves().Try(move) }

func (r *run) names() []string { return lab.Names(r.Servers...) }

// setFaults sets the chances on every link, but keeps to the contract: where a
// clerk may assume it, its requests are never duplicated.
func (r *run) setFaults(faults labrpc.Faults) {
	faults.Timeout = r.base.Timeout
	if r.impl.Versioned && faults.Requests.Duplicate > 0 {
		clerks := faults
		clerks.Requests.Duplicate = 0
		r.play(fault.Chance{Faults: clerks})
		r.play(fault.Chance{From: r.names(), Faults: faults})
	} else {
		r.play(fault.Chance{Faults: faults})
	}
}

// only lets the servers of group talk among themselves, and cuts off each other one.
func (r *run) only(group ...*server) { r.play(fault.Only(lab.Names(group...), r.names())) }

// split parts these servers from the rest.
func (r *run) split(side ...*server) { r.play(fault.Split(lab.Names(side...), r.names())) }

// cutOff parts a client from these servers.
func (r *run) cutOff(client *lab.Client, servers []*server) {
	r.play(fault.Cut{From: []string{client.Name}, To: lab.Names(servers...), BothWays: true})
}

// restore ends every cut, sets every held packet free, and restarts whoever is down.
func (r *run) restore() { r.Moves().Restore(r.names()) }

func (r *run) restartAll() { r.play(fault.Restart{Names: r.names()}) }

// filter narrows a choice of packets by their envelope, which is all that a scenario reads.
type filter func(*fault.Selector)

func requests(s *fault.Selector) { s.Kind = fault.AnyCall }
func replies(s *fault.Selector)  { s.Kind = fault.AnyAnswer }

func from(senders ...*server) filter {
	return func(s *fault.Selector) { s.From = lab.Names(senders...) }
}
func to(receivers ...*server) filter {
	return func(s *fault.Selector) { s.To = lab.Names(receivers...) }
}
func fromClient(c *lab.Client) filter { return func(s *fault.Selector) { s.From = []string{c.Name} } }
func toClient(c *lab.Client) filter   { return func(s *fault.Selector) { s.To = []string{c.Name} } }

// aboveTerm keeps to the calls of candidates of a later term, and so lets pre-votes pass.
func aboveTerm(term int) filter { return func(s *fault.Selector) { s.AboveTerm = &term } }

func selector(filters []filter) (s fault.Selector) {
	for _, narrow := range filters {
		narrow(&s)
	}
	return s
}

// intercept gives a fate to the packets that pass all the filters, until stopped.
func (r *run) intercept(fate labrpc.Fate, filters ...filter) (stop func() (caught int)) {
	move := fault.Intercept{Fate: fate, Count: fault.Every, Selector: selector(filters)}
	r.play(move)
	all := r.Moves().Interceptions()
	return func() int {
		r.play(fault.Stop{Intercept: move})
		return all[len(all)-1].Caught
	}
}

// held returns the held packets that pass all the filters, oldest first.
func (r *run) held(filters ...filter) []*labrpc.Packet { return r.Moves().Held(selector(filters)) }

// forward sends those packets on their way.
func (r *run) forward(filters ...filter) { r.play(fault.Forward{Selector: selector(filters)}) }

// deliverLate hands over held packets one at a time, even across a cut.
func (r *run) deliverLate(packets ...*labrpc.Packet) { r.play(fault.Deliver{IDs: fault.IDs(packets)}) }

// deliverCopies is deliverLate of a copy of each.
func (r *run) deliverCopies(packets ...*labrpc.Packet) {
	r.play(fault.Deliver{IDs: fault.IDs(packets), Copies: true})
}

// deliverBurst hands over held packets in one instant, with no wait between them.
func (r *run) deliverBurst(packets ...*labrpc.Packet) {
	r.play(fault.Deliver{IDs: fault.IDs(packets), Together: true})
}

// watchFor notes from now on, until stopped, whether s has an event that is wanted.
func (r *run) watchFor(s *server, wanted func(*record.Event) bool) (seen *bool, stop func()) {
	seen = new(bool)
	return seen, r.Observe(func(e *record.Event) { *seen = *seen || e.Node == s.Name && wanted(e) })
}

func isCall(e *record.Event) bool { return e.Kind == record.Sent && e.Message.ReplyTo == 0 }

func isInstall(e *record.Event) bool { return e.Kind == record.Installed }
