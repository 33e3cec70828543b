package drive

import (
	"slices"
	"time"

	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/lab/script"
)

// logSearch is a search of a bare Raft.
type logSearch struct {
	*search
	// open are the commands of this episode that have not been seen to commit.
	open []*lab.Proposal
}

func (s *logSearch) play(step script.SearchStep) {
	switch x := s.Named(step.Server); step.Verb {
	case script.Start:
		s.start(x, step.Count)
	case script.Rush:
		s.rush(x)
	case script.Callers:
		for delay := time.Millisecond; delay < Timeout; delay += Heartbeat / 8 {
			s.open = append(s.open, x.ProposeAfter(delay))
		}
	case script.Fill:
		s.fill()
	default:
	}
}

func (s *logSearch) start(x *lab.Server, commands int) (last *lab.Proposal) {
	for range commands {
		last = s.Propose(x, 1)
		s.open = append(s.open, last)
	}
	return last
}

func (s *logSearch) rush(x *lab.Server) {
	s.stopIntercepts()
	s.open = append(s.open, x.Propose(), x.Propose())
	s.DeliverBurst(s.deliverable()...)
	s.open = append(s.open, x.Propose(), x.Propose())
}

// fill leaves a log that ends just where the next snapshot does.
func (s *logSearch) fill() {
	leader := s.Leader()
	if leader == nil {
		return
	}
	last := s.start(leader, 1)
	if last.Accepted && last.Index%SnapshotEvery != 0 {
		last = s.start(leader, SnapshotEvery-last.Index%SnapshotEvery)
	}
	s.await(4*Heartbeat, last.Committed)
}

func (s *logSearch) offer() {
	leader := s.Leader()
	underWay := func(p *lab.Proposal) bool { return !p.Returned || p.Term == leader.Term() && !p.Committed() }
	// One that refuses is not asked again in the same instant.
	if leader != nil && !slices.ContainsFunc(s.open, underWay) && len(s.open) < script.ShortRun {
		s.open = append(s.open, leader.Propose())
	}
}

func (s *logSearch) done() int { return s.LastApplied() }

func (s *logSearch) suspect() (followUp func()) {
	for i, p := range s.open {
		if p.Committed() {
			s.open = slices.Delete(s.open, i, i+1)
			if followUp = s.unsavedEntry(p); followUp == nil {
				followUp = s.earlierTermCommitted(p)
			}
			if followUp == nil {
				followUp = s.suspect()
			}
			break
		}
	}
	return followUp
}

func (s *logSearch) prove(group []*lab.Server) { s.Agree(group...) }

// level first waits with no new command, since one would also carry along
// whatever the leader has forgotten to send or to commit.
func (s *logSearch) level() {
	leader := s.Elected()
	term := leader.Term()
	for _, p := range s.open {
		if p.Accepted && p.Server == leader && p.Term == term {
			s.Must(s.Servers, "with no further command, "+p.String()+", which the leader took in its own term, was not applied by all", func() bool {
				return p.AppliedBy(s.Servers...) || !leader.Leads() || leader.Term() != term
			})
		}
	}
	s.open = nil
	s.Agree()
}
