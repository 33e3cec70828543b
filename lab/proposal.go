package lab

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/raftlab/raftlab/lab/record"
)

// firstCommand keeps the lab's commands clear of the small numbers that an
// implementation might use for a no-op, and unlike any index.
const firstCommand = 1001

// Proposal is one call of Start on a bare Raft. Each has a command of its own.
type Proposal struct {
	Server *Server
	// Returned says that Start has returned, and Accepted that it did so as
	// leader, with Index and Term.
	Returned, Accepted bool
	Index, Term        int

	text      string
	began     time.Duration
	clue      record.Clue
	appliedAt int
	applyClue record.Clue
}

// String names the command.
func (p *Proposal) String() string { return p.text }

// Committed reports whether any server has applied the command.
func (p *Proposal) Committed() bool { return p.appliedAt > 0 }

// AppliedBy reports whether each of the servers has applied the command, or a
// snapshot that holds it, since it last started.
func (p *Proposal) AppliedBy(servers ...*Server) bool {
	return p.Committed() && !slices.ContainsFunc(servers, func(s *Server) bool { return s.Applied() < p.appliedAt })
}

// Propose calls Start with a new int, in a goroutine. It does not wait, so
// several calls make a burst.
func (s *Server) Propose() *Proposal {
	number := firstCommand + len(s.cluster.proposals)
	return s.propose(number, strconv.Itoa(number))
}

// ProposeLarge is [Server.Propose] with a string of size bytes.
func (s *Server) ProposeLarge(size int) *Proposal {
	text := strconv.Itoa(firstCommand + len(s.cluster.proposals))
	return s.propose(text+strings.Repeat(".", max(0, size-len(text))), text)
}

func (s *Server) propose(command any, text string) *Proposal {
	c, l := s.cluster, s.life
	p := &Proposal{Server: s, text: text, began: c.Now(), Returned: l == nil}
	c.proposals[command] = p
	if l == nil {
		return p
	}
	l.starting = append(l.starting, p)
	known := len(c.log.settled)
	var index, term int
	var leads bool
	c.spawn(l.owner, func() {
		index, term, leads = l.node.Start(command)
		leads = leads && !l.halted.Load()
		l.stirred.Store(true)
	}, func() {
		l.starting = slices.DeleteFunc(l.starting, func(other *Proposal) bool { return other == p })
		if p.Returned = true; leads {
			p.Accepted, p.Index, p.Term = true, index, term
			c.accepted(p, known)
		}
	})
	return p
}

func (c *Cluster) accepted(p *Proposal, known int) {
	name := p.Server.Name
	p.clue = c.Emit(record.Event{Kind: record.Start, Node: name, Index: p.Index, Term: p.Term, Text: p.text})
	p.clue.Text = fmt.Sprintf("%s takes %s at index %d in term %d", name, p.text, p.Index, p.Term)
	c.checkOneLeader(p.Term, &reign{leader: name, clue: p.clue})
	c.checkCompleteness(p, known)
	c.checkPromise(p)
}

// didApplyCommand is didApply for what came on applyCh. A command that the lab
// never submitted is a no-op of the implementation's own.
func (l *life) didApplyCommand(index int, command any) {
	c := l.server.cluster
	var p *Proposal
	switch command.(type) {
	case int, string:
		p = c.proposals[command]
	}
	if p == nil {
		l.didApply(index, "")
		return
	}
	l.didApply(index, p.text)
	clue := c.log.slots[index].clue
	if p.Committed() && p.appliedAt != index {
		c.violated(StateMachineSafety.Broken([]string{l.server.Name}, "%s was started once, and is applied at both index %d and index %d",
			p.text, p.appliedAt, index), p.clue, p.applyClue, clue)
	}
	if !p.Committed() {
		p.appliedAt, p.applyClue = index, clue
		c.checkPromise(p)
	}
}

// checkPromise holds Start to its word: if the command ever commits, it does
// so at the index that Start returned.
func (c *Cluster) checkPromise(p *Proposal) {
	if p.Accepted && p.Committed() && p.appliedAt != p.Index {
		c.violated(StateMachineSafety.Broken([]string{p.Server.Name}, "Start on %s gave index %d for %s, but it is applied at index %d",
			p.Server.Name, p.Index, p.text, p.appliedAt), p.clue, p.applyClue)
	}
}

func (c *Cluster) proposalsAt(index int) []*Proposal {
	var found []*Proposal
	for _, p := range c.proposals {
		if p.Accepted && p.Index == index {
			found = append(found, p)
		}
	}
	return found
}
