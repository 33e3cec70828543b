package drive

import (
	"slices"
	"strings"
	"time"

	"github.com/raftlab/raftlab/internal/lab/choice"
	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/lab/record"
)

// LeaderOf returns the server that all of group follow, or nil.
func (r *Run) LeaderOf(group ...*lab.Server) *lab.Server {
	leader := r.Leader(group...)
	if leader == nil || slices.ContainsFunc(group, func(s *lab.Server) bool { return s.Term() != leader.Term() }) {
		return nil
	}
	return leader
}

// Elected waits until group, or everyone, has a leader and shares its term.
func (r *Run) Elected(group ...*lab.Server) *lab.Server {
	if len(group) == 0 {
		group = r.Servers
	}
	r.Must(group, "the servers did not agree on a leader", func() bool { return r.LeaderOf(group...) != nil })
	return r.LeaderOf(group...)
}

// Settled waits for a leader whose heartbeats have reached everyone, and
// returns it with its followers.
func (r *Run) Settled() (leader *lab.Server, followers []*lab.Server) {
	r.Elected()
	r.Advance(Heartbeat)
	leader = r.Elected()
	return leader, choice.Shuffled(r.Dice, r.Except(leader))
}

// Agree has a new command committed and applied by all of group, or by
// everyone. Only a change of leader earns a second command: a leader that
// stays in office must see the first one through.
func (r *Run) Agree(group ...*lab.Server) *lab.Proposal {
	return r.AgreeOn((*lab.Server).Propose, group...)
}

// AgreeOn is [Run.Agree] on the command that propose gives.
func (r *Run) AgreeOn(propose func(*lab.Server) *lab.Proposal, group ...*lab.Server) *lab.Proposal {
	if len(group) == 0 {
		group = r.Servers
	}
	var p *lab.Proposal
	var notBefore time.Duration
	r.Must(group, "the servers did not all apply a new command", func() bool {
		if p != nil && (!p.Returned || p.AppliedBy(group...)) {
			return p.Returned
		}
		leader := r.Leader(group...)
		inOffice := p != nil && p.Accepted && p.Server == leader && p.Term == leader.Term()
		if leader != nil && !inOffice && r.Now() >= notBefore {
			p, notBefore = propose(leader), r.Now()+Heartbeat
			r.Settle()
		}
		return false
	})
	return p
}

// Converge ends all faults but those of chance, and has every server apply
// everything. Whatever was lost or went astray shows now.
func (r *Run) Converge() *lab.Server {
	r.Restore()
	return r.Agree().Server
}

// Propose starts n commands on s, one after the other, and waits only for
// Start to return.
func (r *Run) Propose(s *lab.Server, n int) (last *lab.Proposal) {
	for range n {
		last = s.Propose()
		r.Await(RoundTrip, func() bool { return last.Returned })
	}
	return last
}

// MustNotCommit lets time pass, in which p can reach only these few servers.
func (r *Run) MustNotCommit(p *lab.Proposal, wait time.Duration, reach ...*lab.Server) {
	if r.Await(wait, p.Committed) {
		names := lab.Names(reach...)
		r.Fail(record.MajorityCommit.Broken(names, "%v is applied at index %d, but only %s can have it, and that is not a majority of %d",
			p, p.Index, strings.Join(names, " and "), len(r.Servers)))
	}
}

// MustNotElect lets time pass, in which these servers cannot reach a majority.
func (r *Run) MustNotElect(wait time.Duration, few ...*lab.Server) {
	// Votes that were on their way at the cut may still win the term they are for.
	r.Advance(RoundTrip)
	terms := map[*lab.Server]int{}
	for _, s := range few {
		terms[s] = s.Term()
	}
	wins := func(s *lab.Server) bool { return s.Leads() && s.Term() > terms[s] }
	if r.Await(wait, func() bool { return slices.ContainsFunc(few, wins) }) {
		winner := few[slices.IndexFunc(few, wins)]
		r.Fail(record.MajorityVote.Broken([]string{winner.Name}, "%s leads term %d, although it cannot reach a majority of the %d servers",
			winner.Name, winner.Term(), len(r.Servers)))
	}
}

// Level brings all logs level, under a leader that everyone follows.
func (r *Run) Level() (leader *lab.Server, followers []*lab.Server) {
	r.Converge()
	return r.Settled()
}
