package kvraft

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/raftlab/raftlab/kvraft/kvapi"
	"github.com/raftlab/raftlab/kvraft/rsm"
	"github.com/raftlab/raftlab/labrpc"
)

const roundPause = 100 * time.Millisecond // when no server leads, an election needs time

var submitRPC = rsm.RPC[kvapi.Request, kvapi.Reply]{Method: kvapi.SubmitRPC, CodeOf: func(reply kvapi.Reply) kvapi.Code { return reply.Code }}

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
	var leader atomic.Int64
	return func(ctx context.Context, request kvapi.Request) (kvapi.Reply, error) {
		for !rsm.Ended(ctx) {
			servers := directory()
			if len(servers) == 0 {
				return kvapi.Reply{}, errors.New("kvraft: a clerk needs at least one server")
			}
			if reply, answered := submitRPC.Round(ctx, rsm.Cluster{Servers: servers, Leader: &leader}, request); answered {
				return reply, nil
			}
			rsm.Pause(ctx, roundPause)
		}
		return kvapi.Reply{}, ctx.Err()
	}
}
