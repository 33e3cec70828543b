package diagnose

import (
	"cmp"
	"slices"

	"github.com/raftlab/raftlab/lab/record"
)

// logs is what the step rules of §5.3 remember.
type logs struct {
	// made holds each entry's command, as its leader appended it.
	made map[position]string
	// held is every entry that each server has had.
	held          map[loss]bool
	committed     map[int]commitment
	lastCommitted int
	// hasGaps says that some log could not be read, so that the rest is not the whole story, and no more is judged.
	hasGaps bool
	// diverged is the first index at which a committed entry was lost, or another took its place, or 0.
	diverged int
	// losses is the steps at which a server gave up an entry that its leader had.
	losses   map[loss]*wrongStep
	lastLoss *wrongStep
}

type loss struct {
	server string
	position
}

func newLogs() logs {
	return logs{made: map[position]string{}, held: map[loss]bool{}, committed: map[int]commitment{}, losses: map[loss]*wrongStep{}}
}

func (j *judge) judgeLogChange(t *transition) {
	before, after := t.before.log, t.after.log
	if before.first == after.first && len(before.entries) == len(after.entries) && (len(after.entries) == 0 || &before.entries[0] == &after.entries[0]) {
		return
	}
	for index := after.first; index <= after.last(); index++ {
		e, _ := after.at(index)
		if old, had := before.at(index); had && old == e {
			continue
		}
		if w := j.judgeNewEntry(t, position{index, e.term}, e.command); w != nil {
			j.unsafe = append(j.unsafe, w.about(e.term, index))
			return
		}
	}
	j.noteLosses(t)
}

// judgeNewEntry returns nil for an entry that its term's leader has made.
func (j *judge) judgeNewEntry(t *transition, at position, command string) *wrongStep {
	name, cause := t.process.name, t.cause()
	original, made := j.made[at]
	// A winner may append a no-op before its role says that it leads.
	leads := func(s *state) bool {
		return s.term == at.term && (s.role == leader || s.role == "" || len(j.support(name, at.term, t.last().order)) >= j.majority())
	}
	switch cut := t.before.log.first != t.after.log.first; {
	case made && original == command, !made && !cut && (leads(t.before) || leads(t.after)):
		j.made[at], j.held[loss{name, at}] = command, true
		return nil
	case cause.isAppend() && !cut:
		return j.wrongWrite(entryMisplaced, t, logPart).say("%s put an entry of term %d at index %d, where %s does not have it", name, at.term, at.index, cause.from).
			also(func() suspects { return j.ran(cause.sender.before(), logPart, nextPart) })
	case cut || at.index <= t.before.log.last():
		return j.wrongWrite(entryMisplaced, t, logPart, basePart).
			say("as %s changed its log, an entry of term %d came to lie at index %d, where no leader put it", name, at.term, at.index)
	default:
		return j.wrongWrite(actsAsLeader, t, logPart, rolePart).say("%s added the entry %v to its log as a %s in term %d", name, at, cmp.Or(t.after.role, "server"), t.after.term)
	}
}

// noteLosses keeps aside the loss of entries that are in no conflict. That does
// harm at once only if the server had committed them.
func (j *judge) noteLosses(t *transition) {
	name, before := t.process.name, t.before.log
	var w *wrongStep
	for index := max(before.first, t.after.log.first); index <= before.last(); index++ {
		e, _ := before.at(index)
		at := position{index, e.term}
		if t.after.log.holds(at) || !j.isLeaders(at, t.after.term) && j.leaders[t.after.term] != t.process {
			continue
		}
		if w == nil {
			w = j.wrongWrite(entriesDropped, t, logPart, basePart).about(at.term, index).say("%s dropped %v from its log, although no entry conflicts with it", name, at)
			if j.lastLoss = w; index <= t.before.commit {
				j.unsafe = append(j.unsafe, w.note("It had committed that entry."))
			}
		}
		j.losses[loss{name, at}] = w
	}
}

// isLeaders reports whether the leader of a term has an entry, or that entry is committed.
func (j *judge) isLeaders(at position, term int) bool {
	p := j.leaders[term]
	return j.committed[at.index].position == at || p != nil && p.now().term == term && at.index >= p.now().log.first && p.now().log.holds(at)
}

