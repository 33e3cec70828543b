package rsm

import (
	"context"
	"errors"
	"slices"

	"github.com/raftlab/raftlab/kvraft/kvapi"
	"github.com/raftlab/raftlab/raft"
)

// Submit puts a command in the log, and returns the machine's result with OK.
// Otherwise there is no result, and the code is NotLeader, LeadershipLost or
// Timeout. After the last two the command may still be applied.
func (r *Replica[C, R]) Submit(command C) (R, kvapi.Code) {
	ctx, cancel := context.WithTimeout(r.alive, r.options.Patience)
	defer cancel()
	return r.propose(ctx, command)
}

// Read is [Replica.Submit] for a command that changes nothing. It needs no log
// entry if Raft can confirm in another way that this replica is up to date (§8).
func (r *Replica[C, R]) Read(query C) (result R, code kvapi.Code) {
	ctx, cancel := context.WithTimeout(r.alive, r.options.Patience)
	defer cancel()
	index, err := r.options.ReadPath(ctx, r.rf)
	switch {
	case errors.Is(err, raft.ErrNoReadIndex):
		return r.propose(ctx, query)
	case errors.Is(err, raft.ErrNotLeader):
		return result, kvapi.NotLeader
	case err != nil:
		return result, kvapi.Timeout
	}

	r.mu.Lock()
	if r.applied >= index {
		defer r.mu.Unlock()
		return r.machine.Query(query), kvapi.OK
	}
	term, _ := r.rf.GetState()
	w := r.addWaiter(index, term, &query)
	r.mu.Unlock()
	return r.await(ctx, w)
}

// propose holds the lock from Start until the waiter is in place, or the entry
// could be applied with nobody there to hear its result.
func (r *Replica[C, R]) propose(ctx context.Context, command C) (result R, code kvapi.Code) {
	r.mu.Lock()
	index, term, isLeader := r.rf.Start(command)
	if !isLeader {
		r.mu.Unlock()
		return result, kvapi.NotLeader
	}
	w := r.addWaiter(index, term, nil)
	r.mu.Unlock()
	return r.await(ctx, w)
}

// waiter is a call that waits for the log to be applied up to an index.
type waiter[C, R any] struct {
	index, term int
	query       *C              // to be answered then, or nil if the entry at index is its own
	done        chan outcome[R] // has room, so the applier never waits for a handler
}

type outcome[R any] struct {
	result R
	code   kvapi.Code
}

func (r *Replica[C, R]) addWaiter(index, term int, query *C) *waiter[C, R] {
	w := &waiter[C, R]{index: index, term: term, query: query, done: make(chan outcome[R], 1)}
	r.waiters = append(r.waiters, w)
	return w
}

// await gives up in the end, since a leader that is cut off never learns what
// became of its entry.
func (r *Replica[C, R]) await(ctx context.Context, w *waiter[C, R]) (result R, code kvapi.Code) {
	select {
	case done := <-w.done:
		return done.result, done.code
	case <-ctx.Done():
		r.mu.Lock()
		defer r.mu.Unlock()
		r.waiters = slices.DeleteFunc(r.waiters, func(other *waiter[C, R]) bool { return other == w })
		return result, kvapi.Timeout
	}
}

// answerWaiters is told the outcome of the entry that has just been applied. An
// index alone does not identify an entry, for a later leader may have put
// another there. While the term stands, nobody has.
func (r *Replica[C, R]) answerWaiters(latest outcome[R]) {
	term, _ := r.rf.GetState()
	r.waiters = slices.DeleteFunc(r.waiters, func(w *waiter[C, R]) bool {
		switch {
		case w.term != term:
			w.done <- outcome[R]{code: kvapi.LeadershipLost}
		case w.index > r.applied:
			return false
		case w.query != nil:
			w.done <- outcome[R]{r.machine.Query(*w.query), kvapi.OK}
		default:
			w.done <- latest
		}
		return true
	})
}
