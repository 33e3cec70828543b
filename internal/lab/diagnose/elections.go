package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/raftlab/raftlab/internal/lab/overlay"
	"github.com/raftlab/raftlab/lab/record"
)

// elections is what the step rules of §5.2 remember.
type elections struct {
	// votes holds each term's grants, and the first request of each candidate, who votes for itself.
	votes   map[int][]vote
	leaders map[int]*process
}

type vote struct {
	voter, candidate string
	*message
}

func newElections() elections { return elections{votes: map[int][]vote{}, leaders: map[int]*process{}} }

func (j *judge) judgeTerm(t *transition) {
	if t.after.term < t.before.term {
		j.unsafe = append(j.unsafe, j.wrongWrite(t, "term falls", "a server's term only ever rises (figure 2)", aboutTerms, termPart).
			say("%s lowered its term from %d to %d", t.process.name, t.before.term, t.after.term))
	}
}

func (j *judge) noteCandidacy(m *message) {
	own := func(v vote) bool {
		return v.voter == m.from && v.candidate == m.from && v.sender.process == m.sender.process
	}
	if m.term <= m.sender.process.now().term && !slices.ContainsFunc(j.votes[m.term], own) { // or else it is a pre-vote
		j.votes[m.term] = append(j.votes[m.term], vote{m.from, m.from, m})
	}
}

func (j *judge) judgeBallot(reply *message) {
	asked := reply.request
	if reply.Consents() {
		j.votes[asked.term] = append(j.votes[asked.term], vote{reply.from, reply.to, reply})
		return
	}
	taken := slices.ContainsFunc(j.votes[asked.term], func(v vote) bool { return v.voter == reply.from && v.candidate != reply.to })
	theirs := asked.sender.process.at(asked.sender.order).log
	if reply.Refuses() && !taken && theirs.known && j.has(termPart) && always(asked.whileHandling(), func(s *state) bool {
		return (s.term < asked.term || s.term == asked.term && s.role == follower) && j.compareLogs(s.log, theirs) <= 0
	}) {
		w := j.wrongAnswer(reply, "vote refused", "a server grants its vote if that is free and the candidate's log is at least as up to date (figure 2)", aboutVotes).
			say("%s refused %s a vote in term %d, although it had given none and its log was not ahead", reply.from, reply.to, asked.term)
		j.hindering = append(j.hindering, w.also(j.blameFalseClaim(asked)).also(func(s *suspects) {
			if w.after.term < asked.term { // it has not even taken up the term
				s.calledAbout(asked.steps, 1, newTopic(`\(.*args\.term.*\)$`))
			}
			if t := reply.sender.process.lastTransition(func(t *transition) bool { return t.before.term < asked.term }); t != nil && t.after.vote >= 0 {
				s.stack(j.writesTo(t, unknown, termPart)[0], 0.9) // the old vote outlived its term
			}
		}))
	}
}

// lastOf names the last entry of a log, which may be in its snapshot.
func (j *judge) lastOf(log logView) position {
	if entry, shown := log.at(log.last()); shown {
		return position{log.last(), entry.Term}
	}
	return position{log.last(), j.committed[log.last()].term}
}

// compareLogs is positive if a is more up to date than b (§5.4.1).
func (j *judge) compareLogs(a, b logView) int {
	x, y := j.lastOf(a), j.lastOf(b)
	return cmp.Or(cmp.Compare(x.term, y.term), cmp.Compare(x.index, y.index))
}

// blameFalseClaim adds the code that made a request for a vote, if that misstates the candidate's log.
func (j *judge) blameFalseClaim(asked *message) func(*suspects) {
	return func(s *suspects) {
		truth := j.lastOf(asked.sender.process.at(asked.sender.order).log)
		if asked.index != unknown && truth.index > 0 && truth != (position{asked.index, asked.indexTerm}) {
			s.ran(asked.sender.before(), 1.5, aboutLastEntry)
			s.calledAbout(asked.sender.before(), 0.8, aboutLastEntry)
			j.blameCompaction(s, asked.sender, 0.8)
		}
	}
}

