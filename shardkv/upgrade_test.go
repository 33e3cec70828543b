package shardkv_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/raftlab/raftlab/kvraft/kvapi"
	"github.com/raftlab/raftlab/raft"
	"github.com/raftlab/raftlab/shardkv"
	"github.com/raftlab/raftlab/shardkv/controller"
	"github.com/raftlab/raftlab/shardkv/group"
)

// load gives the controller and the servers a and b the disks of a sample, in
// which each key has the value "0 ". It starts only the controller.
func (w *world) load(sample string) {
	w.stop("controller")
	for _, name := range []string{"controller", "a", "b"} {
		state, err := os.ReadFile(filepath.Join("testdata", sample, name+"-state.bin"))
		require.NoError(w, err)
		snapshot, _ := os.ReadFile(filepath.Join("testdata", sample, name+"-snapshot.bin")) // not each has one
		w.disk(name).Save(state, snapshot)
	}
	w.written = "0 "
	w.startController()
}

// In each sample group 1 has left, and has yet to hand all its shards to group 2.
//
// In "packed" it has packed them, and only group 2 has a snapshot. In "moving"
// two shards have arrived and three have not. Each disk there has a snapshot from
// the middle of that move, and a log with sessions that were opened after it.
func TestStoredDisksGoOn(t *testing.T) {
	for _, sample := range []string{"packed-v1", "moving-v1", "moving-v2"} {
		t.Run(sample, func(t *testing.T) {
			run(t, func(w *world) {
				w.load(sample)
				w.start(1, "a")
				assert.False(w, w.mayStop(1))
				w.start(2, "b")
				require.True(w, w.mayStop(1))
				w.use()

				w.destroy("a")
				w.stop("b")
				w.stop("controller")
				w.startController()
				w.start(1, "a")
				w.start(2, "b")
				w.join(1, "a")
				w.use()
			})
		})
	}
}

func TestStoredConfigurationsAndSessionsAreWhole(t *testing.T) {
	for _, sample := range []string{"moving-v1", "moving-v2"} {
		t.Run(sample, func(t *testing.T) {
			run(t, func(w *world) {
				w.load(sample)
				for num, want := range []string{
					"{0 [0 0 0 0 0 0 0 0 0 0] map[]}",
					"{1 [1 1 1 1 1 1 1 1 1 1] map[1:[a]]}",
					"{2 [1 1 1 1 1 2 2 2 2 2] map[1:[a] 2:[b]]}",
					"{3 [2 1 1 1 1 2 2 2 2 2] map[1:[a] 2:[b]]}",
					"{4 [2 2 2 2 2 2 2 2 2 2] map[2:[b]]}",
				} {
					config, err := w.admin.Query(w.Context(), num)
					require.NoError(w, err)
					assert.Equal(w, want, fmt.Sprint(config))
				}
				w.controller.Inspect(func(state *controller.State) {
					assert.Equal(w, map[kvapi.SessionID]controller.Session{1: {Highest: 3, Code: kvapi.OK}, 2: {Highest: 1, Code: kvapi.OK}}, state.Sessions)
					assert.EqualValues(w, 2, state.LastID)
				})

				w.start(1, "a")
				b := w.start(2, "b")
				require.True(w, w.mayStop(1))
				var reply kvapi.Reply
				for session, command := range map[kvapi.SessionID]kvapi.Command{
					9:  {Op: kvapi.Append, Key: "m", Value: "0 "}, // from the outbox in a's snapshot
					11: {Op: kvapi.Put, Key: "e", Value: "0 "},    // from a's log
					15: {Op: kvapi.Put, Key: "i", Value: "0 "},    // from b's log
				} {
					b.Submit(&kvapi.Request{Session: session, Seq: 1, Command: command}, &reply)
					assert.Equal(w, kvapi.OK, reply.Code, session)
				}
				b.Register(&group.Registration{Shard: 5}, &reply)
				assert.EqualValues(w, 25, reply.Session)
				w.use()
			})
		})
	}
}

func TestADamagedSnapshotOfVersion1IsRefused(t *testing.T) {
	run(t, func(w *world) {
		w.load("moving-v1")
		storage := raft.NewStorage(w.disk("a"))
		state, err := storage.Load()
		require.NoError(w, err)
		state.Snapshot.Data[len(state.Snapshot.Data)/2] ^= 1
		require.NoError(w, storage.Save(state, 0))
		_, err = shardkv.NewServer(w.ends("a"), 0, storage, 1, w.ends("controller"), w.dial, shardkv.Options{})
		assert.ErrorContains(w, err, "the group snapshot is damaged")
	})
}
