package diagnose

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/raftlab/raftlab/internal/lab/probe"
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
		entry, _ := after.at(index)
		if old, had := before.at(index); (!had || old != entry) && !j.judgeNewEntry(t, position{index, entry.Term}, entry) {
			return
		}
	}
	j.noteLosses(t)
}

// judgeNewEntry reports whether the entry is one that its term's leader made.
func (j *judge) judgeNewEntry(t *transition, at position, entry probe.Entry) bool {
	name, cause := t.process.name, t.cause()
	command, made := j.made[at]
	// A winner may append a no-op before its role says that it leads.
	leads := func(s *state) bool {
		return s.term == at.term && (s.role == leader || s.role == "" || len(j.support(name, at.term, t.last().order)) >= j.majority())
	}
	switch moved := t.before.log.first != t.after.log.first; {
	case made && command == entry.Command, !made && !moved && (leads(t.before) || leads(t.after)):
		j.made[at], j.held[loss{name, at}] = entry.Command, true
		return true
	case moved || !cause.isAppend() && at.index <= t.before.log.last():
		j.unsafe = append(j.unsafe, j.wrongWrite(t, "entries moved", "a snapshot leaves each later entry at its index (§7)", aboutSnapshots, logPart, basePart).
			say("as %s cut its log, an entry of term %d came to lie at index %d, where no leader put it", name, at.term, at.index))
	case cause.isAppend():
		j.unsafe = append(j.unsafe, j.wrongWrite(t, "entry misplaced", "a follower puts each entry at the index that it has in the leader's log (figure 2)", aboutEntries, logPart).
			say("%s put an entry of term %d at index %d, where %s does not have it", name, at.term, at.index, cause.from))
	default:
		j.unsafe = append(j.unsafe, j.wrongWrite(t, "appends without leading", "only the leader of a term adds entries of that term (figure 2)", aboutLeading, logPart).
			say("%s added the entry %v to its log as a %s in term %d", name, at, cmp.Or(t.after.role, "server"), t.after.term))
	}
	return false
}

const keepsEntries = "a follower deletes entries only from the first that conflicts with the leader's (figure 2)"

// noteLosses keeps aside the loss of entries that are in no conflict. That does
// harm at once only if the server had committed them.
func (j *judge) noteLosses(t *transition) {
	name, before := t.process.name, t.before.log
	var w *wrongStep
	for index := max(before.first, t.after.log.first); index <= before.last(); index++ {
		entry, _ := before.at(index)
		at := position{index, entry.Term}
		if t.after.log.holds(at) || !j.isLeaders(at, t.after.term) {
			continue
		}
		if w == nil {
			w = j.wrongWrite(t, "entries dropped", keepsEntries, aboutEntries, logPart).say("%s dropped %v from its log, although its leader has that entry", name, at)
			if !t.cause().isAppend() {
				w.forbids = "a snapshot leaves the entries after it in place, if the log agrees with it (figure 13)"
			}
			if j.lastLoss = w; index <= t.before.commit {
				j.unsafe = append(j.unsafe, w.note("It had committed that entry."))
			}
		}
		j.losses[loss{name, at}] = w
	}
}

// isLeaders reports whether the leader of a term has had an entry, or that entry is committed.
func (j *judge) isLeaders(at position, term int) bool {
	p := j.leaders[term]
	return j.committed[at.index].position == at || p != nil && p.now().term == term && at.index >= p.now().log.first && p.now().log.holds(at)
}

func (j *judge) judgeLeadersRequest(m *message) {
	p := m.sender.process
	wrong := func(rule, forbids string, about topic) *wrongStep {
		return &wrongStep{rule: rule, forbids: forbids, at: m.sender, after: p.now(), blame: func(s *suspects) {
			s.ran(m.sender.before(), 1.2, about)
			s.calledAbout(m.sender.before(), 0.65, about)
			s.stack(m.sender, 0.5)
		}, notes: []string{fmt.Sprintf("It sent %s: %s", m.Label(), shorten(m.Fields, 140))}}
	}
	led := p.now().role == leader && p.now().term == m.term ||
		p.lastTransition(func(t *transition) bool { return t.after.role == leader && t.after.term == m.term }) != nil
	if !led && m.term != unknown && j.has(rolePart) && j.has(termPart) {
		j.unsafe = append(j.unsafe, wrong("sends without leading", "only the leader of a term sends entries in that term (figure 2)", aboutLeading).
			also(func(s *suspects) { s.stack(m.sender, 1.3) }). // the sender read the term, and did not look at the role again
			say("%s sent %s a leader's request in term %d, which it never led", m.from, m.to, m.term))
	}
	if !p.now().log.known || m.index == unknown {
		return
	}
	for i, entry := range m.entries {
		if at := (position{m.index + 1 + i, entry.Term}); j.made[at] != entry.Command || !j.held[loss{m.from, at}] {
			j.unsafe = append(j.unsafe, wrong("entries misstated", "the entries that a leader sends are those that follow the previous index in its log (figure 2)", aboutEntries).
				say("%s sent %s an entry for index %d that is not the one in its own log", m.from, m.to, at.index))
			return
		}
	}
	named := position{m.index, m.indexTerm}
	if m.index > 0 && m.indexTerm != unknown && !j.held[loss{m.from, named}] && j.committed[m.index].position != named && j.wasMade(m.index) {
		j.hindering = append(j.hindering, wrong("previous entry misstated", "a leader's request names an entry of its own log (figure 2)", aboutPrevious).
			say("%s told %s that its entry %d is of term %d, which it is not", m.from, m.to, m.index, m.indexTerm).
			also(func(s *suspects) {
				if m.index < p.at(m.sender.order).log.first {
					j.blameCompaction(s, m.sender, 1.2)
				}
			}))
	}
}

