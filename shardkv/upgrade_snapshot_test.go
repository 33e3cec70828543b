package shardkv

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/raftlab/raftlab/kvraft/kvapi"
	"github.com/raftlab/raftlab/kvraft/machine"
	"github.com/raftlab/raftlab/shardkv/group"
)

// In the sample, group 1 serves shard 9, and has yet to hand shard 8 to group 2.
func TestAGroupsSnapshotOfVersion1OpensWhole(t *testing.T) {
	v1, err := os.ReadFile("testdata/group-snapshot-v1.bin")
	require.NoError(t, err)
	upgraded, err := groupSnapshot(v1)
	require.NoError(t, err)
	store := machine.New(machine.Sessions{})
	g := group.New(1, store, group.SafeRules{})
	require.NoError(t, g.Restore(upgraded))

	assert.Equal(t, 2, g.Config.Num)
	assert.Equal(t, map[string]string{"color": "red"}, store.State().Data)
	assert.EqualValues(t, 19, g.Apply(store.State().Applied+1, group.Registration{Shard: 9}).Session)

	require.Len(t, g.Outbox, 1)
	received := machine.New(machine.Sessions{})
	receiver := group.New(2, received, group.SafeRules{})
	first := group.NextConfig(g.Config)
	first.Num, first.Shards[8] = 1, 1
	retry := group.Request{Session: 8, Seq: 1, Command: kvapi.Command{Op: kvapi.Add, Key: "balance", Amount: 110}}
	for i, entry := range []group.Entry{first, group.NextConfig(g.Config), g.Outbox[0].Transfer} {
		receiver.Apply(i+1, entry)
	}
	assert.Equal(t, "110", receiver.Apply(4, retry).Result.Value)
	assert.Equal(t, map[string]string{"balance": "110"}, received.State().Data)
}
