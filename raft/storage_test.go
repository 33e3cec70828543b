package raft_test

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/raftlab/raftlab/labrpc"
	"github.com/raftlab/raftlab/raft"
	"github.com/raftlab/raftlab/raft/internal/core"
	"github.com/raftlab/raftlab/raft/raftapi"
)

// sample is what testdata/state-v1.bin holds.
var sample = raft.Stable{
	Term: 3, VotedFor: 1,
	Snapshot: core.Snapshot{Index: 10, Term: 2, Data: []byte("balance 100")},
	Entries:  []core.Entry{{Term: 2, Command: 7}, {Term: 3}, {Term: 3, Command: "x"}},
}

func load(state, snapshot []byte) (raft.Stable, error) {
	disk := raftapi.MakePersister()
	disk.Save(state, snapshot)
	return raft.NewStorage(disk).Load()
}

func readSample(t *testing.T) []byte {
	t.Helper()
	data, err := os.ReadFile("testdata/state-v1.bin")
	require.NoError(t, err)
	return data
}

func TestTheSampleOfVersion1Opens(t *testing.T) {
	state, err := load(readSample(t), sample.Snapshot.Data)
	require.NoError(t, err)
	assert.Equal(t, sample, state)
}

func TestTheSampleOfVersion2Opens(t *testing.T) {
	want := sample
	want.Snapshot.Members = core.Members{Voters: []core.ID{0, 1, 2}, Learners: []core.ID{3, 4}}
	want.Entries = append(slices.Clone(want.Entries), core.Entry{Term: 3, Command: core.Members{Voters: []core.ID{2, 3, 4}, Outgoing: []core.ID{0, 1, 2}}})
	data, err := os.ReadFile("testdata/state-v2.bin")
	require.NoError(t, err)
	state, err := load(data, sample.Snapshot.Data)
	require.NoError(t, err)
	assert.Equal(t, want, state)
}

func TestDamageIsAnErrorAndNeverAnEmptyState(t *testing.T) {
	data := readSample(t)
	for i := range data {
		flipped := bytes.Clone(data)
		flipped[i] ^= 0x10
		_, err := load(flipped, sample.Snapshot.Data)
		require.ErrorIs(t, err, raft.ErrDamaged, "byte %d changed", i)
		_, err = load(data[:i], sample.Snapshot.Data)
		require.ErrorIs(t, err, raft.ErrDamaged, "cut to %d bytes", i)
	}

	_, err := load(data, []byte("balance 999"))
	require.ErrorContains(t, err, "snapshot is damaged")
	_, err = load(data, nil)
	require.ErrorContains(t, err, "snapshot is damaged")
}

func TestALaterVersionIsNotCalledDamaged(t *testing.T) {
	data := readSample(t)
	data = slices.Concat([]byte("raft\x03"), data[5:len(data)-crc32.Size])
	_, err := load(binary.BigEndian.AppendUint32(data, crc32.ChecksumIEEE(data)), sample.Snapshot.Data)
	require.ErrorContains(t, err, "has version 3, and this Raft reads versions 1 to 2")
	assert.NotErrorIs(t, err, raft.ErrDamaged)
}

func TestAServerDoesNotStartFromADamagedDisk(t *testing.T) {
	disk, peers := raftapi.MakePersister(), make([]*labrpc.ClientEnd, 1)
	disk.Save([]byte("junk"), nil)
	_, err := raft.New(peers, 0, raft.NewStorage(disk), nil, raft.Options{})
	require.ErrorContains(t, err, "server 0 cannot start")
	assert.Panics(t, func() { raft.Make(peers, 0, disk, nil) })
	assert.Equal(t, []byte("junk"), disk.ReadRaftState())
}

func TestIncrementalSavesLoadAsTheWhole(t *testing.T) {
	dice, disk := rand.New(rand.NewPCG(1, 2)), raftapi.MakePersister()
	storage, state := raft.NewStorage(disk), raft.Stable{Snapshot: core.Snapshot{Data: []byte{}}}
	for step := range 500 {
		kept := len(state.Entries)
		switch dice.IntN(8) {
		case 0:
			kept = dice.IntN(kept + 1)
			state.Entries = state.Entries[:kept]
		case 1:
			covered := dice.IntN(kept + 1)
			state.Snapshot = core.Snapshot{Index: state.Snapshot.Index + core.Index(covered), Data: []byte{byte(step)}}
			state.Entries, kept = state.Entries[covered:], 0
		case 2:
			state.Term++
		}
		for range dice.IntN(3) {
			state.Entries = append(state.Entries, core.Entry{Term: state.Term, Command: []any{step, "x", nil}[dice.IntN(3)]})
		}
		require.NoError(t, storage.Save(state, kept))

		loaded, err := raft.NewStorage(disk).Load()
		require.NoError(t, err)
		require.True(t, slices.Equal(state.Entries, loaded.Entries), "step %d", step)
		loaded.Entries = state.Entries
		require.Equal(t, state, loaded)
	}
}

func TestACommandThatCannotBeEncodedIsAnError(t *testing.T) {
	type unregistered struct{ N int }
	disk := raftapi.MakePersister()
	err := raft.NewStorage(disk).Save(raft.Stable{Entries: []core.Entry{{Command: unregistered{}}}}, 0)
	require.ErrorContains(t, err, "entry 1: gob: type not registered")
	assert.Zero(t, disk.RaftStateSize())
}
