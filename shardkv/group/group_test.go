package group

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
	"github.com/raftlab/raftlab/shardkv/controller"
	"github.com/raftlab/raftlab/shardkv/shardapi"
)

func newGroup(gid int) *Machine { return New(gid, machine.New(machine.Sessions{}), SafeRules{}) }

// commit applies entries as a server does, and returns the last one's reply.
func commit(g *Machine, entries ...Entry) (reply kvapi.Reply) {
	for _, entry := range entries {
		reply = g.Apply(g.store.State().Applied+1, entry)
	}
	return reply
}

// config gives shard 8, that of "balance", to one group, and shard 9 to group 1.
func config(num, owner int) NextConfig {
	return NextConfig{Num: num, Shards: [shardapi.NShards]int{8: owner, 9: 1}, Groups: map[int][]string{1: {"a"}, 2: {"b"}}}
}

func register(shard int) Registration { return Registration{Shard: shard} }

func add(q, amount int64) Request {
	return Request{Session: 8, Seq: q, Command: kvapi.Command{Op: kvapi.Add, Key: "balance", Amount: amount}}
}

// midMove returns two groups, of which the first has packed shard 8 for the second.
func midMove() (from, to *Machine) {
	from, to = newGroup(1), newGroup(2)
	other := Request{Session: 9, Seq: 1, Command: kvapi.Command{Op: kvapi.Put, Key: "color", Value: "red"}}
	commit(from, config(1, 1), register(8), add(1, 110), register(9), other, config(2, 2))
	commit(to, config(1, 1), config(2, 2))
	return from, to
}

func TestARowAndItsAllocatorMoveWithTheShard(t *testing.T) {
	from, to := midMove()
	assert.Equal(t, WrongGroup, commit(from, add(1, 110)).Code)
	assert.Equal(t, WrongGroup, commit(to, add(1, 110)).Code)
	assert.Equal(t, WrongGroup, to.Query(Request{Command: kvapi.Command{Op: kvapi.Read, Key: "balance"}}).Code)
	assert.Equal(t, kvapi.SessionID(19), commit(from, register(9)).Session, "shard 9 is still served")

	transfer := from.Outbox[0].Transfer
	assert.Equal(t, "110", commit(to, transfer, add(1, 110)).Result.Value)
	assert.Equal(t, "115", commit(to, add(2, 5)).Result.Value)
	assert.Equal(t, kvapi.SequenceGap, commit(to, add(4, 5)).Code)
	assert.Equal(t, kvapi.SessionID(18), commit(to, register(8)).Session)

	commit(from, transfer.Receipt())
	_, snapshot := from.Snapshot()
	assert.NotContains(t, string(snapshot), "balance")
}

func TestASessionRunsNothingInAnotherShard(t *testing.T) {
	g, request := newGroup(1), add(1, 1)
	request.Command.Key = "color"
	assert.Equal(t, kvapi.Malformed, commit(g, config(1, 1), register(8), request).Code)
	assert.Empty(t, g.store.State().Data)
}

func TestARegisterThatNamesNoShardOpensNoSession(t *testing.T) {
	g := newGroup(1)
	assert.Equal(t, kvapi.Malformed, commit(g, config(1, 1), Request(register(8).request())).Code)
	assert.Empty(t, g.store.State().Sessions)
	assert.False(t, register(shardapi.NShards).IsValid())
}

func TestLateEntriesDoNothing(t *testing.T) {
	from, to := midMove()
	first := from.Outbox[0].Transfer
	commit(to, config(3, 1))
	assert.Equal(t, 2, to.Config.Num, "it has yet to get what it would hand on")

	commit(to, first, add(2, 5), first, config(2, 2), config(4, 2), config(3, 1), config(4, 2), first)
	assert.False(t, to.Settled())
	commit(from, config(3, 1), to.Outbox[0].Transfer, config(4, 2), first.Receipt(), first.Receipt())
	require.Len(t, from.Outbox, 1)
	assert.Equal(t, "115", commit(to, from.Outbox[0].Transfer, add(2, 5)).Result.Value)
}

