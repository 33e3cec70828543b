package lab

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/raft/raftapi"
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
	// Refusal is the error that ProposeMembers gave.
	Refusal error

	number    int // from 1
	text      string
	began     time.Duration
	appliedAt int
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
func (s *Server) Propose() *Proposal { return s.ProposeAfter(0) }

// ProposeAfter is [Server.Propose] from a goroutine that first sleeps. Every other
// one calls GetState too. Nothing of the lab's orders its calls after what the server
// does meanwhile, so the race detector sees what they read without a lock.
func (s *Server) ProposeAfter(delay time.Duration) *Proposal {
	number := firstCommand + len(s.cluster.proposals)
	return s.propose(number, strconv.Itoa(number), delay)
}

// ProposeLarge is [Server.Propose] with a string of size bytes.
func (s *Server) ProposeLarge(size int) *Proposal {
	text := strconv.Itoa(firstCommand + len(s.cluster.proposals))
	return s.propose(text+strings.Repeat(".", max(0, size-len(text))), text, 0)
}

func (s *Server) propose(command any, text string, delay time.Duration) *Proposal {
	c, in := s.cluster, s.running
	p := &Proposal{Server: s, number: len(c.proposals) + 1, text: text, began: c.Now() + delay, Returned: in == nil}
	c.proposals[command] = p
	if in == nil {
		return p
	}
	in.starting = append(in.starting, p)
	since := c.recorder.seq
	var index, term int
	var leads bool
	c.spawn(in.owner, func() {
		if time.Sleep(delay); delay > 0 && in.halted.Load() {
			return
		}
		if delay > 0 && p.number%2 == 0 {
			in.node.GetState()
		}
		index, term, leads = in.node.Start(command)
		leads = leads && !in.halted.Load()
		in.active.Store(true)
	}, func() {
		in.starting = slices.DeleteFunc(in.starting, func(other *Proposal) bool { return other == p })
		if p.Returned = true; leads {
			p.Accepted, p.Index, p.Term = true, index, term
			in.emit(record.Event{Kind: record.Start, Index: index, Term: term, Text: text, Op: p.number, Since: since})
		} else if !in.halted.Load() {
			in.emit(record.Event{Kind: record.Note, Text: "does not take " + text})
		}
	})
	return p
}

// recordApply takes what came on applyCh. A command that the lab never
// submitted is a no-op of the implementation's own.
func (in *incarnation) recordApply(index int, command any) {
	e := record.Event{Kind: record.Apply, Index: index}
	switch command := command.(type) {
	case raftapi.Members:
		e.Text = ShowMembers(command)
		in.server.group.noteConfiguration(index, command)
	case int, string:
		if p := in.server.cluster.proposals[command]; p != nil {
			e.Text, e.Op, p.appliedAt = p.text, p.number, cmp.Or(p.appliedAt, index)
		}
	}
	in.emit(e)
}
