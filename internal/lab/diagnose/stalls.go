package diagnose

import (
	"cmp"
	"slices"
	"time"

	"github.com/raftlab/raftlab/lab/record"
)

// repeating is how often something must happen to be what holds things up.
const repeating = 5

// lateMessages returns the group's messages since the trouble began for which wanted is true.
func (j *judge) lateMessages(wanted func(*message) bool) []*message {
	return keep(j.messages, func(m *message) bool {
		return m.sent.At >= j.since && (slices.Contains(j.members, m.from) || slices.Contains(j.members, m.to)) && wanted(m)
	})
}

func (j *judge) orderAt(at time.Duration) int {
	if s := latest(j.steps, func(s *step) bool { return s.At <= at }); s != nil {
		return s.order
	}
	return 0
}

// stall follows Raft's work, from the election to the apply, among servers that could all
// talk, and returns the first part that was not done. It is nil if all was.
func (j *judge) stall(group []*process) *wrongStep {
	if w := cmp.Or(j.persistentHindrance(), j.termIgnored()); w != nil {
		return w
	}
	head := leaderOf(group)
	canvassing := j.lateMessages(func(m *message) bool {
		return m.asksForVote() && slices.Contains(group, m.sender.process) && m.sent.At > j.end-lately
	})
	if head == nil || len(canvassing) > repeating*len(j.members) {
		return j.noLastingLeader(group)
	}
	for _, p := range group {
		if p != head && j.isBehind(head, p) {
			return j.behind(head, p)
		}
	}
	return cmp.Or(j.leftUncommitted(head), j.leftUntold(head, group), j.leftUnapplied(group), j.leftUnread(head, group))
}

// persistentHindrance returns the first step of a kind that was taken again and again during the stall.
func (j *judge) persistentHindrance() *wrongStep {
	late := keep(j.hindering, func(w *wrongStep) bool { return w.at.At >= j.since && j.groupOf(w.at.Node) == j.raftGroup })
	for _, w := range late {
		if again := keep(late, func(other *wrongStep) bool { return other.kind == w.kind }); len(again) > 2 {
			return w.note("Such a step was taken %d times by %s.", len(again), record.Clock(j.end))
		}
	}
	return nil
}

// answers returns a follower's late replies to a leader.
func (j *judge) answers(head, p *process) []*message {
	return j.lateMessages(func(m *message) bool {
		return m.from == p.name && m.receiver == head && (m.request.isAppend() || m.request.isSnapshot())
	})
}

// isBehind is true of a follower that has long lacked the leader's entries, or that the leader cannot count.
func (j *judge) isBehind(head, p *process) bool {
	replies := lastOf(j.answers(head, p), repeating)
	if len(replies) == 0 || !slices.ContainsFunc(replies, func(m *message) bool { return m.consent != no && !m.request.isSnapshot() }) {
		return true
	}
	old := head.at(j.orderAt(j.end - time.Second))
	return old.log.known && p.now().log.known && !p.now().log.holds(j.lastEntry(old.log))
}

// behind tells what repeats between a leader and a follower that does not catch up.
func (j *judge) behind(head, p *process) *wrongStep {
	replies, peer := j.answers(head, p), j.indexOf(p.name)
	if j.lastLoss != nil && j.lastLoss.at.Node == p.name && head.now().match[peer] > p.now().log.last() {
		return j.lastLoss.note("%s believes that it still has them, and never sends them again.", head.name)
	}
	if m := j.lastSnapshotAt(p); m != nil && m.reply != nil && m.index != unknown && m.term == p.now().term && !j.hasGaps && j.has(commitPart) &&
		m.index >= p.now().log.first && !p.now().log.holds(j.committed[m.index].position) {
		return j.wrongReply(notInstalled, m.reply).say("%s answered a snapshot up to index %d, which it lacks, and did not install it", p.name, m.index)
	}
	claims := func(s *state) bool {
		e, shown := s.log.at(s.match[peer])
		return shown && !j.held[loss{p.name, position{s.match[peer], e.term}}]
	}
	if raised := latest(head.transitions, func(t *transition) bool { return claims(t.after) && !claims(t.before) }); raised != nil && claims(head.now()) && !j.hasGaps {
		w := j.overcounted(raised, head.now().term, p.name).note("Then %s never caught up.", p.name)
		if len(replies) > 0 && replies[len(replies)-1].consent == no { // the leader hears that it is wrong, so more may be amiss
			w.guess = true
			w.first(func() suspects { return j.ran(actingOn(replies), nextPart) }).first(func() suspects { return j.ran(actingOn(requestsOf(replies))) })
		}
		return w
	}
	if len(replies) == 0 {
		return guessAt(notRepaired, head.lastStep(), func() []suspects {
			return []suspects{j.ran(unprompted(stepsSince(j.since, head)), nextPart, rolePart), j.lastElection(head), j.lastAnswer(head, p)}
		}).say("%s, which leads, has had no answer from %s since %s", head.name, p.name, record.Clock(j.since))
	}
	last, requests := replies[len(replies)-1], requestsOf(replies)
	w := guessAt(notRepaired, last.request.sender, func() []suspects {
		handling, taking, asking := j.ran(actingOn(requests), logPart), j.ran(actingOn(replies), nextPart), j.ran(making(requests), nextPart, logPart)
		switch {
		case last.request.isSnapshot():
			return []suspects{taking, handling, j.inRaft(j.consulted(slices.Concat(last.steps, last.request.steps))), asking}
		case last.consent == no:
			return []suspects{taking, handling, slices.Concat(first(j.lastCut(last.sender)), asking)}
		case len(last.request.entries) > 0:
			return []suspects{handling, asking, taking}
		}
		return []suspects{asking, taking, slices.Concat(first(j.ran(ofTheLab(head.steps), logPart)), j.lastElection(head))}
	})
	w.after = head.now()
	same := keep(replies, func(m *message) bool { return m.request.Fields == last.request.Fields })
	if len(same) >= repeating {
		w.say("%s has answered this same request of %s %d times since %s", p.name, head.name, len(same), record.Clock(same[0].sent.At))
	} else {
		w.say("%s has answered %s %d times since %s, and has not caught up", p.name, head.name, len(replies), record.Clock(replies[0].sent.At))
	}
	if w.note("The request: %s", shorten(last.request.Fields, 140)).note("The reply: %s", shorten(last.Fields, 140)); p.now().log.known {
		w.note("%s has: %s", p.name, j.describe(p.now()))
	}
	return w
}

