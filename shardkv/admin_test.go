package shardkv_test

import (
	"context"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/raftlab/raftlab/kvraft/kvapi"
	"github.com/raftlab/raftlab/labrpc"
)

func TestAnAdminFinishesACancelledChangeBeforeTheNext(t *testing.T) {
	for _, lost := range []labrpc.Faults{{Requests: labrpc.Hazards{Drop: 1}}, {Replies: labrpc.Hazards{Drop: 1}}} {
		run(t, func(w *world) {
			w.join(1, "a")
			w.net.SetFaults(labrpc.Link{}, lost)
			impatiently := func(groups map[int][]string) error {
				ctx, cancel := context.WithTimeout(w.Context(), 3*time.Second)
				defer cancel()
				return w.admin.Join(ctx, groups)
			}
			groups := map[int][]string{2: {"b"}}
			require.ErrorIs(w, impatiently(groups), kvapi.ErrOutcomeUnknown)
			groups[2][0] = "changed by the caller"
			require.ErrorIs(w, impatiently(map[int][]string{3: {"c"}}), kvapi.ErrNotSent)

			w.net.SetFaults(labrpc.Link{}, labrpc.Faults{})
			w.leave(1)
			latest, err := w.admin.Query(w.Context(), -1)
			require.NoError(w, err)
			assert.Equal(w, 3, latest.Num)
			assert.Equal(w, map[int][]string{2: {"b"}}, latest.Groups)
		})
	}
}

func TestChangesFromManyGoroutinesEachMakeOneConfiguration(t *testing.T) {
	run(t, func(w *world) {
		hazards := labrpc.Hazards{Drop: 0.3, Duplicate: 0.3}
		w.net.SetFaults(labrpc.Link{}, labrpc.Faults{Requests: hazards, Replies: hazards})
		var joining sync.WaitGroup
		for gid := range 8 {
			joining.Go(func() { assert.NoError(w, w.admin.Join(w.Context(), map[int][]string{gid + 1: {"a"}})) })
		}
		joining.Wait()
		latest, err := w.admin.Query(w.Context(), -1)
		require.NoError(w, err)
		assert.Equal(w, 8, latest.Num)
		assert.Len(w, latest.Groups, 8)
	})
}
