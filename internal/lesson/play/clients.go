package play

import (
	"context"
	"errors"
	"slices"

	"github.com/raftlab/raftlab/internal/lesson/reference"
	"github.com/raftlab/raftlab/kvraft/kvapi"
	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/lab/adapt"
	"github.com/raftlab/raftlab/lab/script"
)

func (pl *player) Serve(step script.Step) {
	switch step := step.(type) {
	case script.Client:
		pl.ensureClient(step)
	case script.Register:
		pl.register(step)
	case script.Call:
		pl.liveClient(step.Client).do(step.Command, step.At)
	case script.Retry:
		pl.liveClient(step.Client).retry(step.Seq, step.At)
	case script.Send:
		pl.liveClient(step.Client).sendOnce(step.Request, step.At)
	case script.Manage:
		pl.liveClient(step.Client).manageSession(step.Op, step.At)
	case script.Expire:
		at := pl.Awake(pl.clients[step.Client].addressee(step.At))
		pl.propose(at, kvapi.Request{Session: pl.clients[step.Client].lastSession(), Command: kvapi.Command{Op: kvapi.Expire}, IdleSince: at.Applied()})
		pl.Finish()
	case script.Quota:
		pl.propose(pl.Awake(step.At), kvapi.Request{Command: kvapi.Command{Op: kvapi.SetQuota, Amount: step.Sessions}})
		pl.Finish()
	default:
		pl.serveGroups(step)
	}
}

func (pl *player) register(step script.Register) {
	pl.ensureClient(step.Client)
	cl := pl.liveClient(step.Name)
	if step.Key != nil {
		cl.turnTo(*step.Key)
	}
	pl.Require(cl.clerk.Session() == 0, "%s has session %v already", cl.Name, cl.clerk.Session())
	cl.giveUpAll()
	clerk := cl.clerk
	cl.run(task{at: step.At}, func(ctx context.Context) error {
		_, err := clerk.Open(ctx)
		return err
	})
}

// retry stops waiting for the last attempt, and makes another. A command that was
// never sent, as when the clerk could open no session, is given to the clerk again.
func (cl *client) retry(seq int64, at string) {
	clerk, unfinished := cl.clerk, cl.clerk.Unfinished()
	if seq == 0 && len(unfinished) == 0 && cl.unsent != nil {
		cl.do(*cl.unsent, at)
		return
	}
	cl.player.Require(seq != 0 || len(unfinished) > 0, "%s has no unfinished request to retry", cl.Name)
	i := slices.IndexFunc(unfinished, func(r kvapi.Request) bool { return seq == 0 || r.Seq == seq })
	cl.player.Require(i >= 0, "%s has no unfinished request number %d to retry", cl.Name, seq)
	op := cl.operations[identityOf(unfinished[i])]
	cl.giveUp(op)
	cl.run(task{at: at, op: op}, func(ctx context.Context) error {
		_, err := clerk.Resume(ctx, unfinished[i])
		return err
	})
}

// call enters a command in the history. All that have one business key are one operation.
func (cl *client) call(command kvapi.Command) *lab.Operation {
	if command.Value == "" || command.Op == kvapi.Put || command.Op == kvapi.Append {
		return cl.Call(reference.Input(command))
	}
	key, orders := command.Value, cl.player.orders
	if orders[key] == nil {
		command.Value = ""
		orders[key] = cl.Call(reference.Input(command))
	}
	return orders[key]
}

// do gives the clerk a new command.
func (cl *client) do(command kvapi.Command, at string) {
	cl.turnTo(command.Key)
	by, clerk, e := cl.shardClerk, cl.clerk, task{at: cl.addressee(at), op: cl.call(command)}
	by.unsent = nil
	cl.run(e, func(ctx context.Context) error {
		result, err := clerk.Do(ctx, command)
		if errors.Is(err, kvapi.ErrNotSent) {
			cl.player.post(func() {
				if by.clerk == clerk { // or else the client has crashed, and forgotten it
					by.unsent = &command
				}
				cl.neverSent(e.op, adapt.Output(result, err), err)
			})
		}
		return err
	})
}

func (cl *client) manageSession(op kvapi.Op, at string) {
	cl.player.Require(cl.clerk.Session() != 0, "%s has no session", cl.Name)
	work := cl.clerk.KeepAlive
	if op == kvapi.Close {
		work = cl.clerk.Close
	}
	cl.run(task{at: at}, work)
}

// sendOnce goes round the clerk, to make an attempt that no clerk would.
func (cl *client) sendOnce(request kvapi.Request, at string) {
	if request.Command.Op != kvapi.Status {
		cl.turnTo(request.Command.Key)
	}
	if request.Command.Op != kvapi.Read {
		request.Session = cl.lastSession()
	}
	e := task{at: cl.addressee(at), op: cl.operations[identityOf(request)]}
	if e.op == nil && request.Command.Op != kvapi.Status && request.Validate() == nil {
		e.op = cl.call(request.Command)
	}
	send := cl.direct
	cl.run(e, func(ctx context.Context) error {
		_, err := send(ctx, request)
		return err
	})
}

func (pl *player) liveClient(name string) *client {
	pl.Require(pl.clients[name].clerk != nil, "%s is down", name)
	return pl.clients[name]
}

// lastSession returns the session that the client had last, live or not.
func (cl *client) lastSession() kvapi.SessionID {
	cl.player.Require(cl.session != 0, "%s has never had a session", cl.Name)
	return cl.session
}