// lastAnswer returns the code with which a leader last acted on a reply of a follower's.
func (j *judge) lastAnswer(head, p *process) suspects {
	if m := latest(j.messages, func(m *message) bool { return m.receiver == head && m.from == p.name && m.request != nil }); m != nil {
		return j.ran(m.steps)
	}
	return nil
}

// taken returns the replies in which followers have lately taken a leader's entries.
func (j *judge) taken(head *process) []*message {
	acks := keep(j.messages, func(m *message) bool {
		return m.receiver == head && m.request.isAppend() && m.consent != no && len(m.steps) > 0
	})
	if carrying := keep(acks, func(m *message) bool { return len(m.request.entries) > 0 }); len(carrying) > 0 {
		return carrying
	}
	return acks
}

// leftUncommitted finds an entry of the leader's term that its followers have held for a while.
func (j *judge) leftUncommitted(head *process) *wrongStep {
	now, acks := head.now(), j.taken(head)
	at := j.lastEntry(head.at(j.orderAt(j.end - time.Second)).log)
	if !j.has(commitPart) || !now.log.known || at.term != now.term || at.index <= now.commit || len(acks) == 0 {
		return nil
	}
	w := guessAt(notCommitted, acks[len(acks)-1].steps[0], func() []suspects {
		return []suspects{j.ran(actingOn(acks), commitPart, matchPart), j.ran(slices.Concat(unprompted(stepsSince(j.since, head)), ofTheLab(head.steps)), commitPart, matchPart)}
	})
	w.after = now
	return w.say("%s has not committed %v, although its followers hold it", head.name, at)
}

// leftUntold finds a follower that holds what the leader has committed, and does not commit it.
func (j *judge) leftUntold(head *process, group []*process) *wrongStep {
	old := head.at(j.orderAt(j.end - time.Second))
	for _, p := range group {
		heard := j.lateMessages(func(m *message) bool {
			return m.isAppend() && m.receiver == p && m.from == head.name && len(m.steps) > 0
		})
		if now := p.now(); now.commit < old.commit && len(heard) > 0 {
			m := heard[len(heard)-1]
			w := guessAt(notCommitted, m.steps[0], func() []suspects {
				return []suspects{j.ran(actingOn(heard), commitPart), j.ran(making(heard), commitPart), j.ran(actingOn(repliesTo(heard)), nextPart)}
			})
			w.after = now
			return w.say("%s holds the leader's entries, and its commit index stays at %d while the leader's is %d", p.name, now.commit, old.commit)
		}
	}
	return nil
}

// leftUnread is for code whose state shows too little. It goes by the messages and by applyCh alone.
func (j *judge) leftUnread(head *process, group []*process) *wrongStep {
	taken := j.lastTaken(head)
	if j.hasService && j.applies || !j.hasService && taken == nil {
		return nil
	}
	acks, starting := j.taken(head), j.ran(ofTheLab(head.steps), logPart)
	lagging := slices.MinFunc(group, func(a, b *process) int { return cmp.Compare(j.lastSeenApplied(a), j.lastSeenApplied(b)) })
	switch {
	case len(acks) == 0 || len(acks[0].request.entries) == 0:
		return guessAt(notRepaired, head.lastStep(), func() []suspects {
			return []suspects{slices.Concat(j.method("Start"), starting), j.ran(making(requestsOf(acks)), logPart), j.lastElection(head)}
		}).say("%s leads, and no follower has taken an entry from it", head.name)
	case j.lastSeenApplied(lagging) < j.lastSeenApplied(head):
		return guessAt(notApplied, lagging.lastStep(), func() []suspects {
			return []suspects{j.ran(actingOn(requestsOf(j.answers(head, lagging)))), j.applier(), slices.Concat(first(j.lastCut(lagging.lastStep())), j.ran(making(requestsOf(acks))))}
		}).say("%s has applied up to index %d, and %s only up to %d", head.name, j.lastSeenApplied(head), lagging.name, j.lastSeenApplied(lagging))
	case taken != nil && j.lastSeenApplied(head) >= taken.Index:
		return nil
	}
	return guessAt(notCommitted, acks[len(acks)-1].steps[0], func() []suspects {
		return []suspects{j.ran(actingOn(acks), matchPart, commitPart), j.applier(), slices.Concat(first(j.lastCut(head.lastStep())), j.ran(unprompted(stepsSince(j.since, head)), matchPart))}
	}).say("the followers of %s take its entries, and it is not seen to apply the last", head.name)
}

// lastTaken returns the last event in which a server's Start took a command, or nil.
func (j *judge) lastTaken(p *process) *record.Event {
	for _, m := range slices.Backward(j.moments) {
		if m.event != nil && m.event.Kind == record.Start && m.event.Node == p.name {
			return m.event
		}
	}
	return nil
}
