package shardkv

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/raftlab/raftlab/kvraft/rsm"
	"github.com/raftlab/raftlab/labrpc"
	"github.com/raftlab/raftlab/shardkv/controller"
)

// directory knows how to reach the controller and the groups, and which server
// of each answered last.
type directory struct {
	controllers rsm.Cluster
	dial        func(server string) *labrpc.ClientEnd

	mu      sync.Mutex
	ends    map[string]*labrpc.ClientEnd
	leaders map[int]*atomic.Int64 // by gid
}

func newDirectory(controllers []*labrpc.ClientEnd, dial func(string) *labrpc.ClientEnd) *directory {
	return &directory{
		controllers: rsm.Cluster{Servers: controllers, Leader: new(atomic.Int64)}, dial: dial,
		ends: map[string]*labrpc.ClientEnd{}, leaders: map[int]*atomic.Int64{},
	}
}

// ask tries each server of the controller once. If none answers, the answer is zero.
func (d *directory) ask(ctx context.Context, command controller.Command) (answer controller.Answer, answered bool) {
	return controllerRPC.Round(ctx, d.controllers, ControllerArgs{command})
}

// group returns a group that a configuration names. Try each of its servers
// only once, since a group that has left may be gone for good.
func (d *directory) group(gid int, servers []string) rsm.Cluster {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.leaders[gid] == nil {
		d.leaders[gid] = new(atomic.Int64)
	}
	cluster := rsm.Cluster{Leader: d.leaders[gid]}
	for _, name := range servers {
		if d.ends[name] == nil {
			d.ends[name] = d.dial(name)
		}
		cluster.Servers = append(cluster.Servers, d.ends[name])
	}
	return cluster
}
