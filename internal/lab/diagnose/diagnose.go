package diagnose

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"

	"github.com/raftlab/raftlab/internal/lab/probe"
	"github.com/raftlab/raftlab/lab/record"
)

// Diagnose returns the finding. With states, it also returns the run's events with the servers' inferred states among them.
func Diagnose(run Run, reading *Reading, states bool) (finding *record.Finding, events []record.Event) {
	j := newJudge(run, reading)
	if states {
		shown := newView(j)
		j.run(shown.watch)
		events = shown.mergeInto(run.Events)
	} else {
		j.run(nil)
	}
	finding = FromCheck(run.Failure, "No step that was seen explains it.")
	if w := j.choose(); w != nil {
		finding = j.finding(w)
		finding.Severity = run.Failure.Severity
	}
	if run.Failure.Severity == record.LivenessHarm {
		finding.Notes = append(finding.Notes, j.standings()...)
	}
	return finding, events
}

// States returns the events of any run, with the servers' inferred states among them.
func States(run Run, reading *Reading) []record.Event {
	j := newJudge(run, reading)
	shown := newView(j)
	j.run(shown.watch)
	return shown.mergeInto(run.Events)
}

// WrongSteps returns all that the step rules have against a run, whether it failed or not. Of correct code that is nothing.
func WrongSteps(run Run, reading *Reading) (findings []*record.Finding) {
	j := newJudge(run, reading)
	j.run(nil)
	for _, w := range slices.Concat(j.unsafe, j.hindering, j.secondRuns(), keep(slices.Concat(j.broken, j.relapses()), isSure)) {
		findings = append(findings, j.finding(w))
	}
	return findings
}

// FromCheck gives the finding that a failure allows by itself. The note says why there is no other.
func FromCheck(failure *record.Check, note string) *record.Finding {
	f := &record.Finding{
		Severity: failure.Severity, Certainty: record.Undiagnosed, Cause: failure.Summary(),
		Summary: failure.Summary(), Where: []record.Place{},
	}
	places := slices.Compact(placesOf(failure))
	switch {
	case len(places) > 0 && failure.Since == 0: // a stall has only where goroutines wait
		f.Certainty, f.Summary, f.Where = record.Symptom, failure.Detail, places[:min(len(places), maxPlaces)]
		seen := f.Where
		if sides := placesOf(&record.Check{Where: failure.Where}); sides != nil { // the same race may be reached in several ways
			seen = sides
		}
		if failure.Rule == record.MemoryLimit { // that is only where most goroutines wait
			f.Certainty = record.Guess
		}
		f.Cause = failure.Name + " at " + slices.MinFunc(seen, func(a, b record.Place) int { return cmp.Compare(a.String(), b.String()) }).String()
	case note != "":
		f.Notes = []string{note}
	}
	return f
}

// closure matches what Go adds to the name of a function literal.
var closure = regexp.MustCompile(`(\.(func|gowrap|deferwrap)?\d+|-range\d+)+$`)

// placesOf returns a failure's places, each in a function that is declared.
func placesOf(failure *record.Check) []record.Place {
	places := failure.Places()
	for i := range places {
		places[i].Function = closure.ReplaceAllString(places[i].Function, "")
	}
	return places
}

const maxNotes = 5

func (j *judge) finding(w *wrongStep) *record.Finding {
	j.turnTo(w.at.Node)
	f := &record.Finding{
		Kind: w.name, Summary: w.summary, Certainty: record.WrongStep, Forbids: w.rule, Why: w.why, Lesson: w.lesson, Where: j.places(w.blame()...),
		Node: w.at.Node, At: w.at.At, Seq: w.at.seq, Before: j.describe(w.before), After: j.describe(w.after),
		Notes: w.notes[:min(len(w.notes), maxNotes)], Story: w.story, Cause: w.name,
	}
	if w.at.Kind == probe.Wrote && !w.guess && w.kind != died { // the write itself comes first
		write := j.sites[w.at.Last]
		if i := slices.IndexFunc(f.Where, func(p record.Place) bool { return p.File == write.File && p.Line == write.Line }); i > 0 {
			f.Where = slices.Concat(f.Where[i:i+1], f.Where[:i], f.Where[i+1:])
		}
	}
	switch {
	case len(f.Where) == 0:
		f.Certainty = record.Undiagnosed
	case w.kind == died, w.kind == callWaits:
		f.Certainty = record.Symptom
	case w.guess:
		f.Certainty = record.Guess
	}
	if f.Before == f.After {
		f.Before = ""
	}
	if j.origin == 1 && f.After != "" {
		f.Notes = append(f.Notes, "Your log counts from 0. The indexes here count from 1, as those of Start do.")
	}
	if cause := w.at.cause; cause != nil {
		f.Message, f.ActingOn = cause.ID, cause.String()
	}
	for i, place := range f.Where { // one wrong step may be reached in several ways
		if i == 0 || f.Certainty != record.WrongStep {
			f.Cause += fmt.Sprintf(", %s:%d", place.File, place.Line)
		}
	}
	return f
}

