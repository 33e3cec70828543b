package check

import "github.com/raftlab/raftlab/lab/record"

func init() {
	define(record.TermsNeverFall, func() checker { return termsNeverFall{handling: map[int]int{}, answered: map[string]kept{}} },
		record.Role, record.Sent, record.Delivered)
}

// termsNeverFall checks that a server's term never falls while it is up, nor after a
// restart below one in which it answered a peer.
type termsNeverFall struct {
	// handling holds the receiver's term when each request arrived, which is
	// the least that its answer can carry.
	handling map[int]int
	answered map[string]kept // each server's first answer in the highest such term
}

func (t termsNeverFall) observe(g *Group, e *record.Event) {
	switch m := &e.Message; {
	case e.Kind == record.Role:
		t.judge(g, e)
	case e.Kind == record.Delivered && m.ReplyTo == 0:
		t.handling[m.ID] = g.servers[e.Peer].role.term
	case e.Kind == record.Sent && m.ReplyTo != 0:
		if term := t.handling[m.ReplyTo]; term > t.answered[e.Node].term {
			answer := keep(e)
			answer.term = term
			t.answered[e.Node] = answer
		}
		delete(t.handling, m.ReplyTo)
	}
}

func (t termsNeverFall) judge(g *Group, e *record.Event) {
	s, answered := g.servers[e.Node], t.answered[e.Node]
	switch restarted := s.role.Seq == 0; {
	case !restarted:
		if g.evaluate(record.TermsNeverFall); e.Term < s.role.term {
			g.report(record.TermsNeverFall.Broken([]string{e.Node}, "the term of %s falls from %d to %d", e.Node, s.role.term, e.Term),
				append(answerClues(s.answers[max(0, len(s.answers)-1):]), s.role.clue(), e.Clue())...)
		}
	case answered.term > 0: // some Rafts begin below 0
		if g.evaluate(record.TermsNeverFall); e.Term < answered.term {
			g.report(record.TermsNeverFall.Broken([]string{e.Node}, "%s answered a peer in term %d or later, and restarts in term %d", e.Node, answered.term, e.Term),
				append(g.landmarks.Latest(2, answered.Seq, e.Node), answered.clue(), e.Clue())...)
		}
	}
}
