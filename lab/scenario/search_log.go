package scenario

import (
	"slices"
	"strings"
	"time"

	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/lab/internal/fault"
	"github.com/raftlab/raftlab/lab/internal/plan"
)

// logSearch is a search of a bare Raft.
type logSearch struct {
	*search
	// open are the commands of this episode that have not been seen to commit.
	open []*lab.Proposal
}

func searchLog(r *run, steps plan.Plan) {
	s := &search{run: r}
	s.subject = &logSearch{search: s}
	s.follow(steps)
}

func (s *logSearch) play(step plan.Step) {
	switch w := step.Words; step.Action {
	case plan.Start:
		s.start(s.role(w[0]), count(w[1]))
	case plan.Rush:
		s.rush(s.role(w[0]))
	case plan.Callers:
		for delay := time.Millisecond; delay < timeout; delay += heartbeat / 8 {
			s.open = append(s.open, s.role(w[0]).ProposeAfter(delay))
		}
	case plan.Slow:
		s.role(w[0]).SlowApplies(20 * time.Millisecond)
	case plan.Stall:
		s.role(w[0]).SlowApplies(heartbeat / 2)
	case plan.Skip:
		s.search.play(fault.SkipSnapshot{Server: s.role(w[0]).Name})
	case plan.Fill:
		s.fill()
	default:
	}
}

func (s *logSearch) start(x *server, commands int) (last *lab.Proposal) {
	for range commands {
		last = s.propose(x, 1)
		s.open = append(s.open, last)
	}
	return last
}

func (s *logSearch) rush(x *server) {
	s.stopIntercepts()
	s.open = append(s.open, x.Propose(), x.Propose())
	s.deliverBurst(s.deliverable()...)
	s.open = append(s.open, x.Propose(), x.Propose())
}

// fill leaves a log that ends just where the next snapshot does.
func (s *logSearch) fill() {
	leader := s.Leader()
	if leader == nil {
		return
	}
	last := s.start(leader, 1)
	if last.Accepted && last.Index%snapshotEvery != 0 {
		last = s.start(leader, snapshotEvery-last.Index%snapshotEvery)
	}
	s.await(4*heartbeat, last.Committed)
}

func (s *logSearch) offer() {
	leader := s.Leader()
	underWay := func(p *lab.Proposal) bool { return !p.Returned || p.Term == leader.Term() && !p.Committed() }
	// One that refuses is not asked again in the same instant.
	if leader != nil && !slices.ContainsFunc(s.open, underWay) && len(s.open) < plan.ShortRun {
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

func (s *logSearch) prove(group []*server) { s.agree(group...) }

// level first waits with no new command, since one would also carry along
// whatever the leader has forgotten to send or to commit.
func (s *logSearch) level() {
	leader := s.elected()
	term := leader.Term()
	for _, p := range s.open {
		if p.Accepted && p.Server == leader && p.Term == term {
			s.must(s.Servers, "with no further command, "+p.String()+", which the leader took in its own term, was not applied by all", func() bool {
				return p.AppliedBy(s.Servers...) || !leader.Leads() || leader.Term() != term
			})
		}
	}
	s.open = nil
	s.agree()
}

// concurrentCallers is for the race detector.
func concurrentCallers(r *run) {
	searchLog(r, mustParse(strings.Repeat("level callers.a callers.b elect.b.c mend wait.timeout ", 4)))
}
