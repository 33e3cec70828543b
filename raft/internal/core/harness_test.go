package core

import (
	"slices"
	"time"
)

const (
	heartbeat   = 100 * time.Millisecond
	electionMin = 400 * time.Millisecond
	electionMax = 800 * time.Millisecond
)

func configOf(me ID, servers int) Config {
	return Config{Me: me, Founders: servers, Rules: SafeRules{}, Heartbeat: heartbeat, ElectionMin: electionMin, ElectionMax: electionMax}
}

func entriesOf(terms ...Term) []Entry {
	var entries []Entry
	for _, term := range terms {
		entries = append(entries, Entry{Term: term})
	}
	return entries
}

func (n *Node) terms() []Term {
	var terms []Term
	for _, entry := range n.log.entries {
		terms = append(terms, entry.Term)
	}
	return terms
}

// nodeWith returns server 0 of three, in term, with entries of the given terms.
func nodeWith(term Term, log ...Term) *Node {
	return New(configOf(0, 3), Stable{Term: term, VotedFor: Nobody, Entries: entriesOf(log...)})
}

func (n *Node) mustSave() bool {
	_, _, changed := n.TakeUnsaved()
	return changed
}

// cluster delivers calls by hand, in no time.
type cluster []*Node

func clusterWith(term Term, logs ...[]Term) cluster {
	var c cluster
	for id, log := range logs {
		c = append(c, New(configOf(ID(id), len(logs)), Stable{Term: term, VotedFor: Nobody, Entries: entriesOf(log...)}))
	}
	return c
}

// serve delivers a call, and returns the delivery of its reply.
func (c cluster) serve(from *Node, call Call) (reply func()) {
	switch to := c[call.To]; args := call.Args.(type) {
	case RequestVoteArgs:
		r := to.RequestVote(args)
		return func() { from.RequestVoteReplied(call, args, r) }
	case PreVoteArgs:
		r := to.PreVote(args)
		return func() { from.PreVoteReplied(call, args, r) }
	case AppendEntriesArgs:
		r := to.AppendEntries(args)
		return func() { from.AppendEntriesReplied(call, args, r) }
	case InstallSnapshotArgs:
		r := to.InstallSnapshot(args)
		return func() { from.InstallSnapshotReplied(call, args, r) }
	case TimeoutNowArgs:
		to.TimeoutNow(args)
		return func() {}
	}
	panic("unknown call")
}

// round delivers from's present calls to the reachable servers, with their
// replies, and loses the others. It returns how many it delivered.
func (c cluster) round(from ID, reachable ...ID) (delivered int) {
	for _, call := range c[from].TakeCalls() {
		if slices.Contains(reachable, call.To) {
			c.serve(c[from], call)()
			c[from].AssertInvariants()
			c[call.To].AssertInvariants()
			delivered++
		}
	}
	return delivered
}

// drain runs rounds until from has nothing more to say.
func (c cluster) drain(from ID, reachable ...ID) (delivered int) {
	for len(c[from].calls) > 0 {
		delivered += c.round(from, reachable...)
	}
	return delivered
}

// elect has id campaign until it leads. It delivers none of its heartbeats.
func (c cluster) elect(id ID, voters ...ID) bool {
	for range 3 {
		c[id].TakeCalls()
		c[id].Campaign()
		for range 2 {
			if c[id].role != Leader {
				c.round(id, voters...)
			}
		}
		if c[id].role == Leader {
			return true
		}
	}
	return false
}

// restart keeps only what is stable.
func (c cluster) restart(id ID) {
	stable := c[id].Stable()
	stable.Entries = slices.Clone(stable.Entries)
	c[id] = New(c[id].config, stable)
}

// withheld delivers server 0's present calls to one server, and returns their replies.
func (c cluster) withheld(to ID) (replies func()) {
	var held []func()
	for _, call := range c[0].TakeCalls() {
		if call.To == to {
			held = append(held, c.serve(c[0], call))
		}
	}
	return func() {
		for _, reply := range held {
			reply()
		}
	}
}
