package kvraft

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/raftlab/raftlab/kvraft/codec"
	"github.com/raftlab/raftlab/kvraft/kvapi"
)

var clerkFormat = codec.Format{Name: "saved clerk", Version: 1}

var errMayBeSaved = errors.New("the request may be in the stored state, and a clerk restarted from that would send it")

// Unfinished returns the requests that have no answer yet, oldest first. After
// a restart they are those that were open at the last save. One of them may
// have finished since, and then to resume it only fetches its result again.
func (ck *Clerk) Unfinished() []kvapi.Request {
	ck.mu.Lock()
	defer ck.mu.Unlock()
	var requests []kvapi.Request
	for _, c := range ck.open {
		if !c.saving {
			requests = append(requests, c.request)
		}
	}
	return requests
}

// Resume carries on with an unfinished request, under the identity that it has,
// and returns what [Clerk.Do] would have. When an unfinished request leaves no
// room for a new one, Do resumes it unasked, and its result is discarded.
func (ck *Clerk) Resume(ctx context.Context, request kvapi.Request) (kvapi.Result, error) {
	ck.mu.Lock()
	at := slices.IndexFunc(ck.open, func(c *call) bool { return c.request == request && !c.saving })
	if at < 0 {
		ck.mu.Unlock()
		return kvapi.Result{}, fmt.Errorf("%w: request %d of %v is not open", kvapi.ErrOutcomeUnknown, request.Seq, request.Session)
	}
	c := ck.open[at]
	ck.mu.Unlock()
	return outcome(ck.finish(ctx, c))
}

// save writes the new call c ahead of its first attempt. If it came after, a
// crash in between would leave a request that may run and that nobody remembers.
func (ck *Clerk) save(c *call) error {
	if ck.options.Save == nil {
		return nil
	}
	err := ck.options.Save(ck.encode())
	if err == nil {
		ck.mu.Lock()
		defer ck.mu.Unlock()
		c.saving = false
		return nil
	}
	// A save can fail after it has stored the state, as when only its fsync
	// does. So c is gone for certain only once a state without it is saved.
	ck.withdraw(c)
	if ck.options.Save(ck.encode()) != nil {
		return fmt.Errorf("cannot save the clerk: %w; %w", err, errMayBeSaved)
	}
	return fmt.Errorf("cannot save the clerk: %w", err)
}

// withdraw takes back the latest call, which has never been sent.
func (ck *Clerk) withdraw(c *call) {
	ck.removeCall(c)
	ck.mu.Lock()
	defer ck.mu.Unlock()
	if ck.session == c.request.Session {
		ck.lastSeq-- // or the next request would leave a gap
	}
}

func (ck *Clerk) encode() []byte {
	ck.mu.Lock()
	defer ck.mu.Unlock()
	w := clerkFormat.NewWriter()
	w.Int(int64(ck.options.Window))
	w.ID(ck.session)
	w.Int(ck.lastSeq)
	w.Count(len(ck.open))
	for _, c := range ck.open {
		w.Int(c.request.Seq)
		w.Int(c.request.Acked)
		w.Command(c.request.Command)
	}
	return w.Seal()
}

func (ck *Clerk) restore(data []byte) error {
	r, err := clerkFormat.Open(data)
	if err != nil {
		return err
	}
	if window := r.Int(); window != int64(ck.options.Window) {
		return fmt.Errorf("the clerk was saved with window %d, not %d", window, ck.options.Window)
	}
	ck.session, ck.lastSeq = r.ID(), r.Int()
	for range r.Count() {
		ck.addCall(kvapi.Request{Session: ck.session, Seq: r.Int(), Acked: r.Int(), Command: r.Command()})
	}
	return r.Close()
}
