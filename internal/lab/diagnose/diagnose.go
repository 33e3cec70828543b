package diagnose

import (
	"cmp"
	"slices"

	"github.com/raftlab/raftlab/internal/lab/overlay"
	"github.com/raftlab/raftlab/lab/record"
)

// Run is the second run of a failure.
type Run struct {
	Failure *record.Check
	Events  []record.Event
	Steps   []Step
	Sites   []overlay.Site
}

// Diagnose returns the finding, and the run's events with the servers' inferred states among them.
func Diagnose(run Run) (*record.Finding, []record.Event) {
	j := newJudge(run)
	shown := newView(j)
	j.run(shown.watch)
	return j.finding(run), shown.mergeInto(run.Events)
}

// FromCheck gives the finding that a failure allows by itself. The note says why there is no other.
func FromCheck(failure *record.Check, note string) *record.Finding {
	f := &record.Finding{
		Severity: failure.Severity, Certainty: record.Undiagnosed, Cause: failure.Name,
		Summary: failure.Summary(), Where: []record.Place{},
	}
	places := slices.Compact(placesOf(failure))
	switch {
	case len(places) > 0 && failure.Rule != record.Liveness: // a stall has only where goroutines wait
		f.Certainty, f.Summary, f.Where = record.Symptom, failure.Detail, places[:min(len(places), maxPlaces)]
		seen := f.Where
		if sides := placesOf(&record.Check{Where: failure.Where}); sides != nil { // the same race may be reached in several ways
			seen = sides
		}
		f.Cause += " at " + slices.MinFunc(seen, func(a, b record.Place) int { return cmp.Compare(a.String(), b.String()) }).String()
	case note != "":
		f.Notes = []string{note}
	}
	return f
}

func (j *judge) finding(run Run) *record.Finding {
	w, certainty := j.choose(run)
	if w == nil || w.at == nil {
		return FromCheck(run.Failure, "No step that was seen explains it.")
	}
	j.turnTo(w.at.Node)
	blamed := j.code.suspects()
	w.blame(blamed)
	f := &record.Finding{
		Severity: run.Failure.Severity, Summary: w.summary, Certainty: certainty, Forbids: w.forbids, Where: blamed.places(),
		Node: w.at.Node, At: w.at.At, Seq: w.at.seq, Before: j.describe(w.before), After: j.describe(w.after),
		Notes: slices.Compact(w.notes)[:min(len(slices.Compact(w.notes)), maxNotes)], Story: w.story,
	}
	if len(f.Where) == 0 {
		return FromCheck(run.Failure, "None of the student's lines ran for what failed.")
	}
	if w.guess {
		f.Certainty = record.Guess
	}
	if f.Before == f.After {
		f.Before = ""
	}
	if cause := w.at.cause; cause != nil {
		f.Message, f.ActingOn = cause.ID, cause.String()
	}
	f.Cause = w.rule + " in " + f.Where[0].File + " " + f.Where[0].Function
	return f
}

const maxNotes = 3

// choose takes the first step that broke one of Raft's guarantees, since anything
// can follow from that. Without one, it goes by the kind of failure.
func (j *judge) choose(run Run) (*wrongStep, record.Certainty) {
	failure, severity := run.Failure, run.Failure.Severity
	j.turnTo(failure.Nodes...)
	if failure.Rule == record.TermsNeverFall && len(failure.Nodes) > 0 {
		if w := j.termLost(failure.Nodes[0]); w != nil {
			j.unsafe = append(j.unsafe, w)
		}
	}
	if failure.Rule == record.SnapshotIntegrity {
		for _, p := range j.servers(nil) {
			j.judgeSavedSnapshot(p, "A snapshot that is sent to a follower is read from the disk.")
		}
	}
	group := j.servers(failure.Nodes)
	switch {
	case severity == record.CrashHarm && failure.Rule != record.Deadlock && len(j.unsafe) == 0:
		return j.crashCause(failure)
	case (len(j.unsafe) == 0 || severity == record.BudgetHarm) && explainers[failure.Rule] != nil:
		return cmp.Or(explainers[failure.Rule](j, run), j.lastWork("the service")), record.WrongStep
	case len(group) == 0:
		return j.lastWork("the server"), record.Guess
	case severity == record.BudgetHarm:
		return j.overBudget(failure), record.Guess
	case severity != record.SafetyHarm:
		for _, p := range j.servers(nil) {
			if w := j.heldLock(p, failure.Rule == record.Deadlock); w != nil {
				return w, record.WrongStep
			}
		}
	}
	if len(j.unsafe) > 0 {
		return slices.MinFunc(j.unsafe, func(a, b *wrongStep) int { return a.at.order - b.at.order }), record.WrongStep
	}
	if j.membersChange {
		return j.wrongMembers(failure), record.Guess
	}
	return cmp.Or(j.byRule(run, group), j.lastWork("the server")), record.WrongStep
}

func (j *judge) byRule(run Run, group []*process) *wrongStep {
	switch failure := run.Failure; failure.Rule {
	case record.StableLeader:
		if p := j.leaders[0]; p != nil {
			return j.leadsTermZero(p)
		}
		return &wrongStep{
			rule: "leaders do not last", at: group[0].steps[len(group[0].steps)-1], guess: true, summary: "this code sends heartbeats, or takes them",
			blame: func(s *suspects) {
				heard := j.lateMessages(func(m *message) bool { return m.isAppend() && len(m.steps) > 0 })
				if j.blameHeartbeats(s, heard); len(failure.Nodes) > 0 {
					j.blameLastRoleChange(s, group, 1.2)
				}
			},
		}
	case record.ElectionTimeout:
		return j.timerPutOff(failure)
	case record.Liveness, record.Deadlock:
		if w := j.stall(group); w != nil || !j.hasService {
			return w
		}
	case record.ApplyOrder, record.StateMachineSafety, record.SnapshotIntegrity:
		if !j.hasService {
			return j.wrongApply(failure)
		}
	}
	if j.hasService {
		return j.wrongService(run.Failure, run.Events)
	}
	return nil
}

// crashCause prefers a wrong step just before the crash to the crash's own place.
func (j *judge) crashCause(failure *record.Check) (*wrongStep, record.Certainty) {
	died := j.whereItDied(failure)
	if died != nil && died.at.process.started == nil && j.isMember(died.at.Node) {
		if j.judgeSavedSnapshot(died.at.process.previous, thenRestarted); len(j.unsafe) > 0 {
			return j.unsafe[0], record.WrongStep
		}
	}
	if died != nil && !j.isMember(died.at.Node) && len(j.forgotten) > 0 { // a clerk has met an answer that cannot be
		return j.forgotten[0], record.WrongStep
	}
	if n := len(j.hindering); died != nil && n > 0 && j.end-j.hindering[n-1].at.At < lately/8 {
		switch w := j.hindering[n-1]; {
		case w.at.process == died.at.process:
			return w.also(died.blame), record.WrongStep
		case w.at.sent != nil && w.at.sent.receiver == died.at.process:
			return w.note("Then %s got that answer, and died.", died.at.Node), record.WrongStep
		}
	}
	return died, record.Symptom
}

// servers returns those with these names that are up, or else all that are.
func (j *judge) servers(names []string) (group []*process) {
	for _, member := range j.members {
		if p := j.latest[member]; p != nil && p.crashed == nil && (slices.Contains(names, member) || !slices.ContainsFunc(names, j.isMember)) {
			group = append(group, p)
		}
	}
	return group
}
