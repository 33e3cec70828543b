package diagnose

import (
	"fmt"
	"slices"

	"github.com/raftlab/raftlab/internal/lab/probe"
	"github.com/raftlab/raftlab/lab/record"
)

// wrongStep is something that a server did, or failed to do, against a rule.
type wrongStep struct {
	rule    string // tells the kind of mistake
	summary string
	forbids string
	at      *step
	// before and after are the server's state, where that shows the mistake.
	before, after *state
	notes         []string
	story         []record.Clue
	// blame is called only for the step that is chosen.
	blame func(*suspects)
	guess bool
}

// judge holds a run to the step rules.
//
// A correct design may bend a rule without harm, so many steps are only kept
// aside. They count once the harm that they can do has been seen.
type judge struct {
	*replay
	*schema
	code *code

	clerks map[string]bool // the clients that have operations in the history
	// membersChange says that the voters may not always be all the servers.
	membersChange bool

	// unsafe is the steps that broke one of Raft's guarantees, and hindering
	// those that only keep it from getting on.
	unsafe, hindering []*wrongStep

	*raftGroup // that is being judged
	service
}

func newJudge(run Run) *judge {
	r := newReplay(run.Events, run.Steps)
	j := &judge{
		replay: r, schema: inferSchema(r), code: newCode(run.Sites, r), clerks: map[string]bool{},
		raftGroup: newRaftGroup(nil, true), service: newService(run.Events),
	}
	for _, e := range run.Events {
		j.membersChange = j.membersChange || e.Voters != nil
		if e.Kind == record.Call {
			j.clerks[e.Node] = true
		}
	}
	j.hasService = slices.ContainsFunc(j.code.functions, func(f *function) bool { return f.ran > 0 && f.inService() })
	if len(r.groups) > 0 {
		j.raftGroup = r.groups[0]
	}
	return j
}

// run goes through the moments again, now that the fields have meanings.
func (j *judge) run(watch func(p *process, changes []probe.Change, at *step)) {
	running := map[string]*process{}
	var open *transition
	settle := func() {
		if t := open; t != nil {
			open, t.after = nil, j.read(t.process.fields, len(j.members))
			t.process.transitions = append(t.process.transitions, t)
			if cause := t.cause(); cause != nil {
				cause.transitions = append(cause.transitions, t)
			}
			j.judgeTransition(t)
			for _, write := range t.writes {
				watch(t.process, write.Changes, t.last())
			}
		}
	}
	j.latest = running
	for _, m := range j.moments {
		s := m.step
		if s == nil && m.event.Kind == record.Log { // a print may stand between two writes that belong together
			continue
		}
		if open != nil && (s == nil || s.Goroutine != open.last().Goroutine || s.Kind != probe.Wrote && s.Kind != probe.Saved) {
			settle()
		}
		if s == nil {
			j.turnTo(m.event.Node)
		} else {
			j.turnTo(s.Node)
		}
		switch {
		case s == nil:
			j.judgeEvent(m)
		case s.Kind == probe.Started:
			j.start(s)
			watch(s.process, s.Changes, s)
		case s.process.initial == nil: // a client, or a server that is still starting
		case s.Kind == probe.Wrote:
			if open == nil {
				open = &transition{process: s.process, before: s.process.now()}
			}
			open.writes = append(open.writes, s)
			j.noteExecution(s)
			s.process.fields.apply(s.Changes)
		case s.Kind == probe.Saved:
			s.process.saves = append(s.process.saves, save{s, j.read(s.process.fields, len(j.members))})
			j.noteSnapshot(s)
			if open == nil {
				watch(s.process, nil, s)
			}
		case s.sent != nil:
			j.judgeMessage(s.sent)
		}
	}
	settle()
}

