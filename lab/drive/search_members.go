package drive

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/raftlab/raftlab/internal/lab/choice"
	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/lab/script"
)

// SearchMembers is the [Searching.Lab] of a Raft whose members can change.
func SearchMembers(s *Search) { s.Follow(&memberSearch{logSearch: logSearch{Search: s}}) }

// memberSearch is a search of a bare Raft, with calls of ProposeMembers among its work.
type memberSearch struct {
	logSearch
	// changes are the calls since every server was last a voter.
	changes []*lab.Proposal
}

func (s *memberSearch) Take(step script.SearchStep) {
	if step.Verb == script.ChangeAt {
		s.change(s.Named(step.Server), step.How, s.Named(step.Other))
	} else {
		s.logSearch.Take(step)
	}
}

// change asks a server for a step from the configuration that was applied last. The server may have to refuse.
func (s *memberSearch) change(at *lab.Server, how string, x *lab.Server) {
	now := s.Configuration()
	voters, learners := s.serversAt(now.Voters), s.serversAt(now.Learners)
	switch how {
	case "promote":
		voters, learners = append(Without(voters, x), x), Without(learners, x)
	case "demote":
		voters, learners = Without(voters, x), append(Without(learners, x), x)
	case "remove":
		voters, learners = Without(voters, x), Without(learners, x)
	case "swap": // x and the learners vote, and the other voters learn
		voters, learners = append(Without(learners, x), x), Without(voters, x)
	}
	if len(voters) > 0 && s.isAwake(at) {
		s.changes = append(s.changes, at.ProposeMembers(voters, learners))
	}
}

func (s *memberSearch) Offer(dice *rand.Rand) {
	if !choice.OneIn(dice, 4) {
		s.logSearch.Offer(dice)
		return
	}
	at := choice.Pick(dice, s.Named(script.Leader), choice.Pick(dice, s.Servers...))
	s.change(at, choice.Pick(dice, "promote", "promote", "demote", "remove", "swap", "keep"), choice.Pick(dice, s.Servers...))
}

func (s *memberSearch) Situation() string {
	now := s.Configuration()
	var parts []bool
	for _, x := range s.cast[:3] {
		parts = append(parts, slices.Contains(now.Voters, x.Index), slices.Contains(now.Learners, x.Index))
	}
	return fmt.Sprint(parts, len(now.Outgoing) > 0)
}

// mayHaveChanged counts a call that has not returned, as it may yet be accepted.
func (s *memberSearch) mayHaveChanged() bool {
	return slices.ContainsFunc(s.changes, func(p *lab.Proposal) bool { return p.Refusal == nil })
}

// Prove asks for no progress after a change, since most of the servers may then be too few of the voters.
// They still get the chance to commit something, which shows if they have lost an entry.
func (s *memberSearch) Prove(group []*lab.Server) {
	if !s.mayHaveChanged() {
		s.logSearch.Prove(group)
	} else if s.Await(2*Timeout, func() bool { return s.Leader(group...) != nil }) {
		s.Await(4*Heartbeat, s.start(s.Leader(group...), 1).Committed)
	}
}

func (s *memberSearch) Finish() {
	if s.mayHaveChanged() {
		s.Regroup()
		s.checkPromotions()
	}
	s.changes = nil
	s.logSearch.Finish()
}

// checkPromotions holds every new voter to having been a learner.
func (s *memberSearch) checkPromotions() {
	members := s.Servers
	for _, next := range s.Configurations() {
		if strangers := Without(s.serversAt(next.Voters), members...); len(strangers) > 0 {
			s.Fail(record.MembershipContract.Broken(lab.Names(strangers...), "the configuration (%s) is applied at index %d, although %s was not a learner before it",
				lab.ShowMembers(next.Members), next.Index, strangers[0].Name))
		}
		members = s.serversAt(slices.Concat(next.Voters, next.Learners))
	}
}
