package diagnose

import (
	"slices"
	"time"

	"github.com/raftlab/raftlab/internal/lab/probe"
	"github.com/raftlab/raftlab/lab/record"
)

// judge holds a run to the step rules.
//
// A correct design may bend a rule without harm, so many steps are only kept
// aside. They count once the harm that they can do has been seen.
type judge struct {
	*replay
	*Reading
	*code
	failure *record.Check
	// since is when the trouble began: the start of a stall, or else shortly before the end.
	since time.Duration

	hasService bool
	// membersChange says that the voters may not always be all the servers.
	membersChange bool
	// unsafe is the steps that broke one of Raft's guarantees, and hindering
	// those that only keep it from getting on.
	unsafe, hindering []*wrongStep
	// broken is the promises that were not on the disk. They explain no failure, and only steer a search.
	broken []*wrongStep

	*raftGroup // that is being judged
	*store
	machine map[string]bool // see stateMachine
}

// lately is how far back from a failure the work that led to it is looked for.
const lately = 3 * time.Second

func newJudge(run Run, reading *Reading) *judge {
	r := newReplay(run)
	if !reading.readsCutLogs() && r.firstSnapshot != 0 {
		reading = reading.without(logPart)
	}
	j := &judge{
		replay: r, Reading: reading, code: newCode(run.Sites, r), failure: run.Failure, since: max(0, r.end-lately),
		raftGroup: newRaftGroup(nil, true), store: newStore(run.Events),
	}
	if run.Failure != nil && run.Failure.Since > 0 {
		j.since = run.Failure.Since
	}
	for _, m := range r.messages {
		j.readContent(m)
	}
	j.membersChange = slices.ContainsFunc(run.Events, func(e record.Event) bool { return e.Voters != nil })
	j.hasService = slices.ContainsFunc(r.steps, func(s *step) bool { return slices.ContainsFunc(s.Ran, j.isServices) })
	if len(r.groups) > 0 {
		j.raftGroup = r.groups[0]
	}
	return j
}

// run goes through the moments again, now that the fields have meanings. It shows each change to watch, if that is set.
func (j *judge) run(watch func(p *process, changes []probe.Change, at *step)) {
	if watch == nil {
		watch = func(*process, []probe.Change, *step) {}
	}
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
	j.latest = map[string]*process{}
	for _, m := range j.moments {
		s := m.step
		if s == nil && m.event.Kind == record.Log { // a print may stand between two writes that belong together
			continue
		}
		if open != nil && (s == nil || s.Goroutine != open.last().Goroutine || s.Kind != probe.Wrote && s.Kind != probe.Saved) {
			settle()
		}
		switch j.turnTo(m.node()); {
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
			j.noteStoreChanges(s)
			s.process.fields.apply(s.Changes)
		case s.Kind == probe.Saved:
			s.process.saves = append(s.process.saves, save{s, j.read(s.process.fields, len(j.members))})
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
	j.noteStoreChanges(s)
	p.fields.apply(s.Changes)
	p.fields.mayBeCut = p.previous != nil && j.hasSnapshotBefore(s.order)
	p.initial = j.read(p.fields, len(j.members))
	j.hasGaps = j.hasGaps || !p.initial.log.known
	j.latest[p.name] = p
	if p.previous != nil && p.previous.initial != nil && j.has(termPart) {
		j.judgeRestart(p)
		j.judgeKeptPromises(p)
	}
}

func (j *judge) judgeTransition(t *transition) {
	t.process.fields.mayBeCut = t.process.fields.mayBeCut || j.firstSnapshot != 0 && len(t.after.log.entries) > 0
	j.hasGaps = j.hasGaps || !t.after.log.known
	if t.before.term == unknown || t.after.term == unknown { // nearly every rule turns on the term
		return
	}
	j.judgeTerm(t)
	if !j.hasGaps {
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
		j.judgePromise(m)
	case m.request.isAppend():
		j.judgeAck(m)
		j.judgePromise(m)
	case m.request.isSnapshot():
		j.judgePromise(m)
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
