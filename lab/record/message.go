package record

import (
	"strings"

	"github.com/raftlab/raftlab/internal/lab/message"
)

// Message is one request or reply on its way.
type Message struct {
	ID      int    `json:"id"` // from 1
	Method  string `json:"method"`
	ReplyTo int    `json:"reply_to,omitempty"` // the request's ID, if this is a reply
	CopyOf  int    `json:"copy_of,omitempty"`  // the original's ID, if this is a duplicate

	// Body is the content, and Fields the same as text: "Term:2 Entries:[] …".
	// Only the event that sends or duplicates the message has them.
	Body   *Value `json:"body,omitempty"`
	Fields string `json:"fields,omitempty"`

	Kind MessageKind `json:"kind,omitempty"`
	// Late marks the arrival of a message that was held, or took long.
	Late bool `json:"late,omitempty"`
}

// Value is a copy of a Go value, shortened where that is long. In JSON it looks
// like what it copies.
type Value = message.Value

// MessageKind is what a message is for, in the words of the script language.
type MessageKind = message.Kind

// The kinds of message.
const (
	Request         = message.Request
	Reply           = message.Reply
	VoteRequest     = message.VoteRequest
	VoteReply       = message.VoteReply
	Entries         = message.Entries
	Heartbeat       = message.Heartbeat
	InstallSnapshot = message.Snapshot
	TimeoutNow      = message.TimeoutNow
	Ack             = message.Ack
)

// EntriesCarried counts the log entries in the message's Body.
func (m Message) EntriesCarried() int {
	if m.Kind != Entries || m.Body == nil {
		return 0
	}
	return message.EntriesIn(*m.Body)
}

// Label names the message in a word or two: "heartbeat", "RequestVote reply".
func (m Message) Label() string {
	name := m.Method[strings.LastIndex(m.Method, ".")+1:]
	switch {
	case m.Kind == Heartbeat, name == "Submit" && m.Kind != "": // the one name of all of a service's requests tells nothing
		return string(m.Kind)
	case m.ReplyTo != 0:
		return name + " reply"
	default:
		return name
	}
}

// stored leaves out the text where the value gives it.
func (m Message) stored() Message {
	if m.Body != nil && m.Body.String() == m.Fields {
		m.Fields = ""
	}
	return m
}

// The Text of a Lost or a Held event gives the reason. Views tell these two from the rest.
const (
	// Dropped is a loss by chance or by a move, and not for a cut link or a crash.
	Dropped = "dropped"
	// Steered is done by no line of a script, but to bring a step about on code that has no hooks.
	Steered = "to steer the run"
)
