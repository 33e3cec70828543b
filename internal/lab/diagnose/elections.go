package diagnose

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/raftlab/raftlab/lab/record"
)

// elections is what the step rules of §5.2 remember.
type elections struct {
	// votes holds each term's grants, and the first request of each candidate, who votes for itself.
	votes   map[int][]vote
	leaders map[int]*process
	// unreadBallots says that some answer to a candidate could not be read.
	unreadBallots bool
}

type vote struct {
	voter, candidate string
	*message
}

func newElections() elections { return elections{votes: map[int][]vote{}, leaders: map[int]*process{}} }

func (j *judge) judgeTerm(t *transition) {
	if t.after.term < t.before.term {
		j.unsafe = append(j.unsafe, j.wrongWrite(termFalls, t, termPart).about(t.before.term, 0).
			say("%s lowered its term from %d to %d", t.process.name, t.before.term, t.after.term))
	}
}

// noteCandidacy takes a request for a pre-vote, and no more, if its sender has not begun that term.
func (j *judge) noteCandidacy(m *message) {
	own := func(v vote) bool {
		return v.voter == m.from && v.candidate == m.from && v.sender.process == m.sender.process
	}
	if m.preVote = m.term > m.sender.process.now().term; !m.preVote && !slices.ContainsFunc(j.votes[m.term], own) {
		j.votes[m.term] = append(j.votes[m.term], vote{m.from, m.from, m})
	}
}

func (j *judge) judgeBallot(reply *message) {
	asked := reply.request
	if j.unreadBallots = j.unreadBallots || reply.consent == unread || asked.term == unknown; reply.consent == yes {
		j.votes[asked.term] = append(j.votes[asked.term], vote{reply.from, reply.to, reply})
		return
	}
	taken := slices.ContainsFunc(j.votes[asked.term], func(v vote) bool { return v.voter == reply.from })
	theirs, states := asked.sender.process.at(asked.sender.order).log, asked.whileHandling()
	// A server may ignore a candidate, term and all, while it has a live leader (§6).
	// One that was in that term already may have been asked for a pre-vote.
	heeded := states[len(states)-1].term == asked.term && asked.term <= asked.sender.process.at(asked.sender.order).term
	if reply.consent == no && !taken && heeded && !j.hasGaps && !j.membersChange && always(states, func(s *state) bool {
		return (s.term < asked.term || s.role == follower) && j.leaders[asked.term] == nil && j.compareLogs(s.log, theirs) <= 0
	}) {
		w := j.wrongReply(voteRefused, reply).about(asked.term, 0).
			say("%s refused %s a vote in term %d, although it had given none and its log was not ahead", reply.from, reply.to, asked.term)
		if t := latest(reply.sender.process.transitions, func(t *transition) bool { return t.before.term < asked.term }); t != nil && t.after.vote >= 0 {
			w.first(func() suspects { return j.stack(j.writeTo(t, unknown, termPart).Stack) }) // the old vote outlived its term
		}
		j.hindering = append(j.hindering, j.unlessMisled(w, asked))
	}
}

// lastEntry names the last entry of a log, which may be in its snapshot.
func (j *judge) lastEntry(log logView) position {
	if e, shown := log.at(log.last()); shown {
		return position{log.last(), e.term}
	}
	return position{log.last(), j.committed[log.last()].term}
}

// compareLogs is positive if a is more up to date than b (§5.4.1).
func (j *judge) compareLogs(a, b logView) int {
	x, y := j.lastEntry(a), j.lastEntry(b)
	return cmp.Or(cmp.Compare(x.term, y.term), cmp.Compare(x.index, y.index))
}

// unlessMisled turns from a voter to its candidate, if the request may misstate the candidate's log.
func (j *judge) unlessMisled(w *wrongStep, asked *message) *wrongStep {
	truth := j.lastEntry(asked.sender.process.at(asked.sender.order).log)
	if truth.index == 0 || truth == (position{asked.index, asked.indexTerm}) {
		return w
	}
	return w.first(func() suspects { return j.ran(asked.sender.before(), logPart) }).
		also(func() suspects { return j.lastCut(asked.sender) }).
		note("The log of %s ended at %v, and its request was %s.", asked.from, truth, shorten(asked.Fields, 140))
}

