package drive

import (
	"math/rand/v2"
	"slices"
	"time"

	"github.com/raftlab/raftlab/internal/lab/choice"
	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/lab/script"
)

// SearchLog is the [Searching.Lab] of a bare Raft.
func SearchLog(s *Search) { s.Follow(&logSearch{Search: s}) }

// logSearch is a search of a bare Raft.
type logSearch struct {
	*Search
	// open are the commands of this episode that have not been seen to commit.
	open []*lab.Proposal
}

func (s *logSearch) Take(step script.SearchStep) {
	switch x := s.Named(step.Server); step.Verb {
	case script.Start:
		s.start(x, step.Count)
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
	s.Wait(4*Heartbeat, last.Committed)
}

// Offer goes to any server that says it leads, as a deposed one still may.
func (s *logSearch) Offer(dice *rand.Rand) {
	leaders := slices.DeleteFunc(slices.Clone(s.Servers), func(x *lab.Server) bool { return !x.Leads() || s.Moves().Frozen(x.Name) })
	if len(leaders) > 0 {
		s.open = append(s.open, choice.Pick(dice, leaders...).Propose())
	}
}

func (s *logSearch) Done() int { return s.LastApplied() }

func (s *logSearch) Suspect() (followUp func()) {
	for i, p := range s.open {
		if p.Committed() {
			s.open = slices.Delete(s.open, i, i+1)
			if followUp = s.unsavedEntry(p); followUp == nil {
				followUp = s.earlierTermCommitted(p)
			}
			if followUp == nil {
				followUp = s.Suspect()
			}
			break
		}
	}
	return followUp
}

// Prove first waits with no new command, since one would also carry along
// whatever the leader has forgotten to send or to commit.
func (s *logSearch) Prove(group []*lab.Server) {
	leader := s.Elected(group...)
	term := leader.Term()
	for _, p := range s.open {
		if p.Accepted && p.Server == leader && p.Term == term {
			s.Must(group, "with no further command, "+p.String()+", which the leader took in its own term, was not applied by all", func() bool {
				return p.AppliedBy(group...) || !leader.Leads() || leader.Term() != term
			})
		}
	}
	s.Agree(group...)
}

func (s *logSearch) Finish() {
	s.Prove(s.Servers)
	s.open = nil
}
