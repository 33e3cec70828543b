package shardkv_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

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
	net        *labrpc.Network
	admin      *shardkv.Admin
	controller *shardkv.Controller
	disks      map[string]*raftapi.Persister
	kills      map[string]func()
	written    string // to every key, and acknowledged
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
	w.controller = shardkv.StartController(w.ends("controller"), 0, w.disk("controller"))
	w.serve("controller", w.controller)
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
