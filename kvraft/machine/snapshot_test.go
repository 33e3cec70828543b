package machine_test

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/raftlab/raftlab/kvraft/kvapi"
	"github.com/raftlab/raftlab/kvraft/machine"
)

const snapshotHeader = "kv snapshot\x01"

// sample is the replica that testdata/snapshot-v1.bin holds.
func sample() *machine.Machine {
	m := machine.New(machine.Sessions{})
	notText := kvapi.Request{Session: 2, Seq: 2, Command: kvapi.Command{Op: kvapi.Put, Key: "\xff", Value: "é\x00"}}
	for _, request := range []kvapi.Request{quota(9), register(0), register(3), add(1, 1, 110), notText} {
		next(m, request)
	}
	m.State().Tombstones[1<<63+5] = true
	return m
}

func readSample(tb testing.TB) []byte {
	tb.Helper()
	data, err := os.ReadFile("testdata/snapshot-v1.bin")
	require.NoError(tb, err)
	return data
}

func TestTheSampleOfVersion1Opens(t *testing.T) {
	m := machine.New(machine.Sessions{})
	require.NoError(t, m.Restore(readSample(t)))
	assert.Equal(t, sample().State(), m.State())

	index, data := m.Snapshot()
	assert.Equal(t, 5, index)
	assert.Equal(t, readSample(t), data)
}

func TestADamagedSnapshotIsAnErrorAndChangesNothing(t *testing.T) {
	m, data := sample(), readSample(t)
	for i := range data {
		flipped := bytes.Clone(data)
		flipped[i] ^= 0x10
		require.Error(t, m.Restore(flipped), "byte %d changed", i)
		require.Error(t, m.Restore(data[:i]), "cut to %d bytes", i)
	}
	body := data[len(snapshotHeader) : len(data)-crc32.Size]
	require.ErrorContains(t, m.Restore(seal(body[:len(body)-1])), "malformed")
	require.ErrorContains(t, m.Restore(seal(slices.Concat(body, []byte{0}))), "malformed")
	require.ErrorContains(t, m.Restore(slices.Concat([]byte("kv snapshot\x02"), body)), "has version 2")
	assert.Equal(t, sample().State(), m.State())
}

func seal(body []byte) []byte {
	data := slices.Concat([]byte(snapshotHeader), body)
	return binary.BigEndian.AppendUint32(data, crc32.ChecksumIEEE(data))
}

// FuzzRestore gives its input a right checksum, or it would test little else.
func FuzzRestore(f *testing.F) {
	data := readSample(f)
	f.Add(data[len(snapshotHeader) : len(data)-crc32.Size])
	f.Fuzz(func(t *testing.T, body []byte) {
		m := machine.New(machine.Sessions{})
		if m.Restore(body) != nil && m.Restore(seal(body)) != nil {
			assert.Equal(t, machine.New(nil).State(), m.State())
			return
		}
		for id := range m.State().Sessions {
			next(m, add(id, 1, 1))
		}
		_, first := m.Snapshot()
		require.NoError(t, m.Restore(first))
		_, second := m.Snapshot()
		assert.Equal(t, first, second)
	})
}