// judgeElection looks back at how a server came to lead a term.
func (j *judge) judgeElection(p *process, term, order int) {
	if j.leaders[term] == p {
		return
	}
	support := j.support(p.name, term, order)
	rival := j.leaders[term]
	j.leaders[term] = p
	switch {
	case j.membersChange:
	case len(support) < j.majority() && len(j.members) > 1 && !j.unreadBallots:
		j.unsafe = append(j.unsafe, j.withoutMajority(p, term, len(support)).about(term, 0))
	case rival != nil && rival.name != p.name:
		j.electedTwice(term, support, rival.name)
	case !j.hasGaps:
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

func (j *judge) withoutMajority(p *process, term, votes int) *wrongStep {
	t := latest(p.transitions, func(t *transition) bool { return t.before.role != t.after.role || t.before.term != t.after.term })
	if t == nil || j.has(rolePart) && t.after.role != leader {
		return guessAt(electedByFew, p.started, func() []suspects { return []suspects{j.method("GetState"), j.method("Start"), j.ran(p.boot, rolePart)} }).
			say("%s says that it leads term %d, and was not seen to become leader", p.name, term)
	}
	if t.before.role == leader {
		return j.wrongWrite(keepsLeading, t, termPart, rolePart).say("%s moved on to term %d, and went on leading", p.name, term)
	}
	w := j.wrongWrite(electedByFew, t, rolePart, termPart).say("%s became leader of term %d with %d of %d votes", p.name, term, max(votes, 1), len(j.members))
	if cause := t.cause(); cause != nil && cause.request.asksForVote() && cause.request.term != term {
		w.note("It counted an answer to its request of term %d.", cause.request.term)
	}
	w.guess = !j.has(rolePart)
	return w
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
		j.unsafe = append(j.unsafe, j.votedTwice(term, first, second).about(term, 0))
		return
	}
}

func (j *judge) votedTwice(term int, first, second vote) *wrongStep {
	p, chosen := first.sender.process, j.indexOf(first.candidate)
	then := fmt.Sprintf("gave %s the same term's vote, at %s", second.candidate, record.Clock(second.sender.At))
	forgot := latest(p.transitions, func(t *transition) bool {
		return t.last().order < second.sender.order && t.before.term == term && t.before.vote == chosen && t.after.vote != chosen &&
			t.cause() != second.request
	})
	switch held := p.at(first.sender.order); {
	case j.has(votePart) && held.term == term && held.vote != chosen && forgot == nil:
		return (&wrongStep{kind: voteForgotten, at: first.sender, after: held, blame: func() []suspects { return []suspects{j.ran(first.sender.leadingTo(), votePart)} }}).
			say("%s voted for %s in term %d, and did not note that in %s", first.voter, first.candidate, term, j.name(votePart)).note("Then it %s.", then)
	case forgot != nil:
		return j.wrongWrite(voteForgotten, forgot, votePart).
			say("%s forgot its vote for %s, within term %d", first.voter, first.candidate, term).note("Then it %s.", then)
	case second.sender.process != p && j.has(votePart):
		what := fmt.Sprintf("its vote for %s in term %d", first.candidate, term)
		return j.lostInRestart(p, votePart, what, func(s *state) bool { return s.term > term || s.term == term && s.vote == chosen }).
			note("Then %s restarted, and %s.", first.voter, then)
	case second.request == nil:
		return (&wrongStep{kind: standsInOldTerm, at: second.sender, after: p.at(second.sender.order),
			blame: func() []suspects { return []suspects{j.ran(second.sender.before(), termPart)} }}).
			say("%s stood for election in term %d, in which it had voted for %s", first.voter, term, first.candidate)
	}
	w := j.wrongReply(votesTwice, second.message).
		say("%s granted %s a vote in term %d, in which it had voted for %s", second.voter, second.candidate, term, first.candidate)
	if !j.has(votePart) { // so it may be the first vote that was not noted
		w.also(func() suspects { return j.ran(first.sender.leadingTo()) })
	}
	return w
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
		j.diverged = cmp.Or(j.diverged, index)
		if w := cmp.Or(c.unsound, j.wrongVote(support), j.lossAmong(c.position, support)); w != nil {
			j.unsafe = append(j.unsafe, w.about(term, index).note("Then %s was elected for term %d without %v.", p.name, term, c.position))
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
			return j.wrongReply(oldTermAccepted, v.message).
				say("%s granted %s a vote for term %d, which was over", v.voter, v.candidate, v.request.term)
		}
		if always(states, func(s *state) bool { return j.compareLogs(s.log, theirs) > 0 }) {
			return j.unlessMisled(j.wrongReply(voteForOldLog, v.message).
				say("%s granted %s a vote, although its own log ends at %v and the candidate's at %v", v.voter, v.candidate, j.lastEntry(states[0].log), j.lastEntry(theirs)), v.request)
		}
	}
	return nil
}

func (j *judge) lossAmong(lost position, support []vote) *wrongStep {
	for _, v := range support {
		if w := j.losses[loss{v.voter, lost}]; w != nil {
			return w
		}
	}
	return nil
}