// judgeElection looks back at how a server came to lead a term.
func (j *judge) judgeElection(p *process, term, order int) {
	if j.leaders[term] == p || !j.has(termPart) {
		return
	}
	support := j.support(p.name, term, order)
	rival := j.leaders[term]
	j.leaders[term] = p
	switch {
	case j.membersChange:
	case len(support) < j.majority() && j.ballotsAreReadable():
		j.electedByFew(p, term, len(support))
	case rival != nil && rival.name != p.name:
		j.electedTwice(term, support, rival.name)
	case p.now().log.known:
		j.judgeCompleteness(p, term, support)
	}
}

// support returns the votes that a candidate had at some moment, one for each voter.
func (j *judge) support(candidate string, term, order int) (support []vote) {
	for _, v := range j.votes[term] {
		if v.candidate == candidate && (v.voter == candidate || j.arrived(v.message, order)) &&
			!slices.ContainsFunc(support, func(other vote) bool { return other.voter == v.voter }) {
			support = append(support, v)
		}
	}
	return support
}

// arrived reports whether a reply, or a copy of it, was delivered before a moment.
func (j *judge) arrived(reply *message, order int) bool {
	return reply.delivered != 0 && reply.delivered < order || slices.ContainsFunc(j.messages, func(m *message) bool {
		return m.CopyOf == reply.ID && m.delivered != 0 && m.delivered < order
	})
}

func (j *judge) ballotsAreReadable() bool {
	return !slices.ContainsFunc(j.messages, func(m *message) bool {
		return m.Kind == record.VoteReply && (!m.Consents() && !m.Refuses() || m.request.term == unknown)
	})
}

func (j *judge) electedByFew(p *process, term, votes int) {
	t := p.lastTransition(func(t *transition) bool { return t.before.role != t.after.role || t.before.term != t.after.term })
	if t == nil {
		j.unsafe = append(j.unsafe, &wrongStep{
			rule: "says that it leads", at: p.steps[len(p.boot)-1], after: p.now(), guess: true,
			summary: fmt.Sprintf("%s says that it leads term %d, and was not seen to become leader", p.name, term),
			blame: func(s *suspects) {
				s.matching(1, func(at overlay.Site) bool { return strings.HasSuffix(at.Function, ".GetState") })
				s.named(isStart, 0.8)
				s.ranAnywhere(p.boot, 0.8, aboutLeading)
			},
		})
		return
	}
	w := j.wrongWrite(t, "leads without a majority", "a candidate leads only with the votes of a majority, given in its own term (§5.2)", aboutCounting, rolePart, termPart).
		say("%s became leader of term %d with %d of %d votes", p.name, term, max(votes, 1), len(j.members))
	switch cause := t.cause(); {
	case t.before.role == leader:
		w.rule, w.forbids = "keeps leading", "a server that learns of a later term becomes a follower (figure 2)"
		w.say("%s moved on to term %d, and went on leading", p.name, term)
	case cause != nil && cause.request.asksForVote() && cause.request.term != term:
		w.note("It counted an answer to its request of term %d.", cause.request.term).also(func(s *suspects) { s.ran(cause.steps, 1.4, aboutTerms) })
	}
	j.unsafe = append(j.unsafe, w)
}

// electedTwice finds the voter in both majorities, and why it voted again.
func (j *judge) electedTwice(term int, support []vote, rival string) {
	for _, mine := range support {
		i := slices.IndexFunc(j.votes[term], func(v vote) bool { return v.voter == mine.voter && v.candidate == rival })
		if i < 0 {
			continue
		}
		first, second := j.votes[term][i], mine
		if first.sender.order > second.sender.order {
			first, second = second, first
		}
		j.unsafe = append(j.unsafe, j.votedTwice(term, first, second))
		return
	}
}

const oneVote = "a server votes for at most one candidate in a term (§5.2)"

