package timeline

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/raftlab/raftlab/internal/fileio"
	"github.com/raftlab/raftlab/lab/record"
)

// maxRunes bounds one piece of text, and so the size of a page.
const maxRunes = 400

// brief makes text fit to show on one line.
func brief(text string) string {
	if len(text) > maxRunes {
		if short := fmt.Sprintf("%.*s", maxRunes, text); len(short) < len(text) {
			text = short + "…"
		}
	}
	if !strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' }) {
		return text // as nearly all of a long run's is
	}
	return fileio.PrintableLine(text)
}

// describe puts an event into words, and says how much it matters.
func (b *builder) describe(m *Moment, e *record.Event) {
	words := e.Sentence()
	m.Text, m.Mark = brief(words.String()), markOf(e)
	switch e.Kind {
	case record.Sent, record.Duplicated, record.Held, record.Delivered, record.Lost:
		return // the arrow is its tag
	case record.Log:
		m.Level, words.Verb = Detail, ""
	case record.Assigned:
		words.Rest = fmt.Sprint("config ", e.Assignment.Config)
	case record.Save:
		if m.Level = Detail; b.Scripted() {
			m.Level = Routine
		}
	case record.Move: // a script's own lines say as much, and after a failure moves only tidy up
		if m.Level = Detail; b.Scripted() || b.cause != nil {
			m.Level = Routine
		}
	case record.Checked: // a step shows its own expectations
		if e.Check.Rule == record.Expectation && e.Check.Status == record.Pass {
			m.Level = Routine
		}
	case record.Group, record.InferredState:
		m.Level = Routine
	default:
	}
	m.Tag = brief(words.Of().String())
}

func markOf(e *record.Event) Mark {
	switch kind := e.Kind; {
	case slices.Contains([]record.Kind{record.Crash, record.Restart, record.Freeze, record.Resume, record.Partition, record.Duplicated, record.Held}, kind),
		kind == record.Lost && cmp.Or(e.Text, record.Dropped) == record.Dropped: // any other loss follows from a fault already marked
		return Fault
	case kind == record.Role && e.Leader:
		return Election
	case kind == record.Apply, kind == record.Installed:
		return Apply
	case kind == record.Checked && e.Check.Status == record.Fail && e.Check.Rule != record.Goal:
		return Violation
	default:
		return ""
	}
}

// Route names a message and its ends: "RequestVote n1→n2".
func (t *Timeline) Route(m *Message) string {
	return fmt.Sprintf("%s %s→%s", m.Label, t.Lanes[m.From].Name, t.Lanes[m.To].Name)
}