func (j *judge) start(s *step) {
	p := s.process
	p.fields = newFields()
	p.fields.apply(s.Changes)
	p.initial = j.read(p.fields, len(j.members))
	j.latest[p.name] = p
	if p.previous != nil && p.previous.initial != nil && j.has(termPart) {
		j.judgeRestart(p)
		j.compareRestored(p)
	}
}

func (j *judge) judgeTransition(t *transition) {
	if t.before.term == unknown || t.after.term == unknown { // nearly every rule turns on the term
		return
	}
	j.judgeTerm(t)
	if t.before.log.known {
		j.judgeLogChange(t)
		j.judgeCommit(t)
	}
}

func (j *judge) judgeMessage(m *message) {
	switch {
	case !j.has(termPart):
	case m.asksForVote():
		j.noteCandidacy(m)
	case m.isAppend(), m.isSnapshot():
		j.judgeLeadersRequest(m)
	case m.request == nil || m.request.receiver != m.sender.process:
	case m.request.asksForVote():
		j.judgeBallot(m)
	case m.request.isAppend():
		j.judgeAck(m)
	}
}

func (j *judge) judgeEvent(m moment) {
	switch e, p := m.event, j.latest[m.event.Node]; {
	case p == nil, !j.has(termPart):
	case e.Kind == record.Role && e.Leader:
		j.judgeElection(p, e.Term, m.order)
	case e.Kind == record.Start && !isChangeOfMembers(e):
		j.judgeStart(p, e, m.order)
	}
}

// wrongWrite describes a transition. The writes to the parts are to blame, with what decided them.
func (j *judge) wrongWrite(t *transition, rule, forbids string, about topic, parts ...part) *wrongStep {
	writes := j.writesTo(t, unknown, parts...)
	if i := slices.Index(writes, slices.MaxFunc(j.writesTo(t, unknown, parts[0]), byOrder)); i > 0 { // the one that stood comes first
		writes[0], writes[i] = writes[i], writes[0]
	}
	return &wrongStep{rule: rule, forbids: forbids, at: writes[0], before: t.before, after: t.after, blame: func(s *suspects) {
		for i, write := range writes {
			s.write(write, 0.85-0.15*float64(min(i, 1)))
		}
		s.ran(j.leadingTo(t.last()), 1.15, about)
	}}
}

// wrongAnswer describes how a request was handled.
func (j *judge) wrongAnswer(reply *message, rule, forbids string, about topic) *wrongStep {
	states := reply.request.whileHandling()
	return &wrongStep{rule: rule, forbids: forbids, at: reply.sender, before: states[0], after: states[len(states)-1], blame: func(s *suspects) {
		s.ran(reply.request.steps, 1, about)
	}}
}

func (w *wrongStep) say(format string, args ...any) *wrongStep {
	w.summary = fmt.Sprintf(format, args...)
	return w
}

func (w *wrongStep) note(format string, args ...any) *wrongStep {
	w.notes = append(w.notes, fmt.Sprintf(format, args...))
	return w
}

// also adds to what is blamed.
func (w *wrongStep) also(blame func(*suspects)) *wrongStep {
	first := w.blame
	w.blame = func(s *suspects) {
		first(s)
		blame(s)
	}
	return w
}

// writesTo returns the writes of t that changed the parts, or else its last.
func (j *judge) writesTo(t *transition, peer int, parts ...part) []*step {
	var writes []*step
	for _, write := range t.writes {
		if slices.ContainsFunc(write.Changes, func(c probe.Change) bool {
			return slices.ContainsFunc(parts, func(p part) bool { return j.changes(c, p, peer) })
		}) {
			writes = append(writes, write)
		}
	}
	if writes == nil {
		return []*step{t.last()}
	}
	return writes
}

// leadingTo returns the steps up to s that acted on the same message, or else that led up to it.
func (j *judge) leadingTo(s *step) []*step {
	if s.cause == nil {
		return s.before()
	}
	return slices.DeleteFunc(slices.Clone(s.cause.steps), func(other *step) bool { return other.order > s.order })
}