func (j *judge) wasMade(index int) bool {
	_, known := j.committed[index]
	return known || index > j.lastCommitted
}

// blameCompaction adds the code that last moved the start of a server's log before a step.
func (j *judge) blameCompaction(s *suspects, before *step, weight float64) {
	p := before.process
	t := p.lastTransition(func(t *transition) bool {
		return t.last().order < before.order && t.before.log.first != t.after.log.first
	})
	switch {
	case t != nil:
		s.stack(j.writesTo(t, unknown, logPart, basePart)[0], weight)
	case p.initial.log.first > 1:
		j.blameRestoring(s, p, weight, aboutSnapshots)
	}
}

func (j *judge) judgeAck(reply *message) {
	asked, states := reply.request, reply.request.whileHandling()
	if !states[0].log.known || asked.index == unknown || asked.indexTerm == unknown || asked.term == unknown {
		return
	}
	previous := position{asked.index, asked.indexTerm}
	current := always(states, func(s *state) bool { return s.term <= asked.term })
	switch {
	case reply.Refuses() && current && always(states, func(s *state) bool { return asked.index >= s.log.first-1 && s.log.holds(previous) }):
		j.hindering = append(j.hindering, j.wrongAnswer(reply, "entries refused", "a follower refuses only an earlier term, or a previous entry that it lacks (figure 2)", aboutPrevious).
			say("%s refused a request of %s, although it holds the previous entry, %v", reply.from, reply.to, previous).
			also(func(s *suspects) {
				if s.lastRun(asked.steps, 0.8, aboutPrevious); asked.index < states[0].log.first {
					j.blameCompaction(s, reply.sender, 0.9)
				}
			}))
	case !reply.Consents() || !current:
	case always(states, func(s *state) bool { return !s.log.holds(previous) }) && j.held[loss{reply.to, previous}]:
		j.unsafe = append(j.unsafe, j.wrongAnswer(reply, "mismatch accepted", "a follower refuses entries unless it holds the one before them (figure 2)", aboutPrevious).
			say("%s accepted a request of %s, although it does not hold the previous entry, %v", reply.from, reply.to, previous))
	default:
		for i, entry := range asked.entries {
			if at := (position{asked.index + 1 + i, entry.Term}); always(states, func(s *state) bool { return !s.log.holds(at) }) {
				j.unsafe = append(j.unsafe, j.wrongAnswer(reply, "entries not stored", "a follower that answers yes has appended the entries (figure 2)", aboutEntries).
					say("%s acknowledged %v to %s, and does not hold it", reply.from, at, reply.to))
				return
			}
		}
	}
}

// judgeStart holds what Start returned to what the server did.
func (j *judge) judgeStart(p *process, e *record.Event, order int) {
	t := p.lastTransition(func(t *transition) bool {
		return t.after.log.last() > t.before.log.last() && slices.ContainsFunc(t.after.log.entries[max(0, t.before.log.last()+1-t.after.log.first):],
			func(entry probe.Entry) bool { return entry.Command == e.Text })
	})
	promised := position{e.Index, e.Term}
	if !p.now().log.known || j.made[promised] == e.Text || j.skipsNoOps {
		j.judgeElection(p, e.Term, order)
		return
	}
	w := &wrongStep{at: p.steps[0], blame: func(*suspects) {}}
	for _, s := range p.steps {
		if s.order < order && s.Kind == probe.Handles && s.Message == 0 {
			w.at = s
		}
	}
	if t != nil {
		w = j.wrongWrite(t, "", "", aboutLeading, logPart)
	}
	w.rule, w.forbids = "Start misreports", "Start returns the index and the term of the entry that it has appended"
	j.unsafe = append(j.unsafe, w.say("Start on %s returned %v for %s, which is not where it put that command", p.name, promised, e.Text).
		also(func(s *suspects) { s.named(isStart, 2) }))
}
