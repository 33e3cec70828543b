package timeline

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/raftlab/raftlab/internal/fileio"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/linearizability"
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

// describe puts an event into words. Messages wait for [builder.describePackets],
// since what to call one depends on what became of it.
func (b *builder) describe(m *Moment, e *record.Event) {
	say := func(mark Mark, format string, args ...any) {
		m.Mark, m.Tag = mark, brief(fmt.Sprintf(format, args...))
		m.Text = strings.TrimSpace(brief(e.Node) + " " + m.Tag)
	}
	switch e.Kind {
	case record.Step:
		say("", "> %s", cmp.Or(e.Text, "(the end)"))
	case record.Note:
		say("", "%s", e.Text)
	case record.Log:
		say("", "prints: %s", e.Text)
		m.Level = Detail
	case record.Boot:
		say("", "boots")
	case record.Crash:
		say(Fault, "crashes")
	case record.Restart:
		say(Fault, "restarts")
	case record.Freeze:
		say(Fault, "freezes")
	case record.Resume:
		say(Fault, "resumes")
	case record.Partition:
		say(Fault, "%s", e.Text)
	case record.Role:
		if e.Leader {
			say(Election, "leads term %d", e.Term)
		} else {
			say("", "is in term %d", e.Term)
		}
	case record.Start:
		say("", "starts %s at %d@%d", e.Text, e.Index, e.Term)
	case record.Apply:
		say(Apply, "applies %d: %s", e.Index, cmp.Or(e.Text, "no-op"))
	case record.Snapshot:
		say("", "takes a snapshot at %d", e.Index)
	case record.Installed:
		say(Apply, "loads a snapshot at %d", e.Index)
	case record.Call:
		b.calls[e.Op] = *e.Input
		say("", "calls %v", e.Input)
	case record.Return:
		if done := (linearizability.Operation{Input: b.calls[e.Op], Output: *e.Output}); e.Text == "" {
			say("", "sees %v", done)
		} else {
			say("", "sees %v (%s)", done, e.Text)
		}
	case record.Checked:
		say("", "%s %s", verdict(e.Check), e.Check.Summary())
		if e.Check.Status == record.Fail {
			m.Mark = Violation
		}
	case record.End:
		say("", "the run ends")
	default:
	}
}

func verdict(check *record.Check) string {
	if check.Expected {
		return "FAILS AS EXPECTED"
	}
	return strings.ToUpper(brief(string(check.Status)))
}

// describePackets words each message's moments, and gives them their level.
func (b *builder) describePackets() {
	for i := range b.Moments {
		m := &b.Moments[i]
		if m.Message == None {
			continue
		}
		message := &b.Messages[m.Message]
		switch m.Kind {
		case record.Sent:
			m.Text = b.Route(message) + " is sent"
		case record.Duplicated:
			m.Text, m.Mark = b.Route(message)+" is duplicated", Fault
		case record.Held:
			m.Text, m.Mark = b.Route(message)+" is held up", Fault
		case record.Lost:
			m.Text = fmt.Sprintf("%s is lost (%s)", b.Route(message), message.Lost)
			if message.Lost == dropped { // any other loss follows from a fault already marked
				m.Mark = Fault
			}
		default:
			m.Text = b.Route(message) + " arrives"
			if message.Late {
				m.Text += " late"
			}
		}
		m.Level = b.levelOf(message)
	}
}

// Route names a message and its ends: "RequestVote n1→n2".
func (t *Timeline) Route(m *Message) string {
	return fmt.Sprintf("%s %s→%s", m.Label, t.Lanes[m.From].Name, t.Lanes[m.To].Name)
}
