package shardkv_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/raftlab/raftlab/kvraft/kvapi"
	"github.com/raftlab/raftlab/labrpc"
	"github.com/raftlab/raftlab/raft"
	"github.com/raftlab/raftlab/raft/raftapi"
	"github.com/raftlab/raftlab/shardkv"
)

// keys has one key of each shard.
var keys = strings.Split("defghijklm", "")

// world is a store in virtual time, in which each cluster is one server.
type world struct {
	*testing.T
	net     *labrpc.Network
	admin   *shardkv.Admin
	disks   map[string]*raftapi.Persister
	kills   map[string]func()
	written string // to every key, and acknowledged
}

func run(t *testing.T, play func(*world)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		w := &world{T: t, net: labrpc.MakeNetwork(), disks: map[string]*raftapi.Persister{}, kills: map[string]func(){}}
		defer func() {
			for name := range w.kills {
				w.stop(name)
			}
			w.net.Cleanup()
			time.Sleep(time.Minute)
		}()
		w.startController()
		w.admin = shardkv.MakeAdmin(w.ends("controller"))
		play(w)
	})
}

func (w *world) dial(server string) *labrpc.ClientEnd   { return w.net.Dial("anyone", server) }
func (w *world) ends(server string) []*labrpc.ClientEnd { return []*labrpc.ClientEnd{w.dial(server)} }

func (w *world) disk(name string) *raftapi.Persister {
	if w.disks[name] == nil {
		w.disks[name] = raftapi.MakePersister()
	}
	return w.disks[name]
}

func (w *world) serve(name string, service interface {
	Raft() *raft.Raft
	Kill()
},
) {
	server := labrpc.MakeServer()
	server.AddService(labrpc.MakeService(service))
	w.net.AddServer(name, server)
	w.kills[name] = service.Kill
	service.Raft().Campaign()
}

func (w *world) startController() {
	w.serve("controller", shardkv.StartController(w.ends("controller"), 0, w.disk("controller")))
}

func (w *world) start(gid int, name string) *shardkv.KVServer {
	server := shardkv.StartServer(w.ends(name), 0, w.disk(name), 1000, gid, w.ends("controller"), w.dial)
	w.serve(name, server)
	return server
}

func (w *world) stop(name string) {
	w.net.DeleteServer(name)
	w.kills[name]()
	w.disks[name] = w.disks[name].Copy()
	delete(w.kills, name)
}

func (w *world) destroy(name string) {
	w.stop(name)
	delete(w.disks, name)
}

func (w *world) join(gid int, name string) {
	require.NoError(w, w.admin.Join(w.Context(), map[int][]string{gid: {name}}))
}

func (w *world) leave(gid int) { require.NoError(w, w.admin.Leave(w.Context(), []int{gid})) }

// mayStop asks for up to a minute.
func (w *world) mayStop(gid int) bool {
	for range 600 {
		may, err := w.admin.MayStop(w.Context(), gid)
		if require.NoError(w, err); may {
			return true
		}
		time.Sleep(100 * time.Millisecond)
	}
	return false
}

func (w *world) do(op kvapi.Op, key, value string) (string, error) {
	ctx, cancel := context.WithTimeout(w.Context(), time.Minute)
	defer cancel()
	result, err := shardkv.MakeClerk(w.ends("controller"), w.dial).Do(ctx, kvapi.Command{Op: op, Key: key, Value: value})
	return result.Value, err
}

// use checks that no key has lost a write, and writes to each again.
func (w *world) use() {
	w.Helper()
	more := fmt.Sprint(len(w.written), " ")
	for _, key := range keys {
		value, err := w.do(kvapi.Get, key, "")
		require.NoError(w, err, key)
		require.Equal(w, w.written, value, key)
		_, err = w.do(kvapi.Append, key, more)
		require.NoError(w, err, key)
	}
	w.written += more
}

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

// The samples are from a store without a ledger. Group 1 has left, and has packed
// its shards for group 2, which was down. Group 2 has a snapshot, and group 1 only a log.
func TestDisksOfVersion1GoOn(t *testing.T) {
	run(t, func(w *world) {
		w.stop("controller")
		for _, name := range []string{"controller", "a", "b"} {
			state, err := os.ReadFile("testdata/" + name + "-state-v1.bin")
			require.NoError(w, err)
			snapshot, _ := os.ReadFile("testdata/" + name + "-snapshot-v1.bin") // only b has one
			w.disk(name).Save(state, snapshot)
		}
		w.written = "0 "
		w.startController()
		w.start(1, "a")
		assert.False(w, w.mayStop(1))
		w.start(2, "b")
		require.True(w, w.mayStop(1))
		w.destroy("a")
		w.start(1, "a")
		w.join(1, "a")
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