// choose decides the layer first, and then goes by the kind of failure.
func (j *judge) choose() *wrongStep {
	failure := j.failure
	j.turnTo(failure.Nodes...)
	switch {
	case len(j.steps) == 0:
		return nil
	case failure.Severity == record.CrashHarm && failure.Rule != record.Deadlock:
		return j.whereItDied()
	case failure.Severity == record.SafetyHarm:
		return j.unsafeCause()
	}
	if w := j.heldLock(); w != nil {
		return w
	}
	w := j.slowCause()
	// A step that broke a rule may well be behind a stall, but that has not been shown.
	if len(j.unsafe) > 0 && (w == nil || w.guess) && failure.Severity != record.BudgetHarm {
		return j.untied(j.firstUnsafe(func(*wrongStep) bool { return true }))
	}
	return w
}

func (j *judge) unsafeCause() *wrongStep {
	j.judgeInHindsight()
	if w := j.firstUnsafe(j.isTied); w != nil {
		return w
	}
	switch rule := j.failure.Rule; {
	case j.hasService && (len(j.unsafe) == 0 || !slices.Contains(raftsRules, rule)):
		return j.wrongService()
	case len(j.unsafe) > 0:
		return j.untied(j.firstUnsafe(func(*wrongStep) bool { return true }))
	case j.membersChange:
		return j.membersAtFault()
	case rule == record.ApplyOrder, rule == record.StateMachineSafety, rule == record.SnapshotIntegrity:
		return j.wrongApply()
	default:
		return j.miscounted()
	}
}

// raftsRules are broken by Raft, whatever lies above it.
var raftsRules = []record.Rule{
	record.ElectionSafety, record.TermsNeverFall, record.LeaderAppendOnly, record.LogMatching, record.LeaderCompleteness,
	record.StateMachineSafety, record.ApplyOrder, record.SnapshotIntegrity,
}

func (j *judge) slowCause() *wrongStep {
	group := j.servers(j.failure.Nodes...)
	switch rule := j.failure.Rule; {
	case rule == record.MemoryBudget, rule == record.FewestMoves, rule == record.ShardDeletion, j.alone && j.hasService,
		j.hasService && j.failure.Severity == record.LivenessHarm && j.failure.Since == 0:
		return j.wrongService()
	case len(group) == 0:
		return nil
	case rule == record.RPCStorm:
		return j.storm()
	case rule == record.LogCompaction:
		return j.logNotCut(group[0])
	case j.failure.Severity == record.BudgetHarm:
		return j.overBudget()
	case rule == record.StableLeader:
		return j.unstableLeader(j.servers())
	case rule == record.ElectionTimeout:
		return j.neverStands(group[0])
	}
	if len(j.roots) == 0 && leaderOf(group) != nil { // nothing is known of its Raft
		return j.wrongService()
	}
	if j.failure.Rule == record.Deadlock && !j.hasService {
		return j.callStuck(group[0])
	}
	w := j.stall(group)
	switch {
	case j.membersChange && (w == nil || w.guess):
		return j.membersAtFault()
	case w != nil:
		return w
	case j.hasService:
		return j.wrongService()
	default:
		return nil
	}
}

func (j *judge) firstUnsafe(wanted func(*wrongStep) bool) *wrongStep {
	if steps := keep(j.unsafe, wanted); len(steps) > 0 {
		return slices.MinFunc(steps, func(a, b *wrongStep) int { return a.at.order - b.at.order })
	}
	return nil
}

func (j *judge) untied(w *wrongStep) *wrongStep {
	w.guess = true
	return w.note("This step broke a rule, but it was not shown to lead to this failure.")
}

// isTied reports whether a step is about the term or the entry at which the failure showed.
func (j *judge) isTied(w *wrongStep) bool {
	g, failure := j.groupOf(w.at.Node), j.failure
	index := failure.Index
	switch failure.Rule {
	case record.TermsNeverFall:
		return w.index == 0 && slices.ContainsFunc(j.servers(failure.Nodes...), func(p *process) bool {
			return p.name == w.at.Node && w.term > p.saysTerm && w.kind != actsAsLeader
		})
	case record.ElectionSafety, record.MajorityVote:
		return w.index == 0 && slices.ContainsFunc(j.servers(failure.Nodes...), func(p *process) bool { return g == j.raftGroup && p.saysTerm == w.term })
	case record.MajorityCommit:
		index = g.lastCommitted
	default:
		if j.hasService && !slices.Contains(raftsRules, failure.Rule) { // then Raft matters only if its servers came to differ
			index = g.diverged
		}
	}
	if w.index > 0 { // damage to a log reaches all the entries after it
		return w.index <= index
	}
	_, madeThere := g.made[position{index, w.term}]
	return madeThere
}

// miscounted is for a wrong election or commit in code whose state shows too little. It goes by the messages alone.
func (j *judge) miscounted() *wrongStep {
	of, kind := electedByFew, record.VoteReply
	if j.failure.Rule == record.MajorityCommit {
		of, kind = committedByFew, record.Ack
	} else if j.failure.Rule != record.ElectionSafety && j.failure.Rule != record.MajorityVote {
		return nil
	}
	replies := keep(j.messages, func(m *message) bool {
		return m.Kind == kind && len(m.steps) > 0 && slices.Contains(j.failure.Nodes, m.to)
	})
	if len(replies) == 0 {
		return nil
	}
	last := replies[len(replies)-1]
	return guessAt(of, last.steps[0], func() []suspects {
		return []suspects{j.ran(last.steps), j.inRaft(j.consulted(last.steps)), j.ran(last.request.steps)}
	}).say("this code gives the answers that %s counts, and counts them", last.to)
}
