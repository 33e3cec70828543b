package shardkv

import (
	"context"
	"sync"
	"time"

	"github.com/raftlab/raftlab/kvraft"
	"github.com/raftlab/raftlab/kvraft/kvapi"
	"github.com/raftlab/raftlab/labrpc"
	"github.com/raftlab/raftlab/shardkv/internal/core"
	"github.com/raftlab/raftlab/shardkv/shardapi"
)

// directory reaches the controller and the groups. It tries each server of a
// group once and then gives up, since a group that has left may be gone for good.
type directory struct {
	controllers []*labrpc.ClientEnd
	controller  kvraft.Caller
	dial        func(server string) *labrpc.ClientEnd

	mu      sync.Mutex
	ends    map[string]*labrpc.ClientEnd
	callers map[int]*kvraft.Caller // by gid
}

func newDirectory(controllers []*labrpc.ClientEnd, dial func(string) *labrpc.ClientEnd) *directory {
	return &directory{controllers: controllers, dial: dial, ends: map[string]*labrpc.ClientEnd{}, callers: map[int]*kvraft.Caller{}}
}

// readConfig returns configuration 0 if there is none under key, or no answer.
func (d *directory) readConfig(ctx context.Context, key string) shardapi.Config {
	reply, _ := d.controller.Round(ctx, d.controllers, kvapi.SubmitRPC, new(read(key)))
	return core.ConfigIn(reply.Result.Value)
}

// askLedger sends a request whose answer is the ledger.
func (d *directory) askLedger(ctx context.Context, request kvapi.Request) (ledger core.Ledger, answered bool) {
	reply, _ := d.controller.Round(ctx, d.controllers, kvapi.SubmitRPC, &request)
	return core.LedgerIn(reply.Result.Value), reply.Code == kvapi.OK
}

func read(key string) kvapi.Request {
	return kvapi.Request{Command: kvapi.Command{Op: kvapi.Read, Key: key}}
}

func (d *directory) callGroup(ctx context.Context, gid int, servers []string, method string, args any) (reply kvapi.Reply, answered bool) {
	caller, ends := d.find(gid, servers)
	return caller.Round(ctx, ends, method, args)
}

func (d *directory) find(gid int, servers []string) (caller *kvraft.Caller, ends []*labrpc.ClientEnd) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, name := range servers {
		if d.ends[name] == nil {
			d.ends[name] = d.dial(name)
		}
		ends = append(ends, d.ends[name])
	}
	if d.callers[gid] == nil {
		d.callers[gid] = new(kvraft.Caller)
	}
	return d.callers[gid], ends
}

// pause reports whether ctx is still alive after it.
func pause(ctx context.Context, duration time.Duration) bool {
	select {
	case <-time.After(duration):
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}
