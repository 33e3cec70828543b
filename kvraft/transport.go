package kvraft

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/raftlab/raftlab/kvraft/kvapi"
	"github.com/raftlab/raftlab/labrpc"
)

const (
	attemptTimeout = time.Second            // a call may hang on a dead link
	roundPause     = 100 * time.Millisecond // when no server leads, an election needs time
)

// Transport gets a request answered, in as many attempts as it sees fit, each
// of them exactly that request. An error means that no answer came.
type Transport func(ctx context.Context, request kvapi.Request) (kvapi.Reply, error)

// Retrying returns the transport that [MakeClerk] uses. It starts at the server
// that answered last, and tries each in turn until one answers or ctx ends.
func Retrying(servers []*labrpc.ClientEnd) Transport {
	return RetryingAmong(func() []*labrpc.ClientEnd { return servers })
}

// RetryingAmong is [Retrying] for a cluster whose members change. It asks
// directory for the servers at each request, and again whenever none of them
// has answered. The list may hold servers that are not members, but should hold
// all that are: add a server to it before adding it to the cluster (thesis §6.1).
func RetryingAmong(directory func() []*labrpc.ClientEnd) Transport {
	var caller Caller
	return func(ctx context.Context, request kvapi.Request) (kvapi.Reply, error) {
		for !ended(ctx) {
			servers := directory()
			if len(servers) == 0 {
				return kvapi.Reply{}, errors.New("kvraft: a clerk needs at least one server")
			}
			if reply, answered := caller.Round(ctx, servers, kvapi.SubmitRPC, &request); answered {
				return reply, nil
			}
			pause(ctx, roundPause)
		}
		return kvapi.Reply{}, ctx.Err()
	}
}

// Caller finds the leader of one cluster, and remembers it. The zero value is
// ready, and is safe for concurrent use.
type Caller struct{ leader atomic.Int64 }

// Round tries each server once, from the one that answered last, until one
// answers or ctx ends. The method is any whose reply is a [kvapi.Reply].
func (c *Caller) Round(ctx context.Context, servers []*labrpc.ClientEnd, method string, args any) (reply kvapi.Reply, answered bool) {
	for first, tries := int(c.leader.Load()), 0; tries < len(servers) && !ended(ctx); tries++ {
		server := (first + tries) % len(servers)
		if reply := attempt(ctx, servers[server], method, args); isAnswer(reply.Code) {
			c.leader.Store(int64(server))
			return reply, true
		}
	}
	return kvapi.Reply{}, false
}

// isAnswer tells the state machine's word from a server's excuse.
func isAnswer(code kvapi.Code) bool {
	return code != kvapi.NotLeader && code != kvapi.LeadershipLost && code != kvapi.Timeout
}

func attempt(ctx context.Context, server *labrpc.ClientEnd, method string, args any) kvapi.Reply {
	replies := make(chan kvapi.Reply, 1)
	go func() {
		var reply kvapi.Reply // a new one each time: decoding leaves zero fields as they were
		if !server.Call(method, args, &reply) {
			reply.Code = kvapi.Timeout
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
	return kvapi.Reply{Code: kvapi.Timeout}
}

func pause(ctx context.Context, duration time.Duration) {
	select {
	case <-time.After(duration):
	case <-ctx.Done():
	}
}

// ended reports whether ctx is done. It waits out a deadline that has just
// come, so that a timer of the same instant cannot slip in one more attempt.
func ended(ctx context.Context) bool {
	if deadline, ok := ctx.Deadline(); ok && !time.Now().Before(deadline) {
		<-ctx.Done()
	}
	return ctx.Err() != nil
}
