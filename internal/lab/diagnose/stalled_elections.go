package diagnose

import (
	"maps"
	"slices"
	"time"

	"github.com/raftlab/raftlab/lab/record"
)

func (j *judge) termIgnored() *wrongStep {
	ignored := j.lateMessages(func(m *message) bool {
		if len(m.steps) == 0 || m.receiver.initial == nil || m.Kind == record.VoteRequest || m.sent.At > j.end-time.Second/2 {
			return false
		}
		after := m.receiver.at(m.steps[len(m.steps)-1].order)
		return after.term != unknown && after.term < m.term && (m.request == nil || m.request.term == after.term && !m.request.preVote)
	})
	if len(ignored) < repeating {
		return nil
	}
	m := ignored[0]
	last := m.steps[len(m.steps)-1]
	return (&wrongStep{kind: laterTermIgnored, at: last, after: m.receiver.at(last.order), blame: func() []suspects { return []suspects{j.ran(m.steps, termPart)} }}).
		say("%s heard of term %d from %s, and stayed in its own", m.to, m.term, m.from)
}

// noLastingLeader covers elections that do not begin, do not end, or come too often.
func (j *judge) noLastingLeader(group []*process) *wrongStep {
	asked := j.lateMessages(func(m *message) bool { return m.Kind == record.VoteRequest })
	answers := j.lateMessages(func(m *message) bool { return m.Kind == record.VoteReply && len(m.steps) > 0 })
	heard := j.lateMessages(func(m *message) bool { return m.isAppend() && slices.Contains(group, m.sender.process) })
	elected := slices.ContainsFunc(j.moments, func(m moment) bool {
		return m.event != nil && m.event.Kind == record.Role && m.event.Leader && m.event.At >= j.since && slices.Contains(j.members, m.event.Node)
	})
	granted := keep(answers, func(m *message) bool { return m.consent == yes })
	switch {
	case elected:
		return j.unstableLeader(group)
	case len(heard) > repeating:
		return guessAt(majorityIgnored, heard[0].sender, func() []suspects {
			return []suspects{j.method("GetState"), j.ran(making(heard), rolePart), j.ran(actingOn(granted), rolePart)}
		}).say("%s sends heartbeats, and does not say that it leads", heard[0].from)
	case len(asked) == 0:
		return j.neverStands(group...)
	case len(granted) >= j.majority()-1 && len(granted) > 0:
		last := granted[len(granted)-1]
		return guessAt(majorityIgnored, last.steps[len(last.steps)-1], func() []suspects {
			return []suspects{j.ran(actingOn(granted), rolePart), j.inRaft(j.consulted(last.steps)), j.ran(making(asked), termPart, rolePart)}
		}).say("candidates were granted %d votes, and none was seen to lead", len(granted))
	}
	last := asked[len(asked)-1]
	w := guessAt(electionsFail, last.sender, func() []suspects {
		return []suspects{j.ran(actingOn(asked), votePart, termPart), j.ran(making(asked), termPart, votePart), j.inRaft(j.consulted(actingOn(asked))), j.ran(actingOn(answers), termPart)}
	}).say("candidates asked for %d votes, and none was seen to lead", len(asked))
	if replies := repliesTo(asked); len(replies) > 0 {
		reply := replies[len(replies)-1]
		w.note("A request: %s", shorten(reply.request.Fields, 140)).note("Its reply: %s", shorten(reply.Fields, 140))
	}
	return w
}

// neverStands is for servers that should start an election, and do not.
func (j *judge) neverStands(group ...*process) *wrongStep {
	p := group[0]
	refused := j.lateMessages(func(m *message) bool { return m.receiver == p && m.request == nil && len(m.steps) > 0 })
	if len(group) == 1 && len(refused) > 0 {
		return guessAt(timerPutOff, refused[len(refused)-1].steps[0], func() []suspects {
			last := refused[len(refused)-1]
			return j.split(j.inRaft(j.rank(actingOn(refused), j.fieldNames(last)...)), actingOn(refused))
		}).
			say("%s starts no election, and this code ran for the requests that it got", p.name)
	}
	return factsAt(noElection, p.lastStep()).say("no server asks for a vote")
}

// unstableLeader asks why the last leader was replaced: it stepped down by itself, it
// fell silent, or a follower stood although it had just heard from that leader.
func (j *judge) unstableLeader(group []*process) *wrongStep {
	terms := slices.Sorted(maps.Keys(j.leaders))
	stood := latest(j.messages, func(m *message) bool {
		return m.Kind == record.VoteRequest && j.groupOf(m.from) == j.raftGroup && len(terms) > 0 && m.term > terms[0] && m.term <= terms[len(terms)-1]+1
	})
	heartbeats := keep(j.messages, func(m *message) bool { return m.isAppend() && j.groupOf(m.from) == j.raftGroup })
	at, head := group[0].lastStep(), group[0]
	if len(terms) > 0 {
		head = j.leaders[terms[len(terms)-1]]
	}
	if stood != nil {
		at = stood.sender
	}
	heard := keep(heartbeats, func(m *message) bool {
		return m.receiver == at.process && m.delivered < at.order && m.sent.At > at.At-time.Second/4
	})
	timing := func() suspects { return j.ran(at.before()) }
	if head := leaderOf(group); head != nil && head.saysTerm == 0 {
		asked := keep(j.messages, (*message).asksForVote)
		return guessAt(standsInOldTerm, head.lastStep(), func() []suspects { return []suspects{j.ran(making(asked)), j.method("GetState")} }).
			say("%s leads term 0, in which no election can be held", head.name)
	}
	if stood != nil && stood.sender.process == j.leaders[stood.term-1] && len(heard) == 0 {
		return guessAt(leaderReplaced, at, func() []suspects {
			return []suspects{timing(), j.inRaft(j.consulted(at.before())), j.lastElection(at.process)}
		}).
			say("%s stood for election, just after a term that it had led itself", at.Node)
	}
	if stood != nil && len(heard) > 0 {
		last := heard[len(heard)-1]
		return guessAt(leaderReplaced, at, func() []suspects {
			return []suspects{j.ran(actingOn(heard)), timing(), j.inRaft(j.consulted(last.steps))}
		}).
			say("%s stood for election, %v after it had heard from %s", at.Node, (at.At - last.sent.At).Round(time.Millisecond), last.from)
	}
	return guessAt(leaderReplaced, at, func() []suspects {
		return []suspects{j.lastElection(head), j.ran(slices.Concat(making(heartbeats), unprompted(head.steps)), rolePart), j.lastRoleChange([]*process{head}), timing()}
	}).say("this code makes %s a leader, sends its heartbeats, and ends its lead", head.name)
}

// lastElection returns the code that ran as a server last became leader.
func (j *judge) lastElection(p *process) suspects {
	if t := latest(p.transitions, (*transition).elects); t != nil {
		write := j.writeTo(t, unknown, rolePart)
		return slices.Concat(first(j.stack(write.Stack)), j.ran(write.around()))
	}
	if m := latest(j.messages, func(m *message) bool { return m.elected && m.receiver == p }); m != nil {
		return j.ran(m.steps)
	}
	return nil
}

func (j *judge) lastRoleChange(group []*process) (places suspects) {
	for _, p := range group {
		if t := latest(p.transitions, func(t *transition) bool { return t.before.role != t.after.role }); t != nil {
			places = append(places, j.stack(j.writeTo(t, unknown, rolePart).Stack)...)
		}
	}
	return places
}
