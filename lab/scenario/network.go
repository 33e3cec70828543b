package scenario

import (
	"slices"
	"strings"

	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/labrpc"
)

// anyLink selects the whole network.
var anyLink labrpc.Link

// setFaults sets the chances on every link, but keeps to the contract: where a
// clerk may assume it, its requests are never duplicated.
func (r *run) setFaults(faults labrpc.Faults) {
	faults.Timeout = r.base.Timeout
	r.Net.SetFaults(anyLink, faults)
	if r.impl.Versioned {
		clerks := faults
		clerks.Requests.Duplicate = 0
		r.Net.SetFaults(anyLink, clerks)
		for _, s := range r.Servers {
			r.Net.SetFaults(labrpc.Link{From: s.Name}, faults)
		}
	}
}

// only lets the servers of group talk among themselves, and cuts off each other one.
func (r *run) only(group ...*server) {
	groups := [][]string{lab.Names(group...)}
	for _, s := range r.except(group...) {
		groups = append(groups, []string{s.Name})
	}
	r.Partition(groups...)
}

// split parts these servers from the rest.
func (r *run) split(side ...*server) {
	r.Partition(lab.Names(side...), lab.Names(r.except(side...)...))
}

// restore ends every cut, sets every held packet free, and restarts whoever is down.
func (r *run) restore() {
	r.Heal()
	r.Net.Release(r.Net.Held(anyLink)...)
	for _, s := range r.Servers {
		s.CrashAsPacketLeaves(nil)
		s.SlowApplies(0)
		if !s.Up() {
			s.Restart()
		}
	}
}

func (r *run) restartAll() {
	for _, s := range r.Servers {
		s.Crash()
	}
	for _, s := range r.Servers {
		s.Restart()
	}
}

// filter selects packets by their envelope, which is all that a scenario reads.
type filter func(*labrpc.Packet) bool

func requests(p *labrpc.Packet) bool { return !p.IsReply() }
func replies(p *labrpc.Packet) bool  { return p.IsReply() }

func from(senders ...*server) filter {
	names := lab.Names(senders...)
	return func(p *labrpc.Packet) bool { return slices.Contains(names, p.From) }
}

func to(receivers ...*server) filter {
	names := lab.Names(receivers...)
	return func(p *labrpc.Packet) bool { return slices.Contains(names, p.To) }
}

func on(link labrpc.Link) filter {
	return func(p *labrpc.Packet) bool { return link.Matches(p.Link) }
}

func all(filters []filter) filter {
	return func(p *labrpc.Packet) bool {
		return !slices.ContainsFunc(filters, func(f filter) bool { return !f(p) })
	}
}

// intercept gives a fate to the packets that pass all the filters, until stopped.
func (r *run) intercept(fate labrpc.Fate, filters ...filter) (stop func()) {
	matches := all(filters)
	return r.Net.Intercept(func(p *labrpc.Packet) labrpc.Fate {
		if matches(p) {
			return fate
		}
		return labrpc.Pass
	})
}

// held returns the held packets that pass all the filters, oldest first.
func (r *run) held(filters ...filter) []*labrpc.Packet {
	matches := all(filters)
	return slices.DeleteFunc(r.Net.Held(anyLink), func(p *labrpc.Packet) bool { return !matches(p) })
}

// deliverLate hands over held packets one at a time, even across a cut.
func (r *run) deliverLate(packets ...*labrpc.Packet) {
	r.noteLate(packets, "")
	for _, p := range packets {
		r.Net.Deliver(p)
		r.Settle()
	}
}

// deliverBurst hands over held packets in one instant, with no wait between them.
func (r *run) deliverBurst(packets ...*labrpc.Packet) {
	r.noteLate(packets, " all at once")
	r.Net.Deliver(packets...)
}

// noteLate leaves a landmark such as "late replies from n2 n3 reach n1".
func (r *run) noteLate(packets []*labrpc.Packet, how string) {
	var kinds, senders, receivers []string
	for _, p := range packets {
		kind := "requests"
		if p.IsReply() {
			kind = "replies"
		} else if p.CopyOf != 0 {
			kind = "copies of requests"
		}
		kinds, senders, receivers = append(kinds, kind), append(senders, p.From), append(receivers, p.To)
	}
	distinct := func(words []string, separator string) string {
		slices.Sort(words)
		return strings.Join(slices.Compact(words), separator)
	}
	if len(packets) > 0 {
		r.Note("late %s from %s reach %s%s", distinct(kinds, " and "), distinct(senders, " "), distinct(receivers, " "), how)
	}
}

// linksBetween returns the links from name to the servers, and back.
func linksBetween(name string, servers []*server) []labrpc.Link {
	var links []labrpc.Link
	for _, s := range servers {
		link := labrpc.Link{From: name, To: s.Name}
		links = append(links, link, link.Reverse())
	}
	return links
}
