package timeline

import (
	"cmp"
	"regexp"
	"strings"
	"time"

	"github.com/raftlab/raftlab/lab/record"
)

// Message is a request or a reply, from its sending to its fate.
type Message struct {
	Label   string `json:"label"`
	Fields  string `json:"fields"`
	From    int    `json:"from"`
	To      int    `json:"to"`
	Request int    `json:"request"` // the message that it answers
	// Sent and Ended are moments. Ended is None if it was still on its way when the record stopped.
	Sent  int `json:"sent"`
	Ended int `json:"ended"`

	Lost    string `json:"lost,omitempty"` // why
	Late    bool   `json:"late,omitempty"`
	Copy    bool   `json:"copy,omitempty"`
	Routine bool   `json:"routine,omitempty"`
}

const (
	// lateAfter is well above the delays of a network that is merely slow.
	lateAfter = 100 * time.Millisecond
	// dropped is the reason for a loss that is a fault in itself.
	dropped = "dropped"
)

// traffic is what the builder remembers of messages.
type traffic struct {
	messageOf map[int]int       // by record.Message.ID
	lastSaid  map[stream]string // the gist of the latest message
	// campaign is the first method that servers call on each other. Nobody leads yet, so it asks for votes.
	campaign string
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
		m.Late = true
	case record.Lost:
		m.Ended, m.Lost = b.now(), brief(cmp.Or(e.Text, dropped))
	case record.Delivered:
		m.Ended, moment.Lane = b.now(), to
		m.Late = m.Late || e.At-b.Moments[m.Sent].At >= lateAfter
	default:
	}
}

func (b *builder) newMessage(e *record.Event, from, to int) Message {
	m := Message{
		Label: brief(e.Message.Method[strings.LastIndex(e.Message.Method, ".")+1:]), Fields: brief(e.Message.Fields),
		From: from, To: to, Request: None, Sent: b.now(), Ended: None, Copy: e.Message.CopyOf != 0,
	}
	on := stream{from, to, e.Message.Method, e.Message.ReplyTo != 0}
	switch request, known := b.messageOf[e.Message.ReplyTo]; {
	case on.reply && known:
		m.Request, m.Label = request, b.Messages[request].Label+" reply"
		same := !b.isNews(on, numbers.ReplaceAllString(m.Fields, ""))
		m.Routine = b.Messages[request].Routine && same
		b.Messages[request].Routine = m.Routine
	case on.reply:
		m.Label += " reply"
	case b.isServer(from) && b.isServer(to):
		b.recognize(&m, on)
	}
	return m
}

var (
	// cargo matches a list, bytes or a map with something in it, as the lab writes them.
	cargo   = regexp.MustCompile(`\[[^\]]|\([1-9]\d* (bytes|keys)\)`)
	numbers = regexp.MustCompile(`\d+`)
)

// recognize knows a heartbeat by its shape, since names are the student's own:
// a leader sends it, it carries nothing, and it is not what elections are made
// of. A leader's request that only repeats the last is routine as well.
//
// An exchange stops being routine if the answer differs from the last in more
// than its numbers, as when a follower begins to refuse.
func (b *builder) recognize(m *Message, on stream) {
	leads := b.Lanes[m.From].Standing.At(b.now()).Role == Leader
	if b.campaign == "" && !leads {
		b.campaign = on.method
	}
	repeats := !b.isNews(on, m.Fields)
	if leads && on.method != b.campaign {
		empty := !cargo.MatchString(m.Fields)
		if m.Routine = empty || repeats; empty {
			m.Label = "heartbeat"
		}
	}
}

// isNews reports whether gist differs from the last on its stream.
func (b *builder) isNews(on stream, gist string) bool {
	last, spoken := b.lastSaid[on]
	b.lastSaid[on] = gist
	return !spoken || last != gist
}

func (b *builder) levelOf(m *Message) Level {
	// In a script nothing goes astray by chance, so whatever does is the point.
	staged := b.Scripted() && (m.Late || m.Copy || m.Lost == dropped)
	switch {
	case staged || !b.isServer(m.From) || !b.isServer(m.To):
		return Outline
	case m.Routine:
		return Routine
	default:
		return Detail
	}
}