func (j *judge) judgeLeadersRequest(m *message) {
	p := m.sender.process
	wrong := func(of *kind, about ...part) *wrongStep {
		return (&wrongStep{kind: of, at: m.sender, after: p.now(), blame: func() []suspects {
			return []suspects{j.inRaft(j.rank(m.sender.before(), append(j.names(about...), j.fieldNames(m)...)...))}
		}}).note("It sent %s: %s", m.Label(), shorten(m.Fields, 140))
	}
	led := func(s *state) bool { return s.role == leader && s.term == m.term }
	if m.term != unknown && j.has(rolePart) && !led(p.now()) && latest(p.transitions, func(t *transition) bool { return led(t.after) }) == nil {
		j.unsafe = append(j.unsafe, wrong(actsAsLeader, rolePart, termPart).about(m.term, 0).
			say("%s sent %s a leader's request in term %d, which it never led", m.from, m.to, m.term))
	}
	if j.hasGaps || m.index == unknown {
		return
	}
	for i, e := range m.entries {
		if at := (position{m.index + 1 + i, e.term}); j.made[at] != e.command || !j.held[loss{m.from, at}] {
			j.unsafe = append(j.unsafe, wrong(logMisstated, logPart).about(m.term, at.index).
				say("%s sent %s an entry for index %d that is not the one in its own log", m.from, m.to, at.index))
			return
		}
	}
	named := position{m.index, m.indexTerm}
	_, isKnown := j.committed[m.index]
	if m.index > 0 && m.indexTerm != unknown && !j.held[loss{m.from, named}] && j.committed[m.index].position != named && (isKnown || m.index > j.lastCommitted) {
		w := wrong(logMisstated, logPart).about(m.term, m.index).say("%s told %s that its entry %d is of term %d, which it is not", m.from, m.to, m.index, m.indexTerm)
		if m.index < p.now().log.first {
			w.first(func() suspects { return j.lastCut(m.sender) })
		}
		j.hindering = append(j.hindering, w)
	}
}

func (j *judge) judgeAck(reply *message) {
	asked, states := reply.request, reply.request.whileHandling()
	if j.hasGaps || !always(states, func(s *state) bool { return s.term <= asked.term }) || asked.index == unknown || asked.indexTerm == unknown {
		return
	}
	previous := position{asked.index, asked.indexTerm}
	switch {
	case reply.consent == no && !j.membersChange && always(states, func(s *state) bool { return asked.index >= s.log.first-1 && s.log.holds(previous) }):
		// Some followers count on their leader not to send such a request, or to go on from their answer. So it is a guess.
		w := guessAt(entriesRefused, reply.sender, func() []suspects {
			lists := []suspects{j.inRaft(j.rank(asked.steps, j.fieldNames(asked)...)), j.ran(reply.steps, nextPart), j.inRaft(j.consulted(asked.steps))}
			if 0 < asked.index && asked.index < states[0].log.first {
				return slices.Insert(lists, 1, j.lastCut(reply.sender))
			}
			return lists
		}).say("%s refused a request of %s, although it holds the previous entry, %v", reply.from, reply.to, previous)
		w.after = states[0]
		j.hindering = append(j.hindering, w.about(asked.term, asked.index))
	case reply.consent != yes:
	case always(states, func(s *state) bool { return !s.log.holds(previous) }) && j.held[loss{reply.to, previous}]:
		j.unsafe = append(j.unsafe, j.wrongReply(mismatchAccepted, reply).about(asked.term, asked.index).
			say("%s accepted a request of %s, although it does not hold the previous entry, %v", reply.from, reply.to, previous))
	default:
		for i, e := range asked.entries {
			if at := (position{asked.index + 1 + i, e.term}); always(states, func(s *state) bool { return !s.log.holds(at) }) {
				j.unsafe = append(j.unsafe, j.wrongReply(entriesNotStored, reply).about(asked.term, at.index).
					say("%s acknowledged %v to %s, and does not hold it", reply.from, at, reply.to))
				return
			}
		}
	}
}

// judgeStart holds what Start returned to what the server did.
func (j *judge) judgeStart(p *process, e *record.Event, order int) {
	promised := position{e.Index, e.Term}
	if j.hasGaps || j.made[promised] == e.Text || !j.shape.likeService {
		j.judgeElection(p, e.Term, order)
		return
	}
	calls := ofTheLab(p.stepsBetween(0, order))
	if len(calls) == 0 {
		return
	}
	last := calls[len(calls)-1]
	w := &wrongStep{kind: startMisreports, at: last, after: p.now(), blame: func() []suspects {
		return []suspects{slices.Concat(j.method("Start"), j.ran(last.before(), logPart)), j.lastCut(last)}
	}}
	j.unsafe = append(j.unsafe, w.about(e.Term, min(e.Index, p.now().log.last())).say("Start on %s returned %v for %s, which is not where it put that command", p.name, promised, e.Text))
}
