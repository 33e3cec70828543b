package shardkv_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/raftlab/raftlab/kvraft/kvapi"
	"github.com/raftlab/raftlab/labrpc"
	"github.com/raftlab/raftlab/shardkv"
)

// twoGroups starts group 1 on a, which begins every shard, and group 2 on b.
func (w *world) twoGroups() {
	w.start(1, "a")
	w.start(2, "b")
	w.join(1, "a")
	w.use()
	w.join(2, "b")
}

func TestAGidComesBackWithEmptyDisks(t *testing.T) {
	for gid, old := range map[int]string{1: "a", 2: "b"} {
		for _, fresh := range []string{old, "new"} {
			run(t, func(w *world) {
				w.twoGroups()
				w.leave(gid)
				require.True(w, w.mayStop(gid))
				w.destroy(old)
				w.stop("controller")
				w.startController()

				w.start(gid, fresh)
				w.join(gid, fresh)
				w.use()
				w.leave(3 - gid)
				require.True(w, w.mayStop(3-gid))
				w.use()
			})
		}
	}
}

func TestNewServersWaitForTheOldOnesToHandOver(t *testing.T) {
	run(t, func(w *world) {
		w.twoGroups()
		w.stop("a")
		w.leave(1)
		assert.False(w, w.mayStop(1))
		w.start(1, "new")
		w.join(1, "new")
		for _, key := range []string{"d", "m"} {
			_, err := w.do(kvapi.Put, key, "lost")
			require.ErrorIs(w, err, kvapi.ErrNotSent, "only a has the data")
		}
		w.start(1, "a")
		w.use()
	})
}

func TestWipedDisksAreNeverTakenForEmptyShards(t *testing.T) {
	run(t, func(w *world) {
		w.start(1, "a")
		w.start(2, "b")
		w.join(1, "a")
		_, err := w.do(kvapi.Put, "d", "D")
		require.NoError(w, err)
		w.stop("a")
		disk := w.disks["a"]
		delete(w.disks, "a")
		w.start(1, "a")
		w.join(2, "b")
		w.leave(1)
		_, err = w.do(kvapi.Get, "d", "")
		require.ErrorIs(w, err, context.DeadlineExceeded)

		w.stop("a")
		w.disks["a"] = disk
		w.start(1, "a")
		value, err := w.do(kvapi.Get, "d", "")
		require.NoError(w, err)
		assert.Equal(w, "D", value)
	})
}

func TestAGroupThatStartsLateStillPlaysItsPart(t *testing.T) {
	run(t, func(w *world) {
		w.start(2, "b")
		w.join(1, "a")
		w.join(2, "b")
		w.leave(1)
		assert.False(w, w.mayStop(1))
		w.start(1, "a")
		require.True(w, w.mayStop(1))
		w.destroy("a")
		w.use()
	})
}

func TestTheLastGroupKeepsItsShards(t *testing.T) {
	run(t, func(w *world) {
		w.start(1, "a")
		w.join(1, "a")
		w.use()
		assert.False(w, w.mayStop(1))
		w.leave(1)
		assert.False(w, w.mayStop(1))

		w.start(1, "new")
		require.ErrorIs(w, w.admin.Join(w.Context(), map[int][]string{1: {"new"}}), shardkv.ErrKeepsShards)
		w.join(1, "a")
		w.use()
		w.leave(1)
		w.start(2, "b")
		w.join(2, "b")
		require.True(w, w.mayStop(1))
		w.destroy("a")
		w.join(1, "new")
		w.use()
	})
}

func TestASenderNeedsNoReceiptFromAGroupThatHasStopped(t *testing.T) {
	run(t, func(w *world) {
		sender := w.start(1, "a")
		w.start(2, "b")
		w.join(1, "a")
		w.use()
		w.net.SetFaults(labrpc.Link{From: "b", To: "anyone"}, labrpc.Faults{Replies: labrpc.Hazards{Drop: 1}})
		w.join(2, "b")
		w.leave(2)
		require.True(w, w.mayStop(2))
		w.destroy("b")
		require.NotEmpty(w, sender.Placement().Outbox)
		time.Sleep(time.Minute)
		assert.Empty(w, sender.Placement().Outbox)
		w.use()
	})
}

// Each group that leaves is destroyed the moment that it may be, or else comes
// back at once, on the same server or on a new one.
func TestGroupsComeAndGoOnALossyNetwork(t *testing.T) {
	for seed := range uint64(3) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			run(t, func(w *world) { comeAndGo(w, rand.New(rand.NewPCG(seed, 0))) })
		})
	}
}

func comeAndGo(w *world, dice *rand.Rand) {
	hazards := labrpc.Hazards{Drop: 0.1, Duplicate: 0.2, Late: 0.1, LateBy: 3 * time.Second}
	w.net.SetFaults(labrpc.Link{}, labrpc.Faults{Requests: hazards, Replies: hazards})
	names, servers := map[int]string{}, map[int]*shardkv.KVServer{}
	var present []int
	for step := range 25 {
		gid := 1 + dice.IntN(3)
		switch at := slices.Index(present, gid); {
		case at < 0:
			if names[gid] == "" || dice.IntN(3) == 0 {
				names[gid] = fmt.Sprint("s", step)
			}
			if w.kills[names[gid]] == nil {
				servers[gid] = w.start(gid, names[gid])
			}
			w.join(gid, names[gid])
			present = append(present, gid)
		case len(present) > 1:
			w.leave(gid)
			present = slices.Delete(present, at, at+1)
			if dice.IntN(2) == 0 {
				require.True(w, w.mayStop(gid))
				w.destroy(names[gid])
			}
		default:
			w.stop("controller")
			w.startController()
		}
		if dice.IntN(4) == 0 {
			w.use()
		}
	}
	w.use()
	time.Sleep(time.Minute)
	for _, gid := range present {
		assert.Empty(w, servers[gid].Placement().Outbox)
	}
}
