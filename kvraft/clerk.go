package kvraft

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/raftlab/raftlab/kvraft/kvapi"
	"github.com/raftlab/raftlab/kvraft/rsm"
)

// ClerkOptions tunes a clerk. The zero value gives a registered serial session
// that is not saved anywhere.
type ClerkOptions struct {
	// Window, if above 0, lets that many calls of Do be under way at once.
	Window int
	// ChooseID is for servers with the last-sequence policy. In place of a
	// Register, it returns an id that no client has ever used, and not 0.
	ChooseID func() kvapi.SessionID
	// SessionlessReads sends each Get as a Read, which a server with ReadIndex
	// answers without a log entry.
	SessionlessReads bool

	// Save is given the clerk's state before each new request is first sent,
	// and must have made it durable when it returns. If it fails, the request
	// is not sent, and Save is called again with a state that leaves it out.
	// If that fails too the outcome is unknown, for either state may have been
	// stored, and a clerk restarted from the first would send the request.
	Save func(state []byte) error
	// Saved is the last state that Save was given before a restart.
	Saved []byte
}

// Clerk is the client of the service. It is safe for concurrent use: calls for
// which the session has no room wait their turn.
type Clerk struct {
	transport Transport
	options   ClerkOptions
	opening   turn // to open a request

	mu      sync.Mutex
	session kvapi.SessionID // 0 while there is none
	lastSeq int64
	open    []*call // the requests with no answer yet, oldest first
}

// call is one request, through all its attempts.
type call struct {
	request kvapi.Request
	saving  bool // it may not be sent yet; guarded by the clerk's mu
	sending turn
	reply   kvapi.Reply // the final answer, once it has a Code; guarded by sending
}

// NewClerk is [MakeClerk] with options and any transport. It fails if the
// options make no sense or the saved state is damaged.
func NewClerk(transport Transport, options ClerkOptions) (*Clerk, error) {
	if err := (kvapi.Request{Command: kvapi.Command{Op: kvapi.Register}, Window: options.Window}).Validate(); err != nil {
		return nil, fmt.Errorf("kvraft: %w", err)
	}
	if options.Window > 0 && options.ChooseID != nil {
		return nil, errors.New("kvraft: a window needs a registered session, not a chosen id")
	}
	ck := &Clerk{transport: transport, options: options, opening: newTurn()}
	if len(options.Saved) > 0 {
		if err := ck.restore(options.Saved); err != nil {
			return nil, fmt.Errorf("kvraft: %w", err)
		}
	}
	return ck, nil
}

// Do runs a business command at most once. A refusal by the business rules is
// a result, not an error. An error wraps [kvapi.ErrNotSent] or
// [kvapi.ErrOutcomeUnknown].
//
// If ctx ends first, the request stays open: see [Clerk.Resume]. If the session
// has expired, the next command opens another, but this one is never sent again.
func (ck *Clerk) Do(ctx context.Context, command kvapi.Command) (kvapi.Result, error) {
	if err := command.Validate(); err != nil {
		return notSent(err)
	}
	if !command.Op.IsBusiness() {
		return notSent(fmt.Errorf("%w: %s is not a business operation", kvapi.Malformed, command.Op))
	}
	if command.Op == kvapi.Get && ck.options.SessionlessReads {
		command.Op = kvapi.Read
		return outcome(ck.transport(ctx, kvapi.Request{Command: command}))
	}
	c, err := ck.begin(ctx, command)
	switch {
	case errors.Is(err, errMayBeSaved):
		return outcome(kvapi.Reply{}, err)
	case err != nil:
		return notSent(err)
	}
	return outcome(ck.finish(ctx, c))
}

// begin gives command its identity. That happens here and nowhere else, so no
// retry can come to have another.
func (ck *Clerk) begin(ctx context.Context, command kvapi.Command) (*call, error) {
	if err := ck.opening.take(ctx); err != nil {
		return nil, err
	}
	defer ck.opening.release()
	for {
		if err := ck.ensureSession(ctx); err != nil {
			return nil, err
		}
		switch c, inTheWay := ck.tryOpen(command); {
		case c != nil:
			return c, ck.save(c)
		case inTheWay != nil:
			if _, err := ck.finish(ctx, inTheWay); err != nil {
				return nil, fmt.Errorf("request %d has to finish first: %w", inTheWay.request.Seq, err)
			}
		}
	}
}

// tryOpen returns a new call, or else the call that leaves no room for one.
// It returns neither if the session has just ended.
func (ck *Clerk) tryOpen(command kvapi.Command) (c, inTheWay *call) {
	ck.mu.Lock()
	defer ck.mu.Unlock()
	if ck.session == 0 {
		return nil, nil
	}
	acked := ck.lastSeq
	if len(ck.open) > 0 {
		acked = ck.open[0].request.Seq - 1
	}
	if ck.lastSeq-acked >= int64(max(ck.options.Window, 1)) {
		return nil, ck.open[0]
	}
	ck.lastSeq++
	request := kvapi.Request{Session: ck.session, Seq: ck.lastSeq, Command: command}
	if ck.options.Window > 0 {
		request.Acked = acked
	}
	c = ck.addCall(request)
	c.saving = ck.options.Save != nil
	return c, nil
}

func (ck *Clerk) addCall(request kvapi.Request) *call {
	c := &call{request: request, sending: newTurn()}
	ck.open = append(ck.open, c)
	return c
}

// finish sends c unless it has its final answer. After an error it is still open.
func (ck *Clerk) finish(ctx context.Context, c *call) (kvapi.Reply, error) {
	if err := c.sending.take(ctx); err != nil {
		return kvapi.Reply{}, err
	}
	defer c.sending.release()
	if c.reply.Code != "" {
		return c.reply, nil
	}
	reply, err := ck.transport(ctx, c.request)
	if err != nil {
		return kvapi.Reply{}, err
	}
	switch reply.Code {
	case kvapi.OK, kvapi.ResultForgotten, kvapi.IdentityConflict:
		ck.removeCall(c)
	case kvapi.SessionExpired:
		ck.dropSession(c.request.Session)
	default:
		return kvapi.Reply{}, reply.Code // it speaks for one attempt, and another may yet run
	}
	c.reply = reply
	return reply, nil
}

func (ck *Clerk) removeCall(c *call) {
	ck.mu.Lock()
	defer ck.mu.Unlock()
	ck.open = slices.DeleteFunc(ck.open, func(other *call) bool { return other == c })
}

// outcome is the verdict on a request that has been sent or saved. Whatever
// went wrong, some copy of it may get through.
func outcome(reply kvapi.Reply, err error) (kvapi.Result, error) {
	if err = failure(reply, err); err != nil {
		return kvapi.Result{}, fmt.Errorf("%w: %w", kvapi.ErrOutcomeUnknown, err)
	}
	return reply.Result, nil
}

func notSent(cause error) (kvapi.Result, error) {
	return kvapi.Result{}, fmt.Errorf("%w: %w", kvapi.ErrNotSent, cause)
}

// failure makes one error of no answer and an answer other than OK.
func failure(reply kvapi.Reply, err error) error {
	if err == nil && reply.Code != kvapi.OK {
		return reply.Code
	}
	return err
}

// turn is a lock that may be held across a call, since waiting for it can be
// cancelled.
type turn chan struct{}

func newTurn() turn { return make(turn, 1) }

func (t turn) take(ctx context.Context) error {
	if rsm.Ended(ctx) {
		return ctx.Err()
	}
	select {
	case t <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (t turn) release() { <-t }
