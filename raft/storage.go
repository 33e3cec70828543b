package raft

import (
	"bytes"
	"encoding/binary"
	"encoding/gob"
	"errors"
	"fmt"
	"hash/crc32"

	"github.com/raftlab/raftlab/raft/internal/core"
	"github.com/raftlab/raftlab/raft/raftapi"
)

// Stable is what a server must not forget: its Term, whom it VotedFor in that
// term, its Snapshot (Index, Term, Data and Members) and the Entries that
// follow the snapshot.
type Stable = core.Stable

type (
	// Entry is one slot of the log: a Term and a Command.
	Entry = core.Entry
	// EntryID is the Index and Term of an entry.
	EntryID = core.EntryID
	// Term is Raft's logical clock.
	Term = core.Term
)

// ErrDamaged is wrapped by the error for stored state that is cut short or fails
// its checksum. That server must stay down, and be replaced by a new member.
var ErrDamaged = errors.New("damaged")

// Nobody is the VotedFor of a server that has not voted in its term.
const Nobody = core.Nobody

// Storage keeps a server's [Stable] state. It is used by one goroutine at a time.
type Storage interface {
	// Load returns the state last saved, or term 0 and a vote for [Nobody].
	Load() (Stable, error)
	// Save replaces the state, atomically and durably. Its first kept entries
	// are those of the previous Save. It must not retain state.Entries.
	Save(state Stable, kept int) error
	// Size returns the bytes that the state takes, without the snapshot's data.
	Size() int
}

// NewStorage returns the storage that [Make] uses: a versioned and checksummed
// encoding on persister.
func NewStorage(persister *raftapi.Persister) Storage { return &disk{persister: persister} }

// The stored state is
//
//	"raft", version | entries, as one gob stream | trailer | CRC-32 of all that
//
// From version 2 on, the stream begins with an extra entry, which holds the
// snapshot's configuration if it has one.
//
// What changes in place comes last, so a save encodes only the new entries.
const (
	diskMagic   = "raft"
	diskVersion = 2
)

type trailer struct {
	Term, VotedFor              int64
	SnapshotIndex, SnapshotTerm int64
	SnapshotSum                 uint32 // ties the state to the snapshot saved with it
}

type disk struct {
	persister *raftapi.Persister

	// The encoded form up to the trailer, and what it holds.
	body        bytes.Buffer
	bodySum     uint32
	encoder     *gob.Encoder
	encoded     int
	snapshotSum uint32
}

func (d *disk) Size() int { return d.persister.RaftStateSize() }

func (d *disk) Save(state Stable, kept int) error {
	if kept == 0 || kept != d.encoded {
		if err := d.startOver(state); err != nil {
			return err
		}
	}
	known := d.body.Len()
	for ; d.encoded < len(state.Entries); d.encoded++ {
		if err := d.encoder.Encode(&state.Entries[d.encoded]); err != nil {
			return fmt.Errorf("entry %d: %w", int(state.Snapshot.Index)+d.encoded+1, err)
		}
	}
	d.bodySum = crc32.Update(d.bodySum, crc32.IEEETable, d.body.Bytes()[known:])

	data, err := binary.Append(d.body.Bytes(), binary.BigEndian, trailer{
		Term:          int64(state.Term),
		VotedFor:      int64(state.VotedFor),
		SnapshotIndex: int64(state.Snapshot.Index),
		SnapshotTerm:  int64(state.Snapshot.Term),
		SnapshotSum:   d.snapshotSum,
	})
	if err != nil {
		return err
	}
	sum := crc32.Update(d.bodySum, crc32.IEEETable, data[d.body.Len():])
	d.persister.Save(binary.BigEndian.AppendUint32(data, sum), state.Snapshot.Data)
	return nil
}

// startOver begins a new stream. A gob stream describes each type once, where
// it first appears, so neither end of it can be cut off.
func (d *disk) startOver(state Stable) error {
	d.body.Reset()
	d.body.WriteString(diskMagic)
	d.body.WriteByte(diskVersion)
	d.encoder, d.encoded = gob.NewEncoder(&d.body), 0
	var first core.Entry
	if members := state.Snapshot.Members; len(members.Voters) > 0 {
		first.Command = members
	}
	err := d.encoder.Encode(&first)
	d.bodySum = crc32.ChecksumIEEE(d.body.Bytes())
	d.snapshotSum = crc32.ChecksumIEEE(state.Snapshot.Data)
	return err
}

func (d *disk) Load() (Stable, error) {
	data, snapshot := d.persister.ReadRaftState(), d.persister.ReadSnapshot()
	if len(data) == 0 && len(snapshot) == 0 {
		return Stable{VotedFor: Nobody}, nil
	}
	stream, end, err := splitState(data)
	if err != nil {
		return Stable{}, err
	}
	if end.SnapshotSum != crc32.ChecksumIEEE(snapshot) {
		return Stable{}, fmt.Errorf("the stored snapshot is %w, or is not the one saved with the state", ErrDamaged)
	}
	state := Stable{
		Term:     core.Term(end.Term),
		VotedFor: core.ID(end.VotedFor),
		Snapshot: core.Snapshot{Index: core.Index(end.SnapshotIndex), Term: core.Term(end.SnapshotTerm), Data: snapshot},
	}
	reader := bytes.NewReader(stream)
	decoder := gob.NewDecoder(reader)
	if version := data[len(diskMagic)]; version >= 2 {
		var first core.Entry
		if err := decoder.Decode(&first); err != nil {
			return Stable{}, fmt.Errorf("the stored configuration: %w", err)
		}
		state.Snapshot.Members, _ = first.Command.(core.Members)
	}
	for reader.Len() > 0 {
		var entry core.Entry
		if err := decoder.Decode(&entry); err != nil {
			return Stable{}, fmt.Errorf("stored entry %d: %w", int(end.SnapshotIndex)+len(state.Entries)+1, err)
		}
		state.Entries = append(state.Entries, entry)
	}
	return state, nil
}

// splitState checks the version and the checksum, and returns the two parts.
func splitState(data []byte) (stream []byte, end trailer, err error) {
	streamAt, sumAt := len(diskMagic)+1, len(data)-crc32.Size
	trailerAt := sumAt - binary.Size(end)
	switch {
	case trailerAt < streamAt || !bytes.HasPrefix(data, []byte(diskMagic)):
		return nil, end, fmt.Errorf("the stored state is %w: it is cut short, or is not Raft's", ErrDamaged)
	case binary.BigEndian.Uint32(data[sumAt:]) != crc32.ChecksumIEEE(data[:sumAt]):
		return nil, end, fmt.Errorf("the stored state is %w: its checksum does not match", ErrDamaged)
	case data[len(diskMagic)] < 1 || data[len(diskMagic)] > diskVersion:
		return nil, end, fmt.Errorf("the stored state has version %d, and this Raft reads versions 1 to %d", data[len(diskMagic)], diskVersion)
	}
	_, err = binary.Decode(data[trailerAt:], binary.BigEndian, &end)
	return data[streamAt:trailerAt], end, err
}
