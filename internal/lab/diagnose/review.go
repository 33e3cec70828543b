package diagnose

import (
	"slices"

	"github.com/raftlab/raftlab/lab/record"
)

// Review is what can be learned from a run that need not have failed.
type Review struct {
	// Marks has one step of each kind of mistake.
	Marks []Mark
	// Arose has the situations that the run came to.
	Arose []*Situation
	// Unread has those that could not have been seen, because some state could not be read.
	Unread []*Situation
}

// Mark is a step that breaks figure 2, whether or not any harm came of it.
type Mark struct {
	*record.Finding
	// Deed is what the step looks like from outside, in the words of a search's ambush.
	Deed string
	// Line is the line of the script that was being played.
	Line int
	// IsSure is false if correct code may look the same. Such a mark is worth a search, but no warning.
	IsSure bool
	// NeedsDisk says that the step is wrong only if servers must survive a restart.
	NeedsDisk bool
}

// Warning tells the student of the step.
func (m Mark) Warning() *record.Check {
	warning := record.WrongStepSeen(m.Kind).Warning("%s. The rule: %s. %s No test has failed because of this step", m.Summary, m.Forbids, m.Why)
	for _, place := range m.Where[:min(len(m.Where), 1)] {
		warning.Where = append(warning.Where, record.Remark{At: place})
	}
	return warning
}

// ReviewOf applies the step rules to a run.
func ReviewOf(run Run, reading *Reading) Review {
	j := newJudge(run, reading)
	j.run(nil)
	review := j.situations()
	for _, w := range j.marked() {
		if !slices.ContainsFunc(review.Marks, func(m Mark) bool { return m.Kind == w.name }) {
			review.Marks = append(review.Marks, Mark{j.finding(w), deedOf(w.at), lineAt(run.Events[:w.at.Events]), !w.guess, w.isAboutTheDisk()})
		}
	}
	return review
}

// marked returns the steps that are sure to be wrong, and then those that may be.
func (j *judge) marked() []*wrongStep {
	steps := slices.Concat(j.broken, j.relapses(), j.unsafe)
	return append(keep(steps, isSure), keep(steps, func(w *wrongStep) bool { return w.guess })...)
}

func isSure(w *wrongStep) bool { return !w.guess }

func deedOf(s *step) string {
	t := latest(s.process.transitions, func(t *transition) bool { return slices.Contains(t.writes, s) })
	switch {
	case s.cause != nil && s.cause.request == nil, s == s.process.started: // a restart can lose only what an answer has promised
		return "answer"
	case t != nil && (t.before.term != t.after.term || t.before.role != t.after.role):
		return "role"
	case t != nil && t.before.log.first != t.after.log.first:
		return "snapshot"
	case t != nil && t.before.commit != t.after.commit:
		return "apply"
	default:
		return "call"
	}
}

func lineAt(before []record.Event) int {
	for _, e := range slices.Backward(before) {
		if e.Kind == record.Step && e.Line > 0 {
			return e.Line
		}
	}
	return 0
}
