package lab

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"hash"

	"github.com/raftlab/raftlab/lab/record"
)

// inDigest is false of log lines, saves, and the state that a node chooses to
// show. Most of those are not even gathered unless the run is recorded, and
// recording must not change the digest. Nor does a message's content enter it.
func inDigest(kind record.Kind) bool {
	return kind != record.Log && kind != record.Save && kind != record.RaftState && kind != record.ServiceState &&
		kind != record.OutlookState && kind != record.End
}

// digest is a running hash of events.
type digest struct {
	hash    hash.Hash
	pending []byte // not yet hashed
}

func (d *digest) absorb(e *record.Event) {
	d.absorbNumbers(int64(e.At), int64(e.Term), int64(e.Index), int64(e.Message.ID), int64(e.Message.ReplyTo), int64(e.Op))
	d.absorbTexts(string(e.Kind), e.Node, e.Peer, e.Text, e.Message.Method)
	if e.Leader {
		d.absorbTexts("leader")
	}
	if in := e.Input; in != nil {
		d.absorbTexts(string(in.Kind), in.Key, in.Value)
		d.absorbNumbers(in.Amount, int64(in.Version))
	}
	if out := e.Output; out != nil {
		d.absorbTexts(string(out.Outcome), out.Value, string(out.Refusal))
		d.absorbNumbers(int64(out.Version))
	}
	if e.Check != nil {
		// Not the detail: it may quote line numbers, which a print would move.
		d.absorbTexts(string(e.Check.Status), e.Check.Name)
	}
	if len(d.pending) > 4096 {
		d.flush()
	}
}

func (d *digest) absorbNumbers(numbers ...int64) {
	for _, number := range numbers {
		d.pending = binary.AppendVarint(d.pending, number)
	}
}

func (d *digest) absorbTexts(texts ...string) {
	for _, text := range texts {
		d.pending = append(binary.AppendUvarint(d.pending, uint64(len(text))), text...)
	}
}

func (d *digest) flush() {
	if d.hash == nil {
		d.hash = sha256.New()
	}
	d.hash.Write(d.pending)
	d.pending = d.pending[:0]
}

func (d *digest) String() string {
	d.flush()
	return hex.EncodeToString(d.hash.Sum(nil)[:8])
}
