package drive

import (
	"slices"
	"strings"
	"time"

	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/raft/raftapi"
)

// The functions in this file are to configurations what raft.go is to commands.

// StallFor gives a few servers several elections in which to show that they can decide.
const StallFor = 3 * Timeout

func (r *Run) serversAt(indexes []int) []*lab.Server {
	return slices.DeleteFunc(slices.Clone(r.Servers), func(s *lab.Server) bool { return !slices.Contains(indexes, s.Index) })
}

func sameServers(a, b []*lab.Server) bool { return len(Without(a, b...))+len(Without(b, a...)) == 0 }

// Configuration returns the one that was applied last, after checking each step on the way to it.
func (r *Run) Configuration() lab.Configuration {
	var now lab.Configuration
	for _, s := range r.Servers {
		now.Voters = append(now.Voters, s.Index)
	}
	for _, next := range r.Configurations() {
		if !r.mayFollow(now.Members, next.Members) {
			r.Fail(record.MembershipContract.Broken(nil, "the configuration (%s) is applied at index %d, straight after (%s): "+
				"a change of more than one voter must go through the joint configuration of the two",
				lab.ShowMembers(next.Members), next.Index, lab.ShowMembers(now.Members)))
		}
		now = next
	}
	return now
}

func (r *Run) mayFollow(before, after raftapi.Members) bool {
	was, is := r.serversAt(before.Voters), r.serversAt(after.Voters)
	switch {
	case len(before.Outgoing) > 0:
		return sameServers(was, is) && len(after.Outgoing) == 0
	case len(after.Outgoing) > 0:
		return sameServers(was, r.serversAt(after.Outgoing))
	default:
		return len(Without(was, is...))+len(Without(is, was...)) <= 1
	}
}

// Ask calls ProposeMembers, and waits only for it to return.
func (r *Run) Ask(s *lab.Server, voters []*lab.Server, learners ...*lab.Server) *lab.Proposal {
	p := s.ProposeMembers(voters, learners)
	if !r.Await(Patience, func() bool { return p.Returned || !s.Up() }) {
		r.Fail(record.Deadlock.Broken([]string{s.Name}, "ProposeMembers on %s did not return within %v", s.Name, Patience))
	}
	return p
}

// Change has group, which can all talk, commit these voters and learners. New
// voters are made learners first. A leader that refuses is given a command, as
// it may need one of its own term, and is asked again.
func (r *Run) Change(group, voters []*lab.Server, learners ...*lab.Server) {
	var p *lab.Proposal
	var notBefore time.Duration
	done := func() bool {
		now, leader := r.Configuration(), r.Leader(group...)
		finished := p != nil && p.Accepted && now.Index >= p.Index && len(now.Outgoing) == 0
		if finished && sameServers(voters, r.serversAt(now.Voters)) && sameServers(learners, r.serversAt(now.Learners)) {
			return true
		}
		underWay := p != nil && p.Accepted && !finished && p.Server == leader && p.Term == leader.Term()
		if leader == nil || underWay || r.Now() < notBefore {
			return false
		}
		newcomers := Without(voters, r.serversAt(now.Voters)...)
		if len(Without(newcomers, r.serversAt(now.Learners)...)) > 0 {
			p = r.Ask(leader, r.serversAt(now.Voters), newcomers...)
		} else {
			p = r.Ask(leader, voters, learners...)
		}
		if notBefore = r.Now() + Heartbeat; !p.Accepted {
			r.Propose(leader, 1)
		}
		return false
	}
	if watch := r.Watch(group...); !r.Await(Patience, done) {
		stall := watch.Stalled("the change that sets the voters to " + strings.Join(lab.Names(voters...), " ") + " was not applied")
		stall.Add("the last configuration applied is %s", lab.ShowMembers(r.Configuration().Members))
		if p != nil && p.Refusal != nil {
			stall.Add("%s refuses %v (%v)", p.Server.Name, p, p.Refusal)
		}
		r.Fail(stall)
	}
}

// ShrinkTo leaves so many voters, one step at a time. The rest are learners, or else are removed.
func (r *Run) ShrinkTo(size int, keepRest bool) (leader *lab.Server, followers, rest []*lab.Server) {
	_, followers = r.Level()
	rest = slices.Clip(followers[size-1:])
	voters, learners := r.Servers, []*lab.Server{}
	r.Step("the voters become %s", strings.Join(lab.Names(r.Except(rest...)...), " "))
	for _, s := range rest {
		if voters = Without(voters, s); keepRest {
			learners = append(learners, s)
		}
		r.Change(r.Servers, voters, learners...)
	}
	leader = r.Agree(slices.Concat(voters, learners)...).Server
	return leader, slices.Clip(Without(voters, leader)), rest
}

// Regroup ends the faults, and has every server become a voter and apply everything.
func (r *Run) Regroup() {
	r.Step("every server becomes a voter again")
	r.Restore()
	for _, s := range r.Servers {
		if voters := r.serversAt(r.Configuration().Voters); !slices.Contains(voters, s) {
			r.Change(r.Servers, append(voters, s))
		}
	}
	r.Change(r.Servers, r.Servers) // in case one that was under way has come through
	r.Agree()
}

// MustStall is for servers that can reach only each other, and are too few to
// decide anything. The reason completes a sentence about them.
func (r *Run) MustStall(reason string, few ...*lab.Server) {
	names, known := lab.Names(few...), len(r.Configurations())
	r.Advance(RoundTrip) // votes that were on their way may still count
	terms := map[*lab.Server]int{}
	for _, s := range few {
		terms[s] = s.Term()
	}
	p := &lab.Proposal{}
	if leader := r.Leader(few...); leader != nil {
		p = r.Propose(leader, 1)
	}
	wins := func(s *lab.Server) bool { return s.Leads() && s.Term() > terms[s] }
	changed := func() bool { return len(r.Configurations()) > known }
	r.Await(StallFor, func() bool { return changed() || p.Committed() || slices.ContainsFunc(few, wins) })
	if changed() {
		applied := r.Configurations()[known]
		r.Fail(record.MajorityCommit.Broken(names, "the configuration (%s) is applied at index %d, but only %s can have it, and %s",
			lab.ShowMembers(applied.Members), applied.Index, strings.Join(names, " "), reason))
	}
	if i := slices.IndexFunc(few, wins); i >= 0 {
		r.Fail(record.MajorityVote.Broken(names, "%s leads term %d, but only %s can have voted, and %s",
			few[i].Name, few[i].Term(), strings.Join(names, " "), reason))
	}
	if p.Committed() {
		r.Fail(record.MajorityCommit.Broken(names, "%v is applied at index %d, but only %s can have it, and %s", p, p.Index, strings.Join(names, " "), reason))
	}
}

// MustStallForGood is mustStall before and after a restart, so that it is tried
// on an election too, and on what they have saved.
func (r *Run) MustStallForGood(reason string, few ...*lab.Server) {
	r.MustStall(reason, few...)
	for _, s := range few {
		s.Restart()
	}
	r.MustStall(reason, few...)
}
