package kvraft

import (
	"context"
	"errors"
	"fmt"

	"github.com/raftlab/raftlab/kvraft/kvapi"
	"github.com/raftlab/raftlab/kvraft/rsm"
	"github.com/raftlab/raftlab/labrpc"
)

// The course's API has no errors: a call retries until it succeeds. Two things
// are past retrying, and there these methods panic, where [Clerk.Do] returns
// an error: a malformed command, and a write whose session has expired.

// MakeClerk returns a clerk with a serial session, which it opens on first use.
func MakeClerk(servers []*labrpc.ClientEnd) *Clerk {
	return &Clerk{transport: Retrying(servers), opening: newTurn()}
}

// Get returns the value of key, or "" if it has none.
func (ck *Clerk) Get(key string) string {
	return ck.insist(kvapi.Command{Op: kvapi.Get, Key: key}).Value
}

// Put sets key to value.
func (ck *Clerk) Put(key, value string) {
	ck.insist(kvapi.Command{Op: kvapi.Put, Key: key, Value: value})
}

// Append adds value to the end of the value of key.
func (ck *Clerk) Append(key, value string) {
	ck.insist(kvapi.Command{Op: kvapi.Append, Key: key, Value: value})
}

func (ck *Clerk) insist(command kvapi.Command) kvapi.Result {
	ctx := context.Background()
	for {
		switch result, err := ck.Do(ctx, command); {
		case err == nil:
			return result
		case errors.Is(err, kvapi.ErrNotSent) && errors.Is(err, kvapi.QuotaExceeded):
			rsm.Pause(ctx, roundPause) // until some other session ends
		case errors.Is(err, kvapi.SessionExpired) && command.Op == kvapi.Get:
			// A read that runs twice does no harm.
		default:
			panic(fmt.Errorf("kvraft: %s %.40q: %w", command.Op, command.Key, err))
		}
	}
}
