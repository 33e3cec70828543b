package timeline

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/raftlab/raftlab/lab/record"
)

// Message is a request or a reply, from its sending to its fate.
type Message struct {
	ID    int    `json:"id"` // by which a script names it
	Label string `json:"label"`
	// Gist is a word for a script's message to carry in a picture: "vote?", "yes".
	Gist    string `json:"gist,omitempty"`
	Fields  string `json:"fields"`
	From    int    `json:"from"`
	To      int    `json:"to"`
	Request int    `json:"request"` // the message that it answers
	// Sent and Ended are moments. Ended is None if it was still on its way when the record stopped.
	Sent  int `json:"sent"`
	Ended int `json:"ended"`
	// Held is the moment from which it waited in the network, or 0.
	Held int `json:"held,omitempty"`

	Lost    string `json:"lost,omitempty"` // why
	Late    bool   `json:"late,omitempty"`
	Copy    bool   `json:"copy,omitempty"`
	Routine bool   `json:"routine,omitempty"`
}

// traffic is what the builder remembers of messages.
type traffic struct {
	messageOf map[int]int       // by record.Message.ID
	lastSaid  map[stream]string // the gist of the latest message
}

// stream is the requests, or the replies, of one method on one link.
type stream struct {
	from, to int
	method   string
	reply    bool
}

func newTraffic() traffic {
	return traffic{messageOf: map[int]int{}, lastSaid: map[stream]string{}}
}

func (b *builder) addPacket(e *record.Event) {
	from, to := b.lane(e.Node), b.lane(e.Peer)
	moment := &b.Moments[b.now()]
	if from == None || to == None {
		moment.Kind, moment.Text = record.Note, "a message lacks its sender or its receiver"
		return
	}
	index, known := b.messageOf[e.Message.ID]
	if !known {
		index, b.messageOf[e.Message.ID] = len(b.Messages), len(b.Messages)
		b.Messages = append(b.Messages, b.newMessage(e, from, to))
	}
	moment.Message = index

	switch m := &b.Messages[index]; e.Kind {
	case record.Held:
		m.Late, m.Held = true, cmp.Or(m.Held, b.now())
	case record.Lost:
		m.Ended, m.Lost = b.now(), brief(cmp.Or(e.Text, record.Dropped))
	case record.Delivered:
		m.Ended, moment.Lane = b.now(), to
		m.Late = m.Late || e.Message.Late
		m.Routine = m.Routine && (!m.Late || e.Message.Kind == record.Heartbeat || e.Message.Kind == record.Ack)
	default:
	}
}

// newMessage folds heartbeats away as routine, and a leader's request that only
// repeats its last. An exchange stops being routine if the answer differs from
// the last in more than its numbers, as when a follower begins to refuse.
func (b *builder) newMessage(e *record.Event, from, to int) Message {
	m := Message{
		ID: e.Message.ID, Label: brief(e.Message.Label()), Fields: brief(e.Message.Fields),
		From: from, To: to, Request: None, Sent: b.now(), Ended: None, Copy: e.Message.CopyOf != 0,
	}
	if b.Scripted() {
		m.Gist = gistOf(e.Message)
	}
	on := stream{from, to, e.Message.Method, e.Message.ReplyTo != 0}
	switch request, known := b.messageOf[e.Message.ReplyTo]; {
	case on.reply && known:
		same := !b.isNews(on, shapeOf(e.Message.Body))
		m.Request, m.Routine = request, b.Messages[request].Routine && same
		b.Messages[request].Routine = m.Routine
	case !on.reply:
		repeats := !b.isNews(on, m.Fields) && !m.Copy
		m.Routine = e.Message.Kind == record.Heartbeat || repeats && (e.Message.Kind == record.Entries || e.Message.Kind == record.InstallSnapshot)
	}
	return m
}

func gistOf(m record.Message) string {
	switch {
	case m.Refuses():
		return "no"
	case m.Kind == record.VoteReply:
		return "yes"
	case m.Kind == record.Ack:
		return "ok"
	case m.Kind == record.VoteRequest && strings.Contains(m.Method, "PreVote"):
		return "pre-vote?"
	case m.Kind == record.VoteRequest:
		return "vote?"
	case m.Kind == record.Entries && m.EntriesCarried() == 1:
		return "1 entry"
	case m.Kind == record.Entries && m.EntriesCarried() > 1:
		return fmt.Sprint(m.EntriesCarried(), " entries")
	default:
		return brief(string(m.Kind))
	}
}

// shapeOf is what a reply says, apart from its numbers.
func shapeOf(body *record.Value) string {
	var shape []string
	if body != nil {
		for _, field := range body.Items {
			shape = append(shape, strings.Trim(field.Text, "-0123456789"))
		}
	}
	return strings.Join(shape, " ")
}

// isNews reports whether gist differs from the last on its stream.
func (b *builder) isNews(on stream, gist string) bool {
	last, spoken := b.lastSaid[on]
	b.lastSaid[on] = gist
	return !spoken || last != gist
}

// levelPackets comes last, since how much a message matters depends on what became of it.
func (b *builder) levelPackets() {
	for i := range b.Moments {
		if m := &b.Moments[i]; m.Message != None {
			m.Level = b.levelOf(&b.Messages[m.Message])
		}
	}
}

func (b *builder) levelOf(m *Message) Level {
	// In a script nothing goes astray by chance, so whatever does is the point.
	staged := b.Scripted() && (m.Late || m.Copy || m.Lost == record.Dropped)
	switch {
	case staged || !b.isServer(m.From) || !b.isServer(m.To):
		return Outline
	case m.Routine:
		return Routine
	default:
		return Detail
	}
}
