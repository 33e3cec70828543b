package drive

import (
	"github.com/raftlab/raftlab/internal/lab/fault"
	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/labrpc"
)

// The functions in this file are short ways to write moves.

// Play plays a move, if it can happen.
func (r *Run) Play(move fault.Move) { r.Moves().Try(move) }

// ServerNames returns those of the first group.
func (r *Run) ServerNames() []string { return lab.Names(r.Servers...) }

// SetFaults sets the chances on every link, but keeps to the contract: where a
// clerk may assume it, its requests are never duplicated.
func (r *Run) SetFaults(faults labrpc.Faults) {
	faults.Timeout = r.Base.Timeout
	if r.Impl.Versioned && faults.Requests.Duplicate > 0 {
		clerks := faults
		clerks.Requests.Duplicate = 0
		r.Play(fault.Chance{Faults: clerks})
		r.Play(fault.Chance{From: r.ServerNames(), Faults: faults})
	} else {
		r.Play(fault.Chance{Faults: faults})
	}
}

// Only lets the servers of group talk among themselves, and cuts off each other one.
func (r *Run) Only(group ...*lab.Server) { r.Play(fault.Only(lab.Names(group...), r.ServerNames())) }

// Split parts these servers from the rest.
func (r *Run) Split(side ...*lab.Server) { r.Play(fault.Split(lab.Names(side...), r.ServerNames())) }

// CutOff parts a client from these servers.
func (r *Run) CutOff(client *lab.Client, servers []*lab.Server) {
	r.Play(fault.Cut{From: []string{client.Name}, To: lab.Names(servers...), BothWays: true})
}

// Restore ends every cut, sets every held packet free, and restarts whoever is down.
func (r *Run) Restore() { r.Moves().Restore(r.ServerNames()) }

// RestartAll crashes the servers together, and starts them again.
func (r *Run) RestartAll() { r.Play(fault.Restart{Names: r.ServerNames()}) }

// Filter narrows a choice of packets by their envelope, which is all that a scenario reads.
type Filter func(*fault.Selector)

// Requests keeps to calls.
func Requests(s *fault.Selector) { s.Kind = fault.AnyCall }

// Replies keeps to answers.
func Replies(s *fault.Selector) { s.Kind = fault.AnyAnswer }

// From keeps to the packets of these servers.
func From(senders ...*lab.Server) Filter {
	return func(s *fault.Selector) { s.From = lab.Names(senders...) }
}

// To keeps to the packets for these servers.
func To(receivers ...*lab.Server) Filter {
	return func(s *fault.Selector) { s.To = lab.Names(receivers...) }
}

// FromClient keeps to the packets of a client.
func FromClient(c *lab.Client) Filter { return func(s *fault.Selector) { s.From = []string{c.Name} } }

// ToClient keeps to the packets for a client.
func ToClient(c *lab.Client) Filter { return func(s *fault.Selector) { s.To = []string{c.Name} } }

// AboveTerm keeps to the calls of candidates of a later term, and so lets pre-votes pass.
func AboveTerm(term int) Filter { return func(s *fault.Selector) { s.AboveTerm = &term } }

// Selector chooses the packets that pass all the filters.
func Selector(filters []Filter) (s fault.Selector) {
	for _, narrow := range filters {
		narrow(&s)
	}
	return s
}

// Intercept gives a fate to the packets that pass all the filters, until stopped.
func (r *Run) Intercept(fate labrpc.Fate, filters ...Filter) (stop func() (caught int)) {
	return r.keepUp(fault.Intercept{Fate: fate, Count: fault.Every, Selector: Selector(filters)})
}

func (r *Run) keepUp(move fault.Intercept) (stop func() (caught int)) {
	r.Play(move)
	all := r.Moves().Interceptions()
	return func() int {
		r.Play(fault.Stop{Intercept: move})
		return all[len(all)-1].Caught
	}
}

// HeldPackets returns the held packets that pass all the filters, oldest first.
func (r *Run) HeldPackets(filters ...Filter) []*labrpc.Packet {
	return r.Moves().Held(Selector(filters))
}

// Forward sends those packets on their way.
func (r *Run) Forward(filters ...Filter) { r.Play(fault.Forward{Selector: Selector(filters)}) }

// DeliverLate hands over held packets one at a time, even across a cut.
func (r *Run) DeliverLate(packets ...*labrpc.Packet) { r.Play(fault.Deliver{IDs: fault.IDs(packets)}) }

// DeliverCopies is [Run.DeliverLate] of a copy of each.
func (r *Run) DeliverCopies(packets ...*labrpc.Packet) {
	r.Play(fault.Deliver{IDs: fault.IDs(packets), Copies: true})
}

// DeliverBurst hands over held packets in one instant, with no wait between them.
func (r *Run) DeliverBurst(packets ...*labrpc.Packet) {
	r.Play(fault.Deliver{IDs: fault.IDs(packets), Together: true})
}

// WatchFor notes from now on, until stopped, whether s has an event that is wanted.
func (r *Run) WatchFor(s *lab.Server, wanted func(*record.Event) bool) (seen *bool, stop func()) {
	seen = new(bool)
	return seen, r.Observe(func(e *record.Event) { *seen = *seen || e.Node == s.Name && wanted(e) })
}

// IsCall is true of a request that sets out.
func IsCall(e *record.Event) bool { return e.Kind == record.Sent && e.Message.ReplyTo == 0 }

// IsInstall is true of a service that is handed a snapshot.
func IsInstall(e *record.Event) bool { return e.Kind == record.Installed }