func TestAShardWithNoGroupWaitsAtItsLastOne(t *testing.T) {
	from, to := newGroup(1), newGroup(2)
	assert.Equal(t, WrongGroup, commit(from, config(1, 1), register(8), add(1, 110), config(2, 0), add(2, 5)).Code)
	commit(from, config(3, 2))
	assert.Equal(t, "115", commit(to, config(1, 1), config(2, 0), config(3, 2), from.Outbox[0].Transfer, add(2, 5)).Result.Value)
}

func TestASessionThatArrivesCountsAsJustUsed(t *testing.T) {
	from, to := midMove()
	commit(to, nil, nil, nil, from.Outbox[0].Transfer)
	expire := Request{Session: 8, Command: kvapi.Command{Op: kvapi.Expire}, IdleSince: 5}
	assert.Equal(t, kvapi.SessionActive, commit(to, expire).Code)
}

func TestASecondEnrolmentDoesNothing(t *testing.T) {
	g := newGroup(1)
	reply := commit(g, News{Ticket: 1}, News{Ticket: 2, Reached: controller.Progress{8: 1}}, config(1, 1), register(8))
	assert.Equal(t, kvapi.OK, reply.Code)
}

func TestEmptyDisksTakeNoPartInMovesThatAreOver(t *testing.T) {
	from, _ := midMove()
	late, news := from.Outbox[0].Transfer, News{Ticket: 3, Reached: controller.Progress{8: 3, 9: 3}}
	first, second := newGroup(1), newGroup(2)
	assert.Equal(t, WrongGroup, commit(first, news, config(1, 1), register(8)).Code)
	assert.Equal(t, WrongGroup, commit(second, news, config(1, 1), config(2, 2), late, register(8)).Code)
	for _, g := range []*Machine{first, second} {
		commit(g, config(2, 2), config(3, 3))
		assert.Equal(t, 3, g.Config.Num)
		assert.Empty(t, g.Outbox)
		assert.Zero(t, g.Progress())
	}
}

func readSample(tb testing.TB) []byte {
	tb.Helper()
	data, err := os.ReadFile("testdata/snapshot-v2.bin")
	require.NoError(tb, err)
	return data
}

func TestTheSampleOfVersion2Opens(t *testing.T) {
	want, waiting := midMove()
	commit(want, News{Ticket: 7, Reached: controller.Progress{3: 2, 8: 1}})
	_, snapshot := want.Snapshot()
	g, data := newGroup(1), readSample(t)
	require.NoError(t, g.Restore(data))
	assert.Equal(t, want, g)
	assert.Equal(t, data, snapshot)

	require.ErrorContains(t, waiting.Restore(data), "is of group 1")
	for i := range data {
		flipped := bytes.Clone(data)
		flipped[i] ^= 0x10
		require.Error(t, g.Restore(flipped), "byte %d changed", i)
		require.Error(t, g.Restore(data[:i]), "cut to %d bytes", i)
	}
	assert.Equal(t, want, g)

	restarted := newGroup(2)
	_, data = waiting.Snapshot()
	require.NoError(t, restarted.Restore(data))
	assert.Equal(t, waiting, restarted)
}

// FuzzRestore gives its input a right checksum, or it would test little else.
func FuzzRestore(f *testing.F) {
	const header = "group snapshot\x02"
	data := readSample(f)
	f.Add(data[len(header) : len(data)-crc32.Size])
	f.Fuzz(func(t *testing.T, body []byte) {
		g, data := newGroup(1), slices.Concat([]byte(header), body)
		if g.Restore(binary.BigEndian.AppendUint32(data, crc32.ChecksumIEEE(data))) != nil {
			assert.Equal(t, newGroup(1), g)
			return
		}
		commit(g, register(8), add(1, 1), config(g.Config.Num+1, 2))
		_, data = g.Snapshot()
		require.NoError(t, g.Restore(data))
	})
}
