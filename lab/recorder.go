package lab

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"hash"

	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/labrpc"
)

// recorder numbers events, hashes them, and passes them on.
type recorder struct {
	sink    func(record.Event)
	seq     int
	hash    hash.Hash
	pending []byte // not yet hashed
}

// Recording reports whether anyone reads the events, so that a script can
// spare itself the making of those that stay out of the digest.
func (c *Cluster) Recording() bool { return c.recorder.sink != nil }

// Emit stamps an event, adds it to the record, and returns a clue that points at it.
//
// Log lines, and the state that a node chooses to show, stay out of the
// digest. So does the content of messages. None of them is even gathered
// unless the run is recorded, and recording must not change the digest.
func (c *Cluster) Emit(e record.Event) record.Clue {
	r := &c.recorder
	e.At = c.Now()
	switch e.Kind {
	case record.Log, record.RaftState, record.ServiceState, record.End:
	default:
		r.seq++
		e.Seq = r.seq
		r.absorb(&e)
	}
	if r.sink != nil {
		r.sink(e)
	}
	return record.Clue{Seq: e.Seq, At: e.At}
}

// mark is Emit for an event that a failure may quote as text.
func (c *Cluster) mark(e record.Event, text string) record.Clue {
	clue := c.Emit(e)
	clue.Text = text
	c.landmarks = append(c.landmarks, landmark{clue, e.Node})
	return clue
}

func (r *recorder) absorb(e *record.Event) {
	r.absorbNumbers(int64(e.At), int64(e.Term), int64(e.Index), int64(e.Message.ID), int64(e.Message.ReplyTo), int64(e.Op))
	r.absorbTexts(string(e.Kind), e.Node, e.Peer, e.Text, e.Message.Method)
	if e.Leader {
		r.absorbTexts("leader")
	}
	if in := e.Input; in != nil {
		r.absorbTexts(string(in.Kind), in.Key, in.Value)
		r.absorbNumbers(in.Amount, int64(in.Version))
	}
	if out := e.Output; out != nil {
		r.absorbTexts(string(out.Outcome), out.Value, string(out.Refusal))
		r.absorbNumbers(int64(out.Version))
	}
	if e.Check != nil {
		// Not the detail: it may quote line numbers, which a print would move.
		r.absorbTexts(string(e.Check.Status), e.Check.Rule)
	}
	if len(r.pending) > 4096 {
		r.flush()
	}
}

func (r *recorder) absorbNumbers(numbers ...int64) {
	for _, number := range numbers {
		r.pending = binary.AppendVarint(r.pending, number)
	}
}

func (r *recorder) absorbTexts(texts ...string) {
	for _, text := range texts {
		r.pending = append(binary.AppendUvarint(r.pending, uint64(len(text))), text...)
	}
}

func (r *recorder) flush() {
	if r.hash == nil {
		r.hash = sha256.New()
	}
	r.hash.Write(r.pending)
	r.pending = r.pending[:0]
}

func (r *recorder) digest() string {
	r.flush()
	return hex.EncodeToString(r.hash.Sum(nil)[:8])
}

var packetKinds = [...]record.Kind{
	labrpc.Sent: record.Sent, labrpc.Duplicated: record.Duplicated, labrpc.Held: record.Held,
	labrpc.Delivered: record.Delivered, labrpc.Lost: record.Lost,
}

// observePacket records what the network did with a packet.
func (c *Cluster) observePacket(e labrpc.Event) {
	p := e.Packet
	message := record.Message{ID: p.ID, Method: p.Method, ReplyTo: p.ReplyTo, CopyOf: p.CopyOf}
	if c.Recording() && (e.Kind == labrpc.Sent || e.Kind == labrpc.Duplicated) {
		message.Fields = describeFields(p.Body())
	}
	clue := c.Emit(record.Event{Kind: packetKinds[e.Kind], Node: p.From, Peer: p.To, Text: e.Why, Message: message})

	switch e.Kind {
	case labrpc.Sent:
		c.packetSent(p, clue)
	case labrpc.Delivered:
		c.packetDelivered(p)
	case labrpc.Lost:
		c.faults.Lost++
		delete(c.answersSent, p.ID)
	case labrpc.Duplicated:
		c.faults.Duplicated++
	case labrpc.Held:
		c.faults.Held++
	}
}
