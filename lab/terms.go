package lab

import (
	"fmt"
	"slices"

	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/labrpc"
)

// maxAnswers is how many of the answers before an election win are kept as evidence.
const maxAnswers = 6

// standing is what the lab knows of one life's terms.
type standing struct {
	seen      bool // GetState has answered
	term      int
	leads     bool
	termClue  record.Clue
	lastSent  int         // the ID of its latest request
	termBegan int         // lastSent when the term began
	answers   []answer    // the latest that it has heard in this term
	handling  map[int]int // a peer's request → the term when it arrived
}

// answer is a reply that a server heard from a peer.
type answer struct {
	clue  record.Clue
	from  string
	stale bool // to a request of an earlier term
}

// reign is the first sight of a term's leader.
type reign struct {
	leader  string
	clue    record.Clue
	answers []answer
}

// saw takes a result of GetState.
func (l *life) saw(term int, leads bool) {
	s, c := l.server, l.server.cluster
	l.dateApplies(term)
	if l.seen && term == l.term && leads == l.leads {
		return
	}
	before := l.standing
	l.seen, l.term, l.leads = true, term, leads

	event := record.Event{Kind: record.Role, Node: s.Name, Term: term, Leader: leads}
	if leads {
		l.termClue = c.mark(event, fmt.Sprintf("%s leads term %d", s.Name, term))
	} else {
		l.termClue = c.Emit(event)
		l.termClue.Text = fmt.Sprintf("%s is in term %d", s.Name, term)
	}
	if term != before.term {
		l.termBegan, l.answers = l.lastSent, nil
	}

	switch {
	case before.seen && term < before.term:
		c.violated(TermsRise.Broken([]string{s.Name}, "the term of %s falls from %d to %d", s.Name, before.term, term),
			append(answerClues(s.Name, lastOf(before.answers, 1)), before.termClue, l.termClue)...)
	case !before.seen && term < s.answered && s.answered > 0: // some Rafts begin below 0
		c.violated(TermsRise.Broken([]string{s.Name}, "%s answered in term %d and restarts in term %d: it answered before it had saved its term",
			s.Name, s.answered, term),
			append(c.landmarks.latest(2, s.answeredClue.Seq, s.Name), s.answeredClue, l.termClue)...)
	}
	if leads {
		c.checkOneLeader(term, &reign{s.Name, l.termClue, slices.Clone(l.answers)})
	}
}

func (c *Cluster) checkOneLeader(term int, second *reign) {
	first := c.leaders[term]
	if first == nil {
		c.leaders[term] = second
		return
	}
	if first.leader == second.leader {
		return
	}
	evidence := append(c.landmarks.latest(1, first.clue.Seq, first.leader), first.clue, second.clue)
	nodes := []string{first.leader, second.leader}
	for _, r := range []*reign{first, second} {
		evidence = append(evidence, answerClues(r.leader, r.answers)...)
	}
	// Two majorities overlap. What befell the server in both is the story.
	for _, a := range first.answers {
		if slices.ContainsFunc(second.answers, func(b answer) bool { return a.from == b.from }) && !slices.Contains(nodes, a.from) {
			nodes = append(nodes, a.from)
			evidence = append(evidence, c.landmarks.latest(3, a.clue.Seq, a.from)...)
		}
	}
	c.violated(ElectionSafety.Broken(nodes, "%s and %s both lead term %d", first.leader, second.leader, term), evidence...)
}

func answerClues(to string, answers []answer) []record.Clue {
	clues := make([]record.Clue, len(answers))
	for i, a := range answers {
		clues[i] = a.clue
		clues[i].Text = a.from + " answers " + to
		if a.stale {
			clues[i].Text += " in an earlier term; the answer arrives late"
		}
	}
	return clues
}

func lastOf[T any](list []T, n int) []T { return list[max(0, len(list)-n):] }

func (c *Cluster) packetSent(p *labrpc.Packet, clue record.Clue) {
	l := c.lifeOf(p.From)
	if l == nil {
		return
	}
	if !p.IsReply() {
		l.lastSent = p.ID
		c.peerCalls++
		return
	}
	if c.byName[p.To] == nil { // a client is no part of Raft
		return
	}
	c.answersSent[p.ID] = clue
	// The term when the request arrived is the least that the answer can carry.
	term := l.handling[p.ReplyTo]
	delete(l.handling, p.ReplyTo)
	if s := l.server; term > s.answered {
		clue.Text = fmt.Sprintf("%s answers %s in term %d", s.Name, p.To, term)
		s.answered, s.answeredClue = term, clue
	}
}

func (c *Cluster) packetDelivered(p *labrpc.Packet) {
	l := c.lifeOf(p.To)
	if l == nil {
		return
	}
	l.stirred.Store(true)
	switch {
	case c.byName[p.From] == nil:
	case p.IsReply():
		l.answers = append(lastOf(l.answers, maxAnswers-1), answer{c.answersSent[p.ID], p.From, p.ReplyTo <= l.termBegan})
		delete(c.answersSent, p.ID)
	default:
		l.handling[p.ID] = l.term
	}
}
