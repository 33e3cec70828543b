package scenario

import (
	"slices"
	"strings"
	"time"

	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/lab/internal/choice"
	"github.com/raftlab/raftlab/lab/internal/fault"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/labrpc"
)

// leaderOf returns the server that all of group follow, or nil.
func (r *run) leaderOf(group ...*server) *server {
	leader := r.Leader(group...)
	if leader == nil || slices.ContainsFunc(group, func(s *server) bool { return s.Term() != leader.Term() }) {
		return nil
	}
	return leader
}

// elected waits until group, or everyone, has a leader and shares its term.
func (r *run) elected(group ...*server) *server {
	if len(group) == 0 {
		group = r.Servers
	}
	r.must(group, "no leader that all follow", func() bool { return r.leaderOf(group...) != nil })
	return r.leaderOf(group...)
}

// settled waits for a leader whose heartbeats have reached everyone, and
// returns it with its followers.
func (r *run) settled() (leader *server, followers []*server) {
	r.elected()
	r.Advance(heartbeat)
	leader = r.elected()
	return leader, choice.Shuffled(r.dice, r.except(leader))
}

// tryToElect leaves candidate alone with voters, and loses the voters' own
// requests so that none of them can win. It returns in the very instant that
// candidate wins, before a heartbeat of its has arrived. It may not win, if its
// log is behind: that is no failure.
func (r *run) tryToElect(limit time.Duration, candidate *server, voters ...*server) bool {
	_, won := r.standFor(limit, candidate, voters...)
	return won
}

// standFor is tryToElect, and also tells whether the candidate asked for votes at all.
func (r *run) standFor(limit time.Duration, candidate *server, voters ...*server) (stood, won bool) {
	r.only(append(voters, candidate)...)
	defer r.intercept(labrpc.Drop, requests, from(voters...))()
	asked, stop := r.watchFor(candidate, func(e *record.Event) bool { return isCall(e) && !candidate.Leads() })
	defer stop()
	old := candidate.Term()
	won = r.Await(limit, func() bool { return candidate.Leads() && candidate.Term() > old })
	return *asked, won
}

// headStart pauses the voters until the candidate's term is well past theirs.
// Or else they time out as often as it does, and have always just voted for themselves.
func (r *run) headStart(candidate *server, voters []*server) {
	theirs := 0
	for _, x := range voters {
		theirs = max(theirs, x.Term())
		if r.Moves().Play(fault.Pause{Server: x.Name}) == nil {
			defer r.play(fault.Resume{Server: x.Name})
		}
	}
	r.Await(2*timeout, func() bool { return candidate.Term() > theirs+2 })
}

// agree has a new command committed and applied by all of group, or by
// everyone. Only a change of leader earns a second command: a leader that
// stays in office must see the first one through.
func (r *run) agree(group ...*server) *lab.Proposal {
	return r.agreeOn((*server).Propose, group...)
}

func (r *run) agreeOn(propose func(*server) *lab.Proposal, group ...*server) *lab.Proposal {
	if len(group) == 0 {
		group = r.Servers
	}
	var p *lab.Proposal
	var notBefore time.Duration
	r.must(group, "no command was applied by all", func() bool {
		if p != nil && (!p.Returned || p.AppliedBy(group...)) {
			return p.Returned
		}
		leader := r.Leader(group...)
		inOffice := p != nil && p.Accepted && p.Server == leader && p.Term == leader.Term()
		if leader != nil && !inOffice && r.Now() >= notBefore {
			p, notBefore = propose(leader), r.Now()+heartbeat
			r.Settle()
		}
		return false
	})
	return p
}

// converge ends all faults but those of chance, and has every server apply
// everything. Whatever was lost or went astray shows now.
func (r *run) converge() *server {
	r.restore()
	return r.agree().Server
}

// propose starts n commands on s, one after the other, and waits only for
// Start to return.
func (r *run) propose(s *server, n int) (last *lab.Proposal) {
	for range n {
		last = s.Propose()
		r.Await(roundTrip, func() bool { return last.Returned })
	}
	return last
}

// mustNotCommit lets time pass, in which p can reach only these few servers.
func (r *run) mustNotCommit(p *lab.Proposal, wait time.Duration, reach ...*server) {
	if r.Await(wait, p.Committed) {
		names := lab.Names(reach...)
		r.Fail(majorityCommit.Broken(names, "%v is applied at index %d, but only %s can have it, and that is no majority of %d",
			p, p.Index, strings.Join(names, " and "), len(r.Servers)))
	}
}

// mustNotElect lets time pass, in which these servers cannot reach a majority.
func (r *run) mustNotElect(wait time.Duration, few ...*server) {
	// Votes that were on their way at the cut may still win the term they are for.
	r.Advance(roundTrip)
	terms := map[*server]int{}
	for _, s := range few {
		terms[s] = s.Term()
	}
	wins := func(s *server) bool { return s.Leads() && s.Term() > terms[s] }
	if r.Await(wait, func() bool { return slices.ContainsFunc(few, wins) }) {
		winner := few[slices.IndexFunc(few, wins)]
		r.Fail(majorityVote.Broken([]string{winner.Name}, "%s leads term %d, although it cannot reach a majority of the %d servers",
			winner.Name, winner.Term(), len(r.Servers)))
	}
}
