package record

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/raftlab/raftlab/internal/lab/message"
	"github.com/raftlab/raftlab/linearizability"
)

// Sentence tells an event: "n1" "applies" "3: put x 1". Narration, the stepper,
// the pages and a failure's evidence all use these words.
type Sentence struct{ Subject, Verb, Rest string }

// String joins the parts.
func (s Sentence) String() string {
	return strings.Join(slices.DeleteFunc([]string{s.Subject, s.Verb, s.Rest}, func(part string) bool { return part == "" }), " ")
}

// Of returns the sentence as said of these subjects together.
func (s Sentence) Of(subjects ...string) Sentence {
	if s.Subject = strings.Join(subjects, " "); len(subjects) > 1 {
		s.Verb = cmp.Or(irregularPlurals[s.Verb], strings.TrimSuffix(s.Verb, "s"))
	}
	return s
}

var irregularPlurals = map[string]string{"is": "are", "applies": "apply", "crashes": "crash"}

// Clue points at the event, and tells it.
func (e *Event) Clue() Clue { return Clue{Seq: e.Seq, At: e.At, Text: e.Sentence().String()} }

// Sentence puts the event into words.
func (e *Event) Sentence() Sentence {
	say := func(verb, format string, args ...any) Sentence {
		return Sentence{e.Node, verb, fmt.Sprintf(format, args...)}
	}
	switch e.Kind {
	case Step:
		return say("", "> %s", cmp.Or(e.Text, "(the end)"))
	case Move:
		return say("", "move: %s", e.Text)
	case Group:
		return say("", "a group of %d: %s", len(e.Members), strings.Join(e.Members, " "))
	case Boot:
		return say("boots", "")
	case Crash:
		return say("crashes", "%s", e.Text)
	case Restart:
		return say("restarts", "")
	case Freeze:
		return say("freezes", "%s", e.Text)
	case Resume:
		return say("resumes", "")
	case Role:
		if e.Leader {
			return say("leads", "term %d", e.Term)
		}
		return say("is", "in term %d", e.Term)
	case RaftState:
		return say("is", "a %s in term %d", e.Raft.Role, e.Raft.Term)
	case ServiceState:
		return say("is", "at index %d", e.Service.Applied)
	case InferredState:
		return say("changes", "its state")
	case Start:
		return say("takes", "%s at index %d in term %d", e.Text, e.Index, e.Term)
	case Apply:
		return say("applies", "%d: %s", e.Index, cmp.Or(e.Text, "no-op"))
	case Save:
		return say("saves", "%s", e.Disk.sizes())
	case Snapshot:
		return say("takes", "a snapshot at %d", e.Index)
	case Installed:
		return say("loads", "a snapshot at %d", e.Index)
	case Assigned:
		return say("", "%v", e.Assignment)
	case Call:
		return say("calls", "%v", e.Input)
	case Return:
		return say("sees", "%s", e.result())
	case Sent, Duplicated, Held, Delivered, Lost:
		return e.messageSentence()
	case Log:
		return say("prints:", "%s", e.Text)
	case Checked:
		return say("", "%s %s", e.Check.Verdict(), e.Check.Summary())
	case Diagnosed:
		return say("", "%s", e.Finding.Headline())
	case End:
		return say("", "the run ends")
	default:
		if e.Place != nil {
			return say("", "%s at %v", e.Text, e.Place)
		}
		return say("", "%s", e.Text)
	}
}

func (d *Disk) sizes() string {
	if d.SnapshotBytes == 0 {
		return fmt.Sprintf("%d bytes", d.StateBytes)
	}
	return fmt.Sprintf("%d bytes, and a snapshot of %d", d.StateBytes, d.SnapshotBytes)
}

func (e *Event) result() string {
	text := e.Output.String()
	if e.Input != nil {
		text = linearizability.Operation{Input: *e.Input, Output: *e.Output}.String()
	}
	if e.Text != "" {
		text += " (" + e.Text + ")"
	}
	return text
}

func (e *Event) messageSentence() Sentence {
	what := fmt.Sprintf("%s from %s to %s", e.Message.Label(), e.Node, e.Peer)
	switch {
	case e.Kind == Duplicated:
		return Sentence{Rest: "copied: " + what}
	case e.Kind == Held:
		return Sentence{Rest: "held: " + what}
	case e.Kind == Lost:
		return Sentence{Rest: fmt.Sprintf("lost (%s): %s", cmp.Or(e.Text, Dropped), what)}
	case e.Kind == Delivered && e.Message.Late:
		return Sentence{Rest: "arrives late: " + what}
	case e.Kind == Delivered:
		return Sentence{Rest: "arrives: " + what}
	case e.Message.ReplyTo == 0:
		return Sentence{e.Node, "sends", fmt.Sprintf("%s to %s", e.Message.Label(), e.Peer)}
	default:
		return e.replySentence()
	}
}

func (e *Event) replySentence() Sentence {
	m := e.Message
	method := m.Method[strings.LastIndex(m.Method, ".")+1:]
	ballot := "a vote"
	if strings.Contains(strings.ToLower(method), "prevote") {
		ballot = "a pre-vote"
	}
	switch {
	case m.Kind == VoteReply && m.Consents():
		return Sentence{e.Node, "grants", e.Peer + " " + ballot}
	case m.Kind == VoteReply && m.Refuses():
		return Sentence{e.Node, "refuses", e.Peer + " " + ballot}
	case m.Kind == Ack && m.Refuses():
		return Sentence{e.Node, "refuses", fmt.Sprintf("%s from %s (%s)", method, e.Peer, m.reasons())}
	default:
		return Sentence{e.Node, "answers", fmt.Sprintf("%s from %s", method, e.Peer)}
	}
}

// Consents reports whether a reply is known to say yes to a peer.
func (m Message) Consents() bool { return m.consent().Text == "true" || m.consent().Text == "1" }

// Refuses reports whether a reply is known to say no to a peer.
func (m Message) Refuses() bool { return m.consent().Text == "false" || m.consent().Text == "0" }

func (m Message) consent() (field Value) {
	if m.Body != nil && (m.Kind == VoteReply || m.Kind == Ack) {
		field, _ = message.Consent(*m.Body)
	}
	return field
}

// reasons is what a refusal holds beside the no, without its zeros.
func (m Message) reasons() string {
	rest, no := *m.Body, m.consent().Name
	rest.Items = slices.DeleteFunc(slices.Clone(rest.Items), func(v Value) bool { return v.Name == no || v.Text == "0" })
	return rest.String()
}
