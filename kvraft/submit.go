package kvraft

import (
	"context"
	"errors"
	"slices"

	"github.com/raftlab/raftlab/kvraft/kvapi"
	"github.com/raftlab/raftlab/kvraft/machine"
	"github.com/raftlab/raftlab/raft"
)

// Submit is the RPC handler: it serves one attempt at a request.
//
// It makes no decision about duplicates. Two attempts can pass through here
// before either is applied, or through two different leaders, so only the
// state machine is in a position to tell.
func (kv *KVServer) Submit(request *kvapi.Request, reply *kvapi.Reply) {
	ctx, cancel := context.WithTimeout(kv.alive, kv.options.Patience)
	defer cancel()

	if request.Validate() != nil {
		*reply = kvapi.Reply{Code: kvapi.Malformed}
	} else if machine.IsQuery(*request) {
		*reply = kv.query(ctx, *request)
	} else if saved, hit := kv.shortcut(*request); hit {
		*reply = saved
	} else {
		*reply = kv.propose(ctx, *request)
	}
}

func (kv *KVServer) shortcut(request kvapi.Request) (reply kvapi.Reply, hit bool) {
	if !kv.options.LeaderShortcut {
		return kvapi.Reply{}, false
	}
	kv.mu.Lock()
	defer kv.mu.Unlock()
	_, isLeader := kv.rf.GetState()
	reply, hit = kv.machine.Recall(request)
	return reply, hit && isLeader
}

// Commit is for a service that is built on this one, and has entries of its
// own for [Options.OnEntry]. It puts command in the log, and reports whether
// this server has applied it. If not, it may yet.
func (kv *KVServer) Commit(command any) bool {
	ctx, cancel := context.WithTimeout(kv.alive, kv.options.Patience)
	defer cancel()
	return isAnswer(kv.propose(ctx, command).Code)
}

// propose holds the lock from Start until the waiter is in place, or the entry
// could be applied with nobody there to hear its result.
func (kv *KVServer) propose(ctx context.Context, command any) kvapi.Reply {
	request, _ := command.(kvapi.Request)
	kv.mu.Lock()
	index, term, isLeader := kv.rf.Start(command)
	if !isLeader {
		kv.mu.Unlock()
		return kvapi.Reply{Code: kvapi.NotLeader}
	}
	w := kv.addWaiter(request, index, term)
	kv.mu.Unlock()
	return kv.await(ctx, w)
}

func (kv *KVServer) query(ctx context.Context, request kvapi.Request) kvapi.Reply {
	index, err := kv.options.ReadPath(ctx, kv.rf)
	switch {
	case errors.Is(err, raft.ErrNoReadIndex):
		return kv.propose(ctx, request)
	case errors.Is(err, raft.ErrNotLeader):
		return kvapi.Reply{Code: kvapi.NotLeader}
	case err != nil:
		return kvapi.Reply{Code: kvapi.Timeout}
	}

	kv.mu.Lock()
	if kv.machine.State().Applied >= index {
		defer kv.mu.Unlock()
		return kv.machine.Query(request)
	}
	term, _ := kv.rf.GetState()
	w := kv.addWaiter(request, index, term)
	kv.mu.Unlock()
	return kv.await(ctx, w)
}

// waiter is an attempt that waits for the log to be applied up to an index.
type waiter struct {
	request kvapi.Request
	index   int
	term    int
	reply   chan kvapi.Reply // has room, so the applier never waits for a handler
}

func (kv *KVServer) addWaiter(request kvapi.Request, index, term int) *waiter {
	w := &waiter{request: request, index: index, term: term, reply: make(chan kvapi.Reply, 1)}
	kv.waiters = append(kv.waiters, w)
	return w
}

// await gives up in the end, since a leader that is cut off never learns what
// became of its entry.
func (kv *KVServer) await(ctx context.Context, w *waiter) kvapi.Reply {
	select {
	case reply := <-w.reply:
		return reply
	case <-ctx.Done():
		kv.mu.Lock()
		defer kv.mu.Unlock()
		kv.waiters = slices.DeleteFunc(kv.waiters, func(other *waiter) bool { return other == w })
		return kvapi.Reply{Code: kvapi.Timeout}
	}
}

// answerWaiters is told that the log is applied up to index, and what the last
// entry returned. An index alone does not identify an entry, for a later
// leader may have put another there. While the term stands, nobody has.
func (kv *KVServer) answerWaiters(index int, applied kvapi.Reply) {
	term, _ := kv.rf.GetState()
	kv.waiters = slices.DeleteFunc(kv.waiters, func(w *waiter) bool {
		switch {
		case w.term != term:
			w.reply <- kvapi.Reply{Code: kvapi.LeadershipLost}
		case w.index > index:
			return false
		case machine.IsQuery(w.request):
			w.reply <- kv.machine.Query(w.request)
		default:
			w.reply <- applied
		}
		return true
	})
}
