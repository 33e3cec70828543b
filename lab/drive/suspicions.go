package drive

import (
	"bytes"
	"encoding/gob"
	"slices"

	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/lab/record"
	lin "github.com/raftlab/raftlab/linearizability"
)

// Each function in this file looks for one suspicious step, from outside, and
// returns the moves that would turn it into a violation. A suspicion proves
// nothing: correct code may compress its disk, and then passes the follow-up.

// unsavedEntry suspects a command that has committed, and is on too few disks.
func (s *logSearch) unsavedEntry(p *lab.Proposal) func() {
	var encoded bytes.Buffer
	_ = gob.NewEncoder(&encoded).Encode(count(p.String())) // an int always encodes
	const header = 3                                       // its length, its type and a 0
	return s.restartThoseWithout(p.String(), func(x *lab.Server, disk lab.Disk) bool {
		return bytes.Contains(disk.State, encoded.Bytes()[header:]) || len(disk.Snapshot) > 0 && x.Applied() >= p.Index
	})
}

// unsavedWrite is the same for a write that has been answered.
func (s *storeSearch) unsavedWrite(write lin.Input) func() {
	return s.restartThoseWithout(write.String(), func(_ *lab.Server, disk lab.Disk) bool {
		return bytes.Contains(disk.State, []byte(write.Value)) || bytes.Contains(disk.Snapshot, []byte(write.Value))
	})
}

func (s *Search) restartThoseWithout(what string, holds func(*lab.Server, lab.Disk) bool) func() {
	if !s.Disks {
		return nil
	}
	lacking := slices.DeleteFunc(slices.Clone(s.Servers), func(x *lab.Server) bool { return holds(x, x.Disk()) })
	if len(lacking) < s.Majority() {
		return nil
	}
	lacking = lacking[:s.Majority()]
	return func() {
		s.Step("%s does not seem to be on the disks of %s, so they restart", what, listed(lacking))
		s.Only(lacking...)
		for _, x := range lacking {
			x.Restart()
		}
		s.survive(lacking)
	}
}

// earlierTermCommitted suspects a leader whose latest applied entry is not of its own term (§5.4.2).
func (s *logSearch) earlierTermCommitted(p *lab.Proposal) func() {
	for _, leader := range s.Servers {
		if leader.Leads() && leader.Term() > p.Term && p.Accepted && leader.Applied() == p.Index && s.LastApplied() == p.Index {
			return func() {
				s.Step("%s leads term %d, and seems to have committed an entry of term %d by itself", leader.Name, leader.Term(), p.Term)
				s.survive(s.majorityWithout(leader))
			}
		}
	}
	return nil
}

// twoLeaders suspects a deposed leader that has not noticed. After a write at the new one, it is
// asked for something that needs no change of its state. That shows whether it answers unconfirmed (§8).
func (s *storeSearch) twoLeaders() func() {
	newer := s.Leader()
	if newer == nil || newer.Term() <= s.rivalTerm {
		return nil
	}
	older := s.Leader(s.Except(newer)...)
	if older == nil || s.q.Busy() {
		return nil
	}
	s.rivalTerm = newer.Term()
	return func() {
		s.Step("%s leads, and %s still says that it does", newer.Name, older.Name)
		s.Split(older)
		known := s.value
		s.call(s.p, "append")
		s.disturb(s.p, "none")
		s.Await(Timeout, func() bool { return !s.p.Busy() })
		s.ask(s.q, older, "get")
		s.value = known
		s.ask(s.filler, older, "same")
	}
}

// voteWatch notes the servers that have answered a candidate without saving.
type voteWatch struct {
	// asked has each server's count of saves when the latest such request reached it.
	asked map[*lab.Server]int
	// unsaved is the voter, if a candidate has just won by such an answer.
	winner, unsaved *lab.Server
}

func (w *voteWatch) observe(c *lab.Cluster) func(*record.Event) {
	w.asked = map[*lab.Server]int{}
	var lastVoter *lab.Server
	return func(e *record.Event) {
		sender, receiver := c.Server(e.Node), c.Server(e.Peer)
		switch delivered := e.Kind == record.Delivered && sender != nil && receiver != nil; {
		case delivered && e.Message.ReplyTo != 0:
			lastVoter = sender
		case delivered && !sender.Leads():
			w.asked[receiver] = receiver.Saves()
		case e.Kind == record.Role && e.Leader && lastVoter != nil && lastVoter.Up() && w.asked[lastVoter] == lastVoter.Saves():
			w.winner, w.unsaved = sender, lastVoter
		}
	}
}

// unsavedVote suspects a vote that left with no save. The voter restarts, and all who have asked it ask again.
func (s *Search) unsavedVote() func() {
	winner, voter := s.votes.winner, s.votes.unsaved
	if s.votes.unsaved = nil; voter == nil || !s.Disks {
		return nil
	}
	return func() {
		s.Step("%s seems to have voted for %s without saving, so it restarts", voter.Name, winner.Name)
		s.Split(winner)
		voter.Restart()
		s.deliver("reversed")
		s.resend(voter, "reversed")
		s.Advance(RoundTrip)
	}
}
