package rsm

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/raftlab/raftlab/kvraft/kvapi"
	"github.com/raftlab/raftlab/labrpc"
)

const attemptTimeout = time.Second // a call may hang on a dead link

// Cluster is the replicas of one service, as a client sees them.
type Cluster struct {
	Servers []*labrpc.ClientEnd
	// Leader is the server that answered last. Copies of a Cluster share it.
	Leader *atomic.Int64
}

// RPC is a handler that every replica has, and that only the leader can serve.
type RPC[Args, Reply any] struct {
	Method string
	CodeOf func(Reply) kvapi.Code
}

// Round tries each server once, from the one that answered last, until one
// answers or ctx ends.
func (rpc RPC[Args, Reply]) Round(ctx context.Context, cluster Cluster, args Args) (reply Reply, answered bool) {
	for first, tries := int(cluster.Leader.Load()), 0; tries < len(cluster.Servers) && !Ended(ctx); tries++ {
		server := (first + tries) % len(cluster.Servers)
		if got := rpc.attempt(ctx, cluster.Servers[server], args); got != nil && !isExcuse(rpc.CodeOf(*got)) {
			cluster.Leader.Store(int64(server))
			return *got, true
		}
	}
	return reply, false
}

// isExcuse tells a replica's word that it has no result from the machine's answer.
func isExcuse(code kvapi.Code) bool {
	return code == kvapi.NotLeader || code == kvapi.LeadershipLost || code == kvapi.Timeout
}

// attempt returns nil if no reply comes in time.
func (rpc RPC[Args, Reply]) attempt(ctx context.Context, server *labrpc.ClientEnd, args Args) *Reply {
	replies := make(chan *Reply, 1)
	go func() {
		reply := new(Reply) // a new one each time: decoding leaves zero fields as they were
		if !server.Call(rpc.Method, &args, reply) {
			reply = nil
		}
		replies <- reply
	}()

	timer := time.NewTimer(attemptTimeout)
	defer timer.Stop()
	select {
	case reply := <-replies:
		return reply
	case <-timer.C:
	case <-ctx.Done():
	}
	return nil
}

// Pause waits between two rounds, and reports whether ctx is still alive.
func Pause(ctx context.Context, duration time.Duration) bool {
	select {
	case <-time.After(duration):
	case <-ctx.Done():
	}
	return !Ended(ctx)
}

// Ended reports whether ctx is done. It waits out a deadline that has just
// come, so that a timer of the same instant cannot slip in one more attempt.
func Ended(ctx context.Context) bool {
	if deadline, ok := ctx.Deadline(); ok && !time.Now().Before(deadline) {
		<-ctx.Done()
	}
	return ctx.Err() != nil
}
