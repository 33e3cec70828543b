package diagnose

import "slices"

// Situation is when a rule of figure 2 or 13 applies. In a run that never comes to it, the rule is not tested.
type Situation struct {
	// Never says that it did not arise.
	Never string
	// needs is the state that must be readable to tell.
	needs []part
	arose func(*judge) bool
}

// Situations lists them in the order of the paper.
var Situations = []*Situation{
	{"no candidate's election timed out, so that it had to start another (§5.2)", []part{rolePart}, inATransition(func(t *transition) bool {
		return t.before.role == candidate && t.after.role == candidate && t.after.term > t.before.term
	})},
	{"no candidate heard from the leader of its own term (§5.2)", []part{rolePart}, inARequest(func(m *message, s *state) bool {
		return m.isAppend() && s.role == candidate && m.term == s.term
	})},
	{"no leader learned of a later term (§5.1)", []part{rolePart}, inATransition(func(t *transition) bool {
		return t.before.role == leader && t.after.term > t.before.term
	})},
	{"no server was asked for its vote in an earlier term than its own (§5.1)", nil, inARequest(func(m *message, s *state) bool {
		return m.asksForVote() && m.term < s.term
	})},
	{"no server was asked for a vote that it had given to another (§5.2)", []part{votePart}, (*judge).askedForTakenVote},
	{"no server was asked to vote for a log that was behind its own (§5.4.1)", []part{logPart}, (*judge).askedByOlderLog},
	{"no server got entries or a heartbeat from the leader of an earlier term (§5.1)", nil, inARequest(func(m *message, s *state) bool {
		return m.isAppend() && m.term < s.term
	})},
	{"no follower's log ended before the previous entry of a request (§5.3)", []part{logPart}, inAnAppend(func(m *message, log logView) bool {
		return m.index > log.last()
	})},
	{"no follower had an entry of another term at the previous index of a request (§5.3)", []part{logPart}, inAnAppend(func(m *message, log logView) bool {
		return log.conflicts(position{m.index, m.indexTerm})
	})},
	{"no follower had a conflicting entry to delete (§5.3)", []part{logPart}, inATransition(func(t *transition) bool {
		for index := t.before.log.first; t.after.log.known && index <= t.before.log.last(); index++ {
			if e, _ := t.before.log.at(index); !t.after.log.holds(position{index, e.term}) {
				return true
			}
		}
		return false
	})},
	{"no follower was sent entries that it already had, with more of its own behind them (§5.3)", []part{logPart}, inAnAppend(func(m *message, log logView) bool {
		return len(m.entries) > 0 && m.lastSent() < log.last() && log.holds(position{m.lastSent(), m.entries[len(m.entries)-1].term})
	})},
	{"no leader was elected with an entry of an earlier term that was not yet committed (§5.4.2)", []part{rolePart, logPart, commitPart}, inATransition(func(t *transition) bool {
		return t.elects() && t.before.log.last() > t.before.commit
	})},
	{"no server restarted with a term and a log from its disk (figure 2)", []part{logPart}, func(j *judge) bool {
		return slices.ContainsFunc(j.steps, func(s *step) bool {
			p := s.process
			return s == p.started && p.previous != nil && p.initial != nil && p.initial.log.last() > 0
		})
	}},
	{"no follower was sent a snapshot (figure 13)", nil, func(j *judge) bool {
		return slices.ContainsFunc(j.messages, func(m *message) bool { return m.isSnapshot() && m.receiver != nil })
	}},
}

func (j *judge) situations() (review Review) {
	for _, s := range Situations {
		lacks := func(p part) bool { return !j.has(p) || p == logPart && (j.hasGaps || !j.readsAppends()) }
		switch {
		case lacks(termPart) || slices.ContainsFunc(s.needs, lacks) || slices.ContainsFunc(j.messages, (*message).hidesItsTerm):
			review.Unread = append(review.Unread, s)
		case s.arose(j):
			review.Arose = append(review.Arose, s)
		}
	}
	return review
}

func (m *message) hidesItsTerm() bool { return (m.isAppend() || m.asksForVote()) && m.term == unknown }

func (j *judge) readsAppends() bool {
	return !slices.ContainsFunc(j.messages, func(m *message) bool { return m.isAppend() && (m.index == unknown || m.indexTerm == unknown) })
}

func inATransition(arises func(*transition) bool) func(*judge) bool {
	return func(j *judge) bool {
		for _, p := range j.processes {
			if slices.ContainsFunc(p.transitions, arises) {
				return true
			}
		}
		return false
	}
}

// inARequest looks at each request, with the state in which it found its receiver.
func inARequest(arises func(*message, *state) bool) func(*judge) bool {
	return func(j *judge) bool {
		return slices.ContainsFunc(j.messages, func(m *message) bool {
			return m.request == nil && m.receiver != nil && m.receiver.initial != nil && arises(m, m.receiver.at(m.delivered))
		})
	}
}

// inAnAppend leaves out those that are refused for their term.
func inAnAppend(arises func(*message, logView) bool) func(*judge) bool {
	return inARequest(func(m *message, s *state) bool { return m.isAppend() && m.term >= s.term && arises(m, s.log) })
}

func (l logView) conflicts(p position) bool {
	e, shown := l.at(p.index)
	return shown && e.term != p.term
}

func (j *judge) askedForTakenVote() bool {
	return inARequest(func(m *message, s *state) bool {
		return m.asksForVote() && m.term == s.term && s.vote >= 0 && s.vote != j.indexOf(m.from)
	})(j)
}

// askedByOlderLog counts a request for a pre-vote too, since that is where such code compares the logs.
func (j *judge) askedByOlderLog() bool {
	return inARequest(func(m *message, s *state) bool {
		theirs := m.sender.process.at(m.sender.order)
		return (m.asksForVote() || m.preVote) && m.term >= s.term && theirs != nil && j.compareLogs(s.log, theirs.log) > 0
	})(j)
}
