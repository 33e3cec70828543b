package scenario

import (
	"slices"
	"time"

	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/labrpc"
)

// steer stands in for the reference's hooks. Timers run, but only a server that
// the script has stand gets its requests for votes through.
func (s *scripted) steer(p *labrpc.Packet, kind record.MessageKind) labrpc.Fate {
	if c := s.clients[p.From]; c != nil {
		return c.steer(p)
	}
	stands := slices.Contains(s.standing, s.Server(p.From))
	switch {
	case p.IsReply() || stands:
		return labrpc.Pass
	case len(s.standing) > 0: // or the old leader would keep them from timing out
		return labrpc.Drop
	case kind == record.VoteRequest && !s.timers:
		return labrpc.Drop
	}
	return labrpc.Pass
}

func (s *scripted) elect(w *words) {
	s.chosen = s.Server(w.next())
	if !s.chosen.Up() {
		s.fail(ImpossibleStep, "%s is down", s.chosen.Name)
	}
	if !s.chosen.Leads() || s.Leader() != s.chosen {
		if !s.stand(2*patience, s.chosen) {
			s.fail(ImpossibleStep, "%s does not win an election in %v, although no other server may ask for votes", s.chosen.Name, 2*patience)
		}
	}
	s.settle()
}

// campaign gives them time to stand a few times, since the lab cannot run out their timers.
func (s *scripted) campaign(w *words) {
	candidates := s.Servers
	if !w.Accept("all") {
		for candidates = nil; w.More(); {
			candidates = append(candidates, s.Server(w.next()))
		}
	}
	if s.stand(2*timeout, candidates...) {
		s.chosen = s.Leader()
	}
	s.settle()
}

func (s *scripted) stand(limit time.Duration, candidates ...*server) (won bool) {
	s.standing = candidates
	defer func() { s.standing = nil }()
	old := 0
	for _, candidate := range candidates {
		old = max(old, candidate.Term())
	}
	wins := func() bool {
		leader := s.Leader(candidates...)
		return leader != nil && leader.Term() > old
	}
	for deadline := s.Now() + limit; !s.Await(timeout/2, wins); {
		if s.Now() > deadline {
			return false
		}
		s.headStart(candidates[0], s.except(candidates[0]))
	}
	return true
}

// keepInOffice elects the script's leader again if a follower that merely timed out has deposed it.
func (s *scripted) keepInOffice() {
	chosen := s.chosen
	switch {
	case chosen == nil:
	case s.timers || !chosen.Up() || s.Moves().Frozen(chosen.Name):
		s.chosen = nil
	case !chosen.Leads():
		s.Note("%s has lost office to a timer that the script did not run out, and stands again", chosen.Name)
		if !s.stand(campaign, chosen) {
			s.chosen = nil
		}
	}
}