func (j *judge) votedTwice(term int, first, second vote) *wrongStep {
	p, chosen := first.sender.process, j.indexOf(first.candidate)
	then := fmt.Sprintf("gave %s the same term's vote, at %s", second.candidate, record.Clock(second.sender.At))
	forgot := p.lastTransition(func(t *transition) bool {
		return t.last().order < second.sender.order && t.before.term == term && t.before.vote == chosen && t.after.vote != chosen &&
			t.cause() != second.request
	})
	switch held := p.at(first.sender.order); {
	case j.has(votePart) && held.term == term && held.vote != chosen && forgot == nil:
		return &wrongStep{rule: "vote not kept", forbids: oneVote, at: first.sender, after: held, notes: []string{"Then it " + then + "."},
			summary: fmt.Sprintf("%s voted for %s in term %d, and did not note that in %s", first.voter, first.candidate, term, j.name(votePart)),
			blame:   func(s *suspects) { s.ran(j.leadingTo(first.sender), 1, aboutVotes) }}
	case forgot != nil:
		return j.wrongWrite(forgot, "vote forgotten", oneVote, aboutVotes, votePart).
			say("%s forgot its vote for %s, within term %d", first.voter, first.candidate, term).note("Then it %s.", then)
	case second.sender.process != p:
		what := fmt.Sprintf("its vote for %s in term %d", first.candidate, term)
		return j.lostInRestart(p, first.sender, what, func(s *state) bool { return s.term > term || s.term == term && s.vote == chosen }, votePart, termPart).
			note("Then %s restarted, and %s.", first.voter, then)
	case second.request == nil:
		return &wrongStep{rule: "stands in an old term", forbids: "a candidate begins a new term (figure 2)", at: second.sender, after: p.at(second.sender.order),
			summary: fmt.Sprintf("%s stood for election in term %d, in which it had voted for %s", first.voter, term, first.candidate),
			blame:   func(s *suspects) { s.ran(second.sender.before(), 1, aboutTerms) }}
	}
	return j.wrongAnswer(second.message, "votes twice", oneVote, aboutVotes).
		say("%s granted %s a vote in term %d, in which it had voted for %s", second.voter, second.candidate, term, first.candidate)
}

// judgeCompleteness asks why a leader lacks a committed entry. A majority held
// it, so one of the voters did: that one lost it, or voted for a log that is behind.
func (j *judge) judgeCompleteness(p *process, term int, support []vote) {
	log := p.now().log
	for index := log.first; index <= j.lastCommitted; index++ {
		c, known := j.committed[index]
		if !known || c.inTerm >= term || log.holds(c.position) {
			continue
		}
		then := fmt.Sprintf("Then %s was elected for term %d without %v.", p.name, term, c.position)
		if w := cmp.Or(c.unsound, j.wrongVote(support), j.lossAmong(c.position, support)); w != nil {
			j.unsafe = append(j.unsafe, w.note("%s", then))
		}
		return
	}
}

func (j *judge) wrongVote(support []vote) *wrongStep {
	for _, v := range support {
		if v.request == nil {
			continue
		}
		theirs, states := v.request.sender.process.at(v.request.sender.order).log, v.request.whileHandling()
		if always(states, func(s *state) bool { return s.term > v.request.term }) {
			return j.wrongAnswer(v.message, "vote for an old term", "a request of an earlier term is refused (figure 2)", aboutTerms).
				say("%s granted %s a vote for term %d, which was over", v.voter, v.candidate, v.request.term)
		}
		if always(states, func(s *state) bool { return j.compareLogs(s.log, theirs) > 0 }) {
			return j.wrongAnswer(v.message, "vote for a log that is behind", "a vote goes only to a log that is at least as up to date (§5.4.1)", aboutLastEntry).
				say("%s granted %s a vote, although its own log ends at %v and the candidate's at %v", v.voter, v.candidate, j.lastOf(states[0].log), j.lastOf(theirs)).
				also(j.blameFalseClaim(v.request))
		}
	}
	return nil
}

func (j *judge) lossAmong(entry position, support []vote) *wrongStep {
	for _, v := range support {
		if w := j.losses[loss{v.voter, entry}]; w != nil {
			return w
		}
	}
	return nil
}

func (j *judge) leadsTermZero(p *process) *wrongStep {
	first := j.votes[0]
	if len(first) == 0 {
		return nil
	}
	return &wrongStep{
		rule: "stands in term 0", at: first[0].sender, after: p.now(), summary: first[0].from + " stood for election in term 0",
		forbids: "the term starts at 0, and a candidate raises it (figure 2)",
		blame: func(s *suspects) {
			s.ran(first[0].sender.before(), 1, aboutTerms)
			s.ranAnywhere(p.boot, 1, aboutTerms)
		},
	}
}
