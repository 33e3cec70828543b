package scenario

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/raft/raftapi"
)

// The functions in this file are to configurations what raft.go is to commands.

var membershipRules = lab.Rule{Name: "Membership Contract", Section: "§6"}

// stallFor gives a few servers several elections in which to show that they can decide.
const stallFor = 3 * timeout

func (r *run) serversAt(indexes []int) []*server {
	return slices.DeleteFunc(slices.Clone(r.Servers), func(s *server) bool { return !slices.Contains(indexes, s.Index) })
}

func sameServers(a, b []*server) bool { return len(without(a, b...))+len(without(b, a...)) == 0 }

// configuration returns the one that was applied last, after checking each step on the way to it.
func (r *run) configuration() lab.Configuration {
	var now lab.Configuration
	for _, s := range r.Servers {
		now.Voters = append(now.Voters, s.Index)
	}
	for _, next := range r.Configurations() {
		if !r.mayFollow(now.Members, next.Members) {
			r.Fail(membershipRules.Broken(nil, "the configuration (%s) is applied at index %d, straight after (%s): "+
				"a change of more than one voter must go through the joint configuration of the two",
				lab.ShowMembers(next.Members), next.Index, lab.ShowMembers(now.Members)))
		}
		now = next
	}
	return now
}

func (r *run) mayFollow(before, after raftapi.Members) bool {
	was, is := r.serversAt(before.Voters), r.serversAt(after.Voters)
	switch {
	case len(before.Outgoing) > 0:
		return sameServers(was, is) && len(after.Outgoing) == 0
	case len(after.Outgoing) > 0:
		return sameServers(was, r.serversAt(after.Outgoing))
	default:
		return len(without(was, is...))+len(without(is, was...)) <= 1
	}
}

// ask calls ProposeMembers, and waits only for it to return.
func (r *run) ask(s *server, voters []*server, learners ...*server) *lab.Proposal {
	p := s.ProposeMembers(voters, learners)
	if !r.Await(patience, func() bool { return p.Returned || !s.Up() }) {
		r.Fail(lab.NoDeadlock.Broken([]string{s.Name}, "ProposeMembers on %s did not return within %v", s.Name, patience))
	}
	return p
}

// change has group, which can all talk, commit these voters and learners. New
// voters are made learners first. A leader that refuses is given a command, as
// it may need one of its own term, and is asked again.
func (r *run) change(group, voters []*server, learners ...*server) {
	var p *lab.Proposal
	var notBefore time.Duration
	done := func() bool {
		now, leader := r.configuration(), r.Leader(group...)
		finished := p != nil && p.Accepted && now.Index >= p.Index && len(now.Outgoing) == 0
		if finished && sameServers(voters, r.serversAt(now.Voters)) && sameServers(learners, r.serversAt(now.Learners)) {
			return true
		}
		underWay := p != nil && p.Accepted && !finished && p.Server == leader && p.Term == leader.Term()
		if leader == nil || underWay || r.Now() < notBefore {
			return false
		}
		newcomers := without(voters, r.serversAt(now.Voters)...)
		if len(without(newcomers, r.serversAt(now.Learners)...)) > 0 {
			p = r.ask(leader, r.serversAt(now.Voters), newcomers...)
		} else {
			p = r.ask(leader, voters, learners...)
		}
		if notBefore = r.Now() + heartbeat; !p.Accepted {
			r.propose(leader, 1)
		}
		return false
	}
	if watch := r.Watch(group...); !r.Await(patience, done) {
		stall := watch.Stalled("no change to the voters " + strings.Join(lab.Names(voters...), " ") + " was applied")
		stall.Detail += "\nthe last configuration applied is " + lab.ShowMembers(r.configuration().Members)
		if p != nil && p.Refusal != nil {
			stall.Detail += fmt.Sprintf("\n%s refuses %v (%v)", p.Server.Name, p, p.Refusal)
		}
		r.Fail(stall)
	}
}

// shrinkTo leaves so many voters, one step at a time. The rest are learners, or else are removed.
func (r *run) shrinkTo(size int, keepRest bool) (leader *server, followers, rest []*server) {
	_, followers = r.level()
	rest = slices.Clip(followers[size-1:])
	voters, learners := r.Servers, []*server{}
	r.step("the voters become %s", strings.Join(lab.Names(r.except(rest...)...), " "))
	for _, s := range rest {
		if voters = without(voters, s); keepRest {
			learners = append(learners, s)
		}
		r.change(r.Servers, voters, learners...)
	}
	leader = r.agree(slices.Concat(voters, learners)...).Server
	return leader, slices.Clip(without(voters, leader)), rest
}

// regroup ends the faults, and has every server become a voter and apply everything.
func (r *run) regroup() {
	r.step("every server becomes a voter again")
	r.restore()
	for _, s := range r.Servers {
		if voters := r.serversAt(r.configuration().Voters); !slices.Contains(voters, s) {
			r.change(r.Servers, append(voters, s))
		}
	}
	r.change(r.Servers, r.Servers) // in case one that was under way has come through
	r.agree()
}

// mustStall is for servers that can reach only each other, and are too few to
// decide anything. The reason completes a sentence about them.
func (r *run) mustStall(reason string, few ...*server) {
	names, known := lab.Names(few...), len(r.Configurations())
	r.Advance(roundTrip) // votes that were on their way may still count
	terms := map[*server]int{}
	for _, s := range few {
		terms[s] = s.Term()
	}
	p := &lab.Proposal{}
	if leader := r.Leader(few...); leader != nil {
		p = r.propose(leader, 1)
	}
	wins := func(s *server) bool { return s.Leads() && s.Term() > terms[s] }
	changed := func() bool { return len(r.Configurations()) > known }
	r.Await(stallFor, func() bool { return changed() || p.Committed() || slices.ContainsFunc(few, wins) })
	if changed() {
		applied := r.Configurations()[known]
		r.Fail(majorityCommit.Broken(names, "the configuration (%s) is applied at index %d, but only %s can have it, and %s",
			lab.ShowMembers(applied.Members), applied.Index, strings.Join(names, " "), reason))
	}
	if i := slices.IndexFunc(few, wins); i >= 0 {
		r.Fail(majorityVote.Broken(names, "%s leads term %d, but only %s can have voted, and %s",
			few[i].Name, few[i].Term(), strings.Join(names, " "), reason))
	}
	if p.Committed() {
		r.Fail(majorityCommit.Broken(names, "%v is applied at index %d, but only %s can have it, and %s", p, p.Index, strings.Join(names, " "), reason))
	}
}

// mustStallForGood is mustStall before and after a restart, so that it is tried
// on an election too, and on what they have saved.
func (r *run) mustStallForGood(reason string, few ...*server) {
	r.mustStall(reason, few...)
	for _, s := range few {
		s.Restart()
	}
	r.mustStall(reason, few...)
}
