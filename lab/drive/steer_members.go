package drive

import (
	"slices"
	"strings"

	"github.com/raftlab/raftlab/internal/lab/fault"
	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/lab/script"
	"github.com/raftlab/raftlab/raft/raftapi"
)

// dismissSpares comes before the first line. Someone's own code starts with
// every server a voter, so the spares are removed, one at a time.
func (s *steering) dismissSpares() {
	const tries = 3
	if s.Script.Spares == 0 {
		return
	}
	s.line = s.Script.Lines[slices.IndexFunc(s.Script.Lines, func(line script.Line) bool { _, is := line.Step.(script.Cluster); return is })]
	leader := s.Servers[0]
	s.Elect(leader)
	for size := len(s.Servers) - 1; size >= s.Script.Voters; size-- {
		var p *lab.Proposal
		for try := 0; try < tries && (p == nil || !p.Accepted); try++ {
			s.commitInTerm(leader)
			s.Finish()
			p = s.Ask(leader, s.Servers[:size])
			s.Finish()
		}
		s.Require(p.Accepted, "the spare %s must first be removed, and %s accepts no change of the members", s.Servers[size].Name, leader.Name)
	}
}

// commitInTerm is for a leader that the script did not ask for. It may refuse a change until it has done so.
func (s *steering) commitInTerm(leader *lab.Server) {
	if ChangesMembers(s.Script) {
		s.Propose(leader, []string{"the first entry of the term"})
	}
}

// isRemoved reports whether the latest change that was accepted has no vote for x.
func (s *steering) isRemoved(x *lab.Server) bool {
	return len(s.changes) > 0 && !slices.Contains(s.changes[len(s.changes)-1].members.Voters, x.Index)
}

// succeed lets any voter take over from a leader that has removed itself.
func (s *steering) succeed() {
	if voters := s.serversAt(s.changes[len(s.changes)-1].members.Voters); s.Leader(voters...) != nil {
		s.choose(s.Leader(voters...))
	} else {
		s.Campaign(voters)
	}
}

type acceptedChange struct {
	members raftapi.Members
	index   int
}

func (s *steering) noteAccepted(change fault.ChangeMembers) func(*record.Event) {
	indexes := func(names []string) (list []int) {
		for _, x := range s.named(names) {
			list = append(list, x.Index)
		}
		return list
	}
	return func(e *record.Event) {
		if e.Kind == record.Start {
			s.changes = append(s.changes, acceptedChange{raftapi.Members{Voters: indexes(change.Voters), Learners: indexes(change.Learners)}, e.Index})
		}
	}
}

// members goes by the configurations that x has applied. A server uses one before
// that, unseen, so any that may yet be in its log will do as well. And one that has
// been removed may or may not have heard of it.
func (s *steering) members(x *lab.Server, want string) (got string) {
	var possible []string
	s.Await(Timeout, func() bool {
		got, possible = "voters "+strings.Join(s.ServerNames(), " "), nil
		now := s.Configuration()
		isRemoved := !slices.Contains(slices.Concat(now.Voters, now.Outgoing, now.Learners), x.Index)
		for _, c := range s.Configurations() {
			if isRemoved {
				possible = append(possible, got)
			}
			if c.Index <= x.Applied() {
				got = lab.ShowMembers(c.Members)
			} else {
				possible = append(possible, lab.ShowMembers(c.Members))
			}
		}
		return got == want
	})
	if slices.Contains(possible, want) || s.isDisturbed && slices.Contains(s.unsettled(), want) {
		return want
	}
	return got
}

// unsettled lists the configurations of the changes that a leader has accepted, and that nobody has applied.
func (s *steering) unsettled() (shown []string) {
	now := s.Configuration()
	for _, change := range s.changes {
		if change.index > now.Index || len(now.Outgoing) > 0 {
			joint := change.members
			joint.Outgoing = now.Voters
			shown = append(shown, lab.ShowMembers(change.members), lab.ShowMembers(joint))
		}
	}
	return shown
}
