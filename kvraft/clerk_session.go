package kvraft

import (
	"context"
	"errors"
	"fmt"

	"github.com/raftlab/raftlab/kvraft/kvapi"
)

// Open returns the clerk's session, and opens one if it has none. [Clerk.Do]
// does this by itself.
func (ck *Clerk) Open(ctx context.Context) (kvapi.SessionID, error) {
	if err := ck.opening.take(ctx); err != nil {
		return 0, err
	}
	defer ck.opening.release()
	err := ck.ensureSession(ctx)
	return ck.Session(), err
}

// Session returns the clerk's session, or 0 if it has none.
func (ck *Clerk) Session() kvapi.SessionID {
	ck.mu.Lock()
	defer ck.mu.Unlock()
	return ck.session
}

func (ck *Clerk) ensureSession(ctx context.Context) error {
	if ck.Session() != 0 {
		return nil
	}
	id, err := ck.newID(ctx)
	if err != nil {
		return fmt.Errorf("cannot open a session: %w", err)
	}
	if id == 0 {
		return errors.New("cannot open a session: its id is 0")
	}
	ck.mu.Lock()
	defer ck.mu.Unlock()
	ck.session = id
	return nil
}

// newID may retry freely: a Register that runs twice leaves a spare, empty
// session, which expires like any other.
func (ck *Clerk) newID(ctx context.Context) (kvapi.SessionID, error) {
	if ck.options.ChooseID != nil {
		return ck.options.ChooseID(), nil
	}
	reply, err := ck.transport(ctx, kvapi.Request{Command: kvapi.Command{Op: kvapi.Register}, Window: ck.options.Window})
	return reply.Session, failure(reply, err)
}

// dropSession abandons the open requests of a session that has ended. To carry
// them into a new one could run them a second time.
func (ck *Clerk) dropSession(id kvapi.SessionID) {
	ck.mu.Lock()
	defer ck.mu.Unlock()
	if ck.session == id {
		ck.session, ck.lastSeq, ck.open = 0, 0, nil
	}
}

// KeepAlive tells the cluster that the session is still wanted. A client that
// may go longer than the idle limit between commands should call it meanwhile.
// The error [kvapi.SessionExpired] means that it came too late.
func (ck *Clerk) KeepAlive(ctx context.Context) error {
	return ck.manage(ctx, kvapi.KeepAlive)
}

// Close ends the session, and frees its row of the table. The outcome of a
// request that is still open stays unknown.
func (ck *Clerk) Close(ctx context.Context) error {
	if err := ck.manage(ctx, kvapi.Close); !errors.Is(err, kvapi.SessionExpired) {
		return err
	}
	return nil // it is gone, perhaps by an earlier attempt
}

func (ck *Clerk) manage(ctx context.Context, op kvapi.Op) error {
	id := ck.Session()
	if id == 0 {
		return kvapi.SessionExpired
	}
	err := failure(ck.transport(ctx, kvapi.Request{Session: id, Command: kvapi.Command{Op: op}}))
	if errors.Is(err, kvapi.SessionExpired) || err == nil && op == kvapi.Close {
		ck.dropSession(id)
	}
	return err
}

// Status asks whether request (s, q) has run, without running it. It returns
// the result, or the error [kvapi.NotSoFar], or one that leaves it unknown.
func (ck *Clerk) Status(ctx context.Context, s kvapi.SessionID, q int64) (kvapi.Result, error) {
	reply, err := ck.transport(ctx, kvapi.Request{Session: s, Seq: q, Command: kvapi.Command{Op: kvapi.Status}})
	return reply.Result, failure(reply, err)
}
