package script

import (
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/raftlab/raftlab/internal/lab/lazy"
	"github.com/raftlab/raftlab/kvraft/kvapi"
)

const (
	maxClients = 32
	maxWritten = 64 << 10 // bytes, in all puts and appends
)

// The steps of clients, and of their sessions.
type (
	// Client declares a client with no session yet.
	Client struct {
		Name   string
		Window int
	}
	// Register opens a session, and declares its client if that is new. With
	// groups, the session is in the shard of a key.
	Register struct {
		Client
		Key *string
		At  string
	}
	// Call gives a client's clerk a new command. The Value of an add or a withdraw is its business key.
	Call struct {
		Client  string
		Command kvapi.Command
		At      string
	}
	// Retry makes another attempt at an unfinished request: the oldest, unless Seq says which.
	Retry struct {
		Client string
		Seq    int64
		At     string
	}
	// Send makes one attempt without the clerk's knowledge: a read outside the
	// session, a question after a request's status, or a command under any number.
	Send struct {
		Client  string
		Request kvapi.Request
		At      string
	}
	// Manage keeps a client's session alive, or closes it.
	Manage struct {
		Client string
		Op     kvapi.Op
		At     string
	}
	// Expire has the leader propose to end a client's session, as it would an idle one.
	Expire struct{ Client, At string }
	// Quota has the leader propose a limit on live sessions.
	Quota struct {
		Sessions int64
		At       string
	}
)

func (s Client) String() string { return spaced("client", s.Name, after("window", s.Window)) }
func (s Call) String() string   { return spaced(s.Client, showCommand(s.Command), after("at", s.At)) }
func (s Retry) String() string  { return spaced("retry", s.Client, after("", s.Seq), after("at", s.At)) }
func (s Manage) String() string { return spaced(s.Client, string(s.Op), after("at", s.At)) }
func (s Expire) String() string { return spaced("expire", s.Client, after("at", s.At)) }
func (s Quota) String() string  { return spaced("quota", number(s.Sessions), after("at", s.At)) }

func (s Register) String() string {
	key := ""
	if s.Key != nil {
		key = "for " + quoted(*s.Key)
	}
	return spaced("register", s.Name, after("window", s.Window), key, after("at", s.At))
}

func (s Send) String() string {
	request := spaced("send", number(s.Request.Seq), showCommand(s.Request.Command), after("acked", s.Request.Acked))
	switch s.Request.Command.Op {
	case kvapi.Read:
		request = showCommand(s.Request.Command)
	case kvapi.Status:
		request = "status " + number(s.Request.Seq)
	default:
	}
	return spaced(s.Client, request, after("at", s.At))
}

func number(n int64) string { return strconv.FormatInt(n, 10) }

func showCommand(c kvapi.Command) string {
	line := spaced(string(c.Op), quoted(c.Key))
	switch {
	case c.Op == kvapi.Get || c.Op == kvapi.Read:
		return line
	case c.Op == kvapi.Put || c.Op == kvapi.Append:
		return spaced(line, quoted(c.Value))
	case c.Value != "":
		return spaced(line, number(c.Amount), "for", quoted(c.Value))
	}
	return spaced(line, number(c.Amount))
}

func init() {
	maps.Copy(actions, map[string]func(*parser) Step{
		"client":   func(p *parser) Step { return p.declare() },
		"expire":   func(p *parser) Step { return Expire{p.client(), p.target()} },
		"register": (*parser).register,
		"retry":    (*parser).retry,
		"quota":    (*parser).quota,
	})
}

var (
	clientName = lazy.Regexp(`^\pL[\pL\pN_-]*$`)
	// reserved is what could be mistaken for a client in an expect line.
	reserved = lazy.Regexp(`^(n\d+|all|not|linearizable|invariants|broken|effects)$`)
)

// declare reads "NAME [window N]".
func (p *parser) declare() Client {
	s, c := p.script, Client{Name: strings.ToLower(p.text("name of the client"))}
	switch {
	case slices.Contains(s.Clients, c.Name):
		p.Failf("there is a client called %s already", c.Name)
	case !clientName().MatchString(c.Name) || reserved().MatchString(c.Name) || s.Groups.Count > 0 && c.Name == Admin ||
		slices.Contains(slices.Concat(s.ServerNames(), s.GroupNames()), c.Name):
		p.Failf("%q cannot name a client; choose a plain word with no other meaning, such as alice", c.Name)
	case p.repeats > 1:
		p.Failf("a client is declared only once, so this line cannot be repeated")
	case len(s.Clients) == maxClients:
		p.Failf("a script may have at most %d clients", maxClients)
	}
	if s.Clients = append(s.Clients, c.Name); p.Accept("window") {
		if c.Window = int(p.Int("window", 1, kvapi.MaxWindow)); s.ChoosesIDs() {
			p.Failf("the last-sequence policy has no windows")
		}
	}
	return c
}

func (p *parser) register() Step {
	var r Register
	if slices.Contains(p.script.Clients, p.Peek(0)) && p.Peek(1) != "window" {
		r.Name = p.client()
	} else {
		r.Client = p.declare()
	}
	if p.script.Groups.Count > 0 {
		if !p.Accept("for") {
			p.Failf(`a session belongs to one shard, so name a key of it: "register %s for KEY"`, r.Name)
		}
		r.Key = new(p.text("key"))
	}
	r.At = p.target()
	return r
}

func (p *parser) retry() Step {
	r := Retry{Client: p.client()}
	if p.More() && p.Peek(0) != "at" {
		r.Seq = p.Int("sequence number", 1, math.MaxInt64)
	}
	r.At = p.target()
	return r
}

func (p *parser) quota() Step {
	p.refuseWithGroups(true, "a quota")
	return Quota{p.anyInt("quota"), p.target()}
}

func (p *parser) anyInt(what string) int64 { return p.Int(what, math.MinInt64, math.MaxInt64) }

var (
	businessOperations = []string{"get", "put", "append", "add", "withdraw"}
	clientOperations   = append([]string{"read", "send", "status", "keep-alive", "close"}, businessOperations...)
)

// clientsLine reads what follows a client's name.
func (p *parser) clientsLine(client string) Step {
	switch op := kvapi.Op(p.OneOf("operation", clientOperations...)); op {
	case kvapi.Read:
		return Send{client, kvapi.Request{Command: p.command(op)}, p.target()}
	case kvapi.Status:
		return Send{client, kvapi.Request{Seq: p.anyInt("sequence number"), Command: kvapi.Command{Op: op}}, p.target()}
	case "send":
		request := kvapi.Request{Seq: p.anyInt("sequence number"), Command: p.command(kvapi.Op(p.OneOf("operation", businessOperations...)))}
		if p.Accept("acked") {
			request.Acked = p.anyInt("watermark")
		}
		return Send{client, request, p.target()}
	case kvapi.KeepAlive, kvapi.Close:
		return Manage{client, op, p.target()}
	default:
		return Call{client, p.command(op), p.target()}
	}
}

func (p *parser) command(op kvapi.Op) kvapi.Command {
	command := kvapi.Command{Op: op, Key: p.text("key")}
	switch op {
	case kvapi.Put, kvapi.Append:
		command.Value = p.text("value")
		if p.written += len(command.Value) * p.repeats; p.written > maxWritten {
			p.Failf("a script may write at most %d KiB of values", maxWritten>>10)
		}
	case kvapi.Add, kvapi.Withdraw:
		if command.Amount = p.anyInt("amount"); p.Accept("for") {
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
