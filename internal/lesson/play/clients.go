package play

import (
	"context"
	"errors"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/raftlab/raftlab/internal/lesson/reference"
	"github.com/raftlab/raftlab/kvraft/kvapi"
	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/lab/adapt"
)

var (
	clientName = regexp.MustCompile(`^\pL[\pL\pN_-]*$`)
	// reserved is what could be mistaken for a client in an expect line.
	reserved = regexp.MustCompile(`^(n\d+|all|not|linearizable|invariants|broken|effects)$`)
)

// declare reads "NAME [window N]".
func (p *parser) declare() (name string, window int) {
	name = strings.ToLower(p.text("name of the client"))
	switch {
	case slices.Contains(p.clients, name):
		p.Failf("there is a client called %s already", name)
	case !clientName.MatchString(name) || reserved.MatchString(name) || slices.Contains(p.verbs, name) ||
		slices.Contains(slices.Concat(p.serverNames(), p.script.groupNames(), p.script.administrators()), name):
		p.Failf("%q cannot name a client; choose a plain word with no other meaning, such as alice", name)
	case p.repeats > 1:
		p.Failf("a client is declared only once, so this line cannot be repeated")
	case len(p.clients) == maxClients:
		p.Failf("a script may have at most %d clients", maxClients)
	}
	p.clients = append(p.clients, name)
	if p.Accept("window") {
		window = int(p.Int("window", 1, kvapi.MaxWindow))
		if p.script.lastSequence {
			p.Failf("the last-sequence policy has no windows")
		}
	}
	return name, window
}

func parseClient(p *parser) action {
	name, window := p.declare()
	return func(pl *player) { pl.ensureClient(name, window) }
}

func parseRegister(p *parser) action {
	name, window := p.Peek(0), 0
	if !slices.Contains(p.clients, name) || p.Peek(1) == "window" {
		name, window = p.declare()
	} else {
		p.Accept(name)
	}
	key := ""
	if p.script.groups > 0 {
		if !p.Accept("for") {
			p.Failf(`a session belongs to one shard, so name a key of it: "register %s for KEY"`, name)
		}
		key = p.text("key")
	}
	at := p.target()
	return func(pl *player) {
		pl.ensureClient(name, window)
		cl := pl.liveClient(name)
		cl.turnTo(key)
		pl.require(cl.clerk.Session() == 0, "%s has session %v already", name, cl.clerk.Session())
		cl.giveUpAll()
		clerk := cl.clerk
		cl.run(task{at: at}, func(ctx context.Context) error {
			_, err := clerk.Open(ctx)
			return err
		})
	}
}

// parseRetry stops waiting for the last attempt, and makes another.
func parseRetry(p *parser) action {
	name, q := p.client(), int64(0)
	if p.More() && p.Peek(0) != "at" {
		q = p.Int("sequence number", 1, math.MaxInt64)
	}
	at := p.target()
	return func(pl *player) {
		cl := pl.liveClient(name)
		clerk, unfinished := cl.clerk, cl.clerk.Unfinished()
		i := slices.IndexFunc(unfinished, func(r kvapi.Request) bool { return q == 0 || r.Seq == q })
		pl.require(i >= 0, "%s has no such unfinished request to retry", name)
		op := cl.operations[identityOf(unfinished[i])]
		cl.giveUp(op)
		cl.run(task{at: at, op: op}, func(ctx context.Context) error {
			_, err := clerk.Resume(ctx, unfinished[i])
			return err
		})
	}
}

var businessOps = []string{"get", "put", "append", "add", "withdraw"}

// parseClientLine reads a line that begins with a client's name.
func parseClientLine(p *parser, name string) action {
	switch op := p.OneOf("operation", append([]string{"read", "send", "status", "keep-alive", "close"}, businessOps...)...); op {
	case "read":
		return sendOnce(name, kvapi.Request{Command: p.command(op)}, p.target())
	case "send":
		request := kvapi.Request{Seq: p.Int("sequence number", math.MinInt64, math.MaxInt64)}
		request.Command = p.command(p.OneOf("operation", businessOps...))
		if p.Accept("acked") {
			request.Acked = p.Int("watermark", math.MinInt64, math.MaxInt64)
		}
		return sendOnce(name, request, p.target())
	case "status":
		q := p.Int("sequence number", math.MinInt64, math.MaxInt64)
		return sendOnce(name, kvapi.Request{Seq: q, Command: p.command(op)}, p.target())
	case "keep-alive", "close":
		return manageSession(name, kvapi.Op(op), p.target())
	default:
		return do(name, p.command(op), p.target())
	}
}

func (p *parser) command(op string) kvapi.Command {
	command := kvapi.Command{Op: kvapi.Op(op)}
	switch command.Op {
	case kvapi.Get, kvapi.Read:
		command.Key = p.text("key")
	case kvapi.Put, kvapi.Append:
		command.Key, command.Value = p.text("key"), p.text("value")
		if p.written += len(command.Value) * p.repeats; p.written > maxWritten {
			p.Failf("a script may write at most %d KiB of values", maxWritten>>10)
		}
	case kvapi.Add, kvapi.Withdraw:
		command.Key, command.Amount = p.text("key"), p.Int("amount", math.MinInt64, math.MaxInt64)
		if p.Accept("for") && p.needVersion2("for") {
			command.Value = p.text("business key")
			if other, used := p.orders[command.Value]; used && other != command || command.Value == "" {
				p.Failf("a business key names one command, and is not empty")
			}
			p.orders[command.Value] = command
		}
	default:
	}
	return command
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
func do(name string, command kvapi.Command, at string) action {
	return func(pl *player) {
		cl := pl.liveClient(name)
		cl.turnTo(command.Key)
		clerk, e := cl.clerk, task{at: cl.addressee(at), op: cl.call(command)}
		cl.run(e, func(ctx context.Context) error {
			result, err := clerk.Do(ctx, command)
			if errors.Is(err, kvapi.ErrNotSent) {
				pl.post(func() { cl.neverSent(e.op, adapt.Output(result, err), err) })
			}
			return err
		})
	}
}

func manageSession(name string, op kvapi.Op, at string) action {
	return func(pl *player) {
		cl := pl.liveClient(name)
		pl.require(cl.clerk.Session() != 0, "%s has no session", name)
		work := cl.clerk.KeepAlive
		if op == kvapi.Close {
			work = cl.clerk.Close
		}
		cl.run(task{at: at}, work)
	}
}

// sendOnce goes round the clerk, to make an attempt that no clerk would.
func sendOnce(name string, request kvapi.Request, at string) action {
	return func(pl *player) {
		cl, request := pl.liveClient(name), request
		if request.Command.Op != kvapi.Status {
			cl.turnTo(request.Command.Key)
		}
		if request.Command.Op != kvapi.Read {
			request.Session = pl.sessionOf(name)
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
}

func (pl *player) liveClient(name string) *client {
	pl.require(pl.isUp(name), "%s is down", name)
	return pl.clients[name]
}

// sessionOf returns the session that the client had last, live or not.
func (pl *player) sessionOf(name string) kvapi.SessionID {
	id := pl.clients[name].session
	pl.require(id != 0, "%s has never had a session", name)
	return id
}
