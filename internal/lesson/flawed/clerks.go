package flawed

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/raftlab/raftlab/kvraft"
	"github.com/raftlab/raftlab/kvraft/kvapi"
)

// renumber takes a sequence number inside the retry loop: one for each attempt.
func renumber(send kvraft.Transport) kvraft.Transport {
	var attempts atomic.Int64
	return func(ctx context.Context, request kvapi.Request) (kvapi.Reply, error) {
		if request.Command.Op.IsBusiness() {
			request.Seq = attempts.Add(1)
		}
		return send(ctx, request)
	}
}

// reregister begins each life of the client with a new session, and carries
// unfinished work over into it.
func reregister(send kvraft.Transport) kvraft.Transport {
	var registered atomic.Bool
	m := &mover{send: send}
	return func(ctx context.Context, request kvapi.Request) (kvapi.Reply, error) {
		if !registered.Swap(true) && request.Command.Op.IsBusiness() {
			return m.move(ctx, request)
		}
		return m.forward(ctx, request)
	}
}

// resendWhenExpired takes "session expired" to mean "did not run".
func resendWhenExpired(send kvraft.Transport) kvraft.Transport {
	m := &mover{send: send}
	return func(ctx context.Context, request kvapi.Request) (kvapi.Reply, error) {
		reply, err := m.forward(ctx, request)
		if reply.Code == kvapi.SessionExpired && request.Command.Op.IsBusiness() {
			return m.move(ctx, request)
		}
		return reply, err
	}
}

// mover gives a request, and those after it, a new identity in a new session.
type mover struct {
	send kvraft.Transport

	mu       sync.Mutex
	from, to kvapi.SessionID
	skipped  int64
}

func (m *mover) move(ctx context.Context, request kvapi.Request) (kvapi.Reply, error) {
	reply, err := m.send(ctx, kvapi.Request{Command: kvapi.Command{Op: kvapi.Register}})
	if err != nil || reply.Code != kvapi.OK {
		return reply, err
	}
	m.mu.Lock()
	m.from, m.to, m.skipped = request.Session, reply.Session, request.Seq-1
	m.mu.Unlock()
	return m.forward(ctx, request)
}

func (m *mover) forward(ctx context.Context, request kvapi.Request) (kvapi.Reply, error) {
	m.mu.Lock()
	if request.Session == m.from {
		request.Session, request.Seq = m.to, request.Seq-m.skipped
	}
	m.mu.Unlock()
	return m.send(ctx, request)
}
