package diagnose

import (
	"slices"

	"github.com/raftlab/raftlab/internal/lab/probe"
	"github.com/raftlab/raftlab/linearizability"
)

// slot is a place in the log that a request took.
type slot struct {
	position
	command string
	at      *step
}

func (j *judge) commits(s slot) bool {
	return j.groupOf(s.at.Node).committed[s.index].position == s.position
}

// traced finds a request's attempts and slots.
func (j *judge) traced(r *request) *request {
	mentions := func(m *message) bool { return m.Body.Holds(r.Input.Value) }
	during := func(m *message) bool { return r.isOpenAfter(m.sent.Seq) && m.CopyOf == 0 }
	sent := keep(j.messages, func(m *message) bool { return m.isCall() && m.from == r.Client })
	if r.attempts, r.slots = nil, nil; r.Input.Value != "" {
		r.attempts = keep(sent, func(m *message) bool { return mentions(m) && (during(m) || j.isUnique(r)) })
	}
	if len(r.attempts) == 0 { // a read, or a write that is waiting for its session
		r.attempts = keep(sent, during)
	}
	// A sharded store's clerk also asks the controller, and with no key.
	if withKey := keep(r.attempts, func(m *message) bool { return m.Body.Holds(r.Input.Key) }); len(withKey) > 0 {
		r.attempts = withKey
	}
	for _, m := range r.attempts {
		for _, t := range m.transitions {
			if e, shown := t.after.log.at(t.after.log.last()); shown && t.after.log.last() > t.before.log.last() {
				r.slots = append(r.slots, slot{position{t.after.log.last(), e.term}, e.command, t.last()})
			}
		}
	}
	return r
}

func (r *request) answeredAttempt() *message {
	return latest(r.attempts, func(m *message) bool {
		return r.answer != nil && m.reply != nil && m.reply.deliveredAt != nil && m.reply.deliveredAt.Seq < r.answer.Seq &&
			r.answer.At-m.reply.deliveredAt.At <= lingering && !slices.ContainsFunc(r.attempts, func(later *message) bool {
			return later.sent.Seq > m.reply.deliveredAt.Seq && later.sent.Seq < r.answer.Seq && later.CopyOf == 0
		})
	})
}

// returnedUnanswered is for a call that returned although no reply had just come.
func (j *judge) returnedUnanswered(r *request) *wrongStep {
	steps := j.clerkSteps(r)
	if len(steps) == 0 || r.answer == nil {
		return nil
	}
	return guessAt(clerkGivesUp, steps[len(steps)-1], func() []suspects { return []suspects{j.served(steps)} }).
		say("%v returned, although no reply to it had just come", r)
}

// firstWrongAnswer starts from the first answer that cannot be right. If a write to its key
// ran twice, or never, that write is at fault. It is nil if every answer can be right.
func (j *judge) firstWrongAnswer() *wrongStep {
	var history []linearizability.Operation
	for _, r := range j.requests {
		history = append(history, r.Operation)
	}
	violation := linearizability.Check(history, linearizability.Options{}).Violation
	if violation == nil {
		return nil
	}
	wrong := j.traced(j.requests[violation.Culprit])
	var again *storeChange
	var unrun *request
	for _, r := range j.byKey[wrong.Input.Key] {
		done := r.Output.Outcome == linearizability.OK && r.Output.Refusal == "" && r.Return != 0 && r.Return < wrong.Call
		if run := j.secondRun(r); run != nil && (again == nil || run.order < again.order) {
			again = run
		} else if done && r.Input.Value != "" && !j.hasRun(r) && unrun == nil {
			unrun = r
		}
	}
	var w *wrongStep
	told := wrong
	switch {
	case again != nil:
		told = j.traced(again.ran)
		w = j.ranAgain(told, again)
	case unrun != nil && j.traced(unrun).answeredAttempt() != nil:
		told, w = unrun, j.neverRan(unrun)
	case unrun != nil:
		told, w = unrun, j.returnedUnanswered(unrun)
	case wrong.answeredAttempt() != nil:
		w = j.misanswered(wrong)
	default:
		w = j.returnedUnanswered(wrong)
	}
	if w == nil {
		return nil
	}
	w.story = j.storyOf(told, wrong)
	return w
}

