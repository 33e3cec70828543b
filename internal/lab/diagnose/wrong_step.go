package diagnose

import (
	"fmt"
	"slices"

	"github.com/raftlab/raftlab/internal/lab/probe"
	"github.com/raftlab/raftlab/lab/record"
)

// wrongStep is something that a server did, or failed to do, against a rule.
type wrongStep struct {
	*kind
	summary string
	at      *step
	// term and index are what it is about, where they are not 0. They tie it to a failure.
	term, index int
	// before and after are the server's state, where that shows the mistake.
	before, after *state
	notes         []string
	story         []record.Clue
	// blame gives lists of suspects, the likeliest list first. It is called only for the step that is chosen.
	blame func() []suspects
	// guess says that the step only had a part in the failure.
	guess bool
}

// wrongWrite describes a transition. The write to the first part is to blame, with what decided it.
func (j *judge) wrongWrite(of *kind, t *transition, parts ...part) *wrongStep {
	write := j.writeTo(t, unknown, parts...)
	return &wrongStep{kind: of, at: write, before: t.before, after: t.after, blame: func() []suspects {
		about := j.names(parts...)
		for m := t.cause(); m != nil; m = m.request {
			about = append(about, j.fieldNames(m)...)
		}
		return []suspects{j.deciding(write), j.inRaft(j.guards(write)), j.inRaft(j.rank(t.last().leadingTo(), about...))}
	}}
}

// wrongReply describes how a request was handled.
func (j *judge) wrongReply(of *kind, reply *message) *wrongStep {
	states := reply.request.whileHandling()
	return &wrongStep{kind: of, at: reply.sender, before: states[0], after: states[len(states)-1], blame: func() []suspects {
		return j.split(j.inRaft(j.rank(reply.request.steps, j.fieldNames(reply.request)...)), reply.request.steps)
	}}
}

// guessAt describes where some work stops, or goes wrong.
func guessAt(of *kind, at *step, blame func() []suspects) *wrongStep {
	return &wrongStep{kind: of, at: at, guess: true, blame: blame}
}

// factsAt describes a kind of failure for which no way of choosing lines is right half of the time.
func factsAt(of *kind, at *step) *wrongStep { return guessAt(of, at, nobody) }

func nobody() []suspects { return nil }

func (w *wrongStep) say(format string, args ...any) *wrongStep {
	w.summary = fmt.Sprintf(format, args...)
	return w
}

func (w *wrongStep) note(format string, args ...any) *wrongStep {
	if note := fmt.Sprintf(format, args...); !slices.Contains(w.notes, note) {
		w.notes = append(w.notes, note)
	}
	return w
}

func (w *wrongStep) about(term, index int) *wrongStep {
	w.term, w.index = term, index
	return w
}

// also adds a list of suspects after the others, and first adds one before them.
func (w *wrongStep) also(list func() suspects) *wrongStep {
	blame := w.blame
	w.blame = func() []suspects { return append(blame(), list()) }
	return w
}

func (w *wrongStep) first(list func() suspects) *wrongStep {
	blame := w.blame
	w.blame = func() []suspects { return slices.Insert(blame(), 0, list()) }
	return w
}

// writeTo returns the last write of t to the first of the parts that it changed, or else its last of all.
func (j *judge) writeTo(t *transition, peer int, parts ...part) *step {
	for _, p := range parts {
		if write := latest(t.writes, func(s *step) bool {
			return slices.ContainsFunc(s.Changes, func(c probe.Change) bool { return j.changes(c, p, peer) })
		}); write != nil {
			return write
		}
	}
	return t.last()
}