// hasRun is also true of a Put that had nothing to change. Requests with the same value are told apart by their time.
func (j *judge) hasRun(r *request) bool {
	switch {
	case len(j.byKey) > probe.MaxKeys: // then the store is not read
		return true
	case j.isUnique(r):
		return len(r.runs) > 0
	}
	return r.Input.Kind != linearizability.Append || slices.ContainsFunc(r.runs, func(run *storeChange) bool { return r.isOpenAfter(run.seq) })
}

// lacksEntry is true if the logs could be read, and no entry that the request's attempts brought about has committed.
func (j *judge) lacksEntry(r *request) bool {
	return j.has(commitPart) && !j.hasGaps && !j.alone && !slices.ContainsFunc(r.slots, j.commits) &&
		!slices.ContainsFunc(r.attempts, func(m *message) bool { return j.appendedLater(m) })
}

// appendedLater is true if a server's log grew while it had a request in hand, by a step that no message caused.
func (j *judge) appendedLater(m *message) bool {
	return m.receiver != nil && m.reply != nil && slices.ContainsFunc(m.receiver.transitions, func(t *transition) bool {
		return t.cause() == nil && t.after.log.last() > t.before.log.last() && t.last().order > m.delivered && t.last().order < m.reply.sender.order
	})
}

// misanswered follows a wrong value back from the client: to the reply, to the store, and to the write that put it there.
func (j *judge) misanswered(r *request) *wrongStep {
	answered := r.answeredAttempt()
	p, at := answered.receiver, answered.reply.sender
	j.turnTo(p.name)
	last := latest(j.written[r.Input.Key], func(c *storeChange) bool { return c.process == p && c.order < at.order })
	if w := j.acrossGroups(r, last); w != nil {
		return w
	}
	handler, applier, clerk := j.served(answered.steps), j.served(j.applying(answered), j.replicated()...), j.served(j.clerkSteps(r))
	w := guessAt(wrongAnswer, at, func() []suspects {
		if last != nil && last.ran != nil && last.ran != r { // it may only show what an earlier write left
			return []suspects{applier, j.served(last.around(), j.replicated()...), handler}
		}
		return []suspects{applier, handler, clerk}
	}).say("the first wrong answer is to %v, and this is the code that ran for it", r)
	newest := j.newestRun(r.Input.Key, answered.delivered)
	switch {
	case r.Output.Value != "" && !answered.reply.Body.HoldsStartOf(r.Output.Value):
		w.blame = func() []suspects { return []suspects{clerk, handler} }
		w.say("%v returned a value that its last reply does not hold", r)
	case r.Input.Value == "" && j.lacksEntry(r):
		w.kind, w.blame = answeredEarly, func() []suspects {
			if len(r.slots) == 0 && p.at(at.order).role == follower { // its answer was then most likely a refusal
				return []suspects{clerk, handler}
			}
			return []suspects{handler, j.served(j.applying(answered)), j.consulted(answered.steps)}
		}
		w.say("%s answered %v, although no entry for it had committed", p.name, r)
	case newest != nil && (last == nil || last.ran == nil && last.value != newest.value) && (p.previous != nil || j.lastSnapshotAt(p) != nil):
		w.kind, w.blame = leftOut, func() []suspects {
			restoring := p.boot
			if m := j.lastSnapshotAt(p); m != nil {
				restoring = m.steps
			}
			return []suspects{j.served(restoring), j.served(j.snapshotting()), applier}
		}
		w.say("%s answered %v from a store that it had restored, and that lacks %v", p.name, r, newest.ran)
	}
	return w
}

// newestRun returns the first run of the last write to a key, before some moment.
func (s *store) newestRun(key string, until int) *storeChange {
	return latest(s.written[key], func(c *storeChange) bool {
		return c.ran != nil && len(c.ran.runs) > 0 && c.ran.runs[0] == c && c.order < until
	})
}
