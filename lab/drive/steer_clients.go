package drive

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/raftlab/raftlab/internal/lab/fault"
	"github.com/raftlab/raftlab/kvraft/kvapi"
	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/lab/script"
	"github.com/raftlab/raftlab/labrpc"
	lin "github.com/raftlab/raftlab/linearizability"
)

// steeredClerk is a clerk that retries by itself, made to retry when the script says.
type steeredClerk struct {
	*Clerk
	// at is the one server of a store that its requests reach. While that is nil they wait.
	at      *lab.Server
	waiting []*labrpc.Packet
	// told is the last operation whose answer has been noted.
	told *lab.Operation
}

func (c *steeredClerk) steer(p *labrpc.Packet, isToController bool) labrpc.Fate {
	switch {
	case c.at == nil:
		c.waiting = append(c.waiting, p)
		return labrpc.Hold
	case p.To != c.at.Name && !isToController:
		return labrpc.Drop
	}
	return labrpc.Pass
}

// noteLosses ends a client's attempt once a fault of the script's has hit it,
// and forgets a leader that the script has crashed.
func (s *steering) noteLosses(e *record.Event) {
	if e.Kind == record.Crash {
		s.chosen = Without(s.chosen, s.Server(e.Node))
	}
	if e.Kind != record.Lost && e.Kind != record.Held || e.Message.CopyOf != 0 {
		return
	}
	for _, c := range s.clients {
		if c.at != nil && (e.Node == c.Name && e.Peer == c.at.Name || e.Node == c.at.Name && e.Peer == c.Name) {
			c.at = nil
		}
	}
}

func (s *steering) Serve(step script.Step) {
	switch step := step.(type) {
	case script.Client:
		s.declare(step.Name)
	case script.Register:
		s.open(s.declare(step.Name), step.At)
	case script.Call:
		s.call(s.clients[step.Client], step.Command, step.At)
	case script.Send: // a read
		s.call(s.clients[step.Client], kvapi.Command{Op: kvapi.Get, Key: step.Request.Command.Key}, step.At)
	case script.Retry:
		s.retry(s.clients[step.Client], step.At)
	case script.Manage:
		s.skip("the lab cannot make a clerk do that")
	default:
		s.serveGroups(step)
	}
}

func (s *steering) declare(name string) *steeredClerk {
	if s.clients[name] == nil {
		s.clients[name] = &steeredClerk{Clerk: s.store.namedClerk(name)}
		s.Emit(record.Event{Kind: record.Note, Node: name, Text: "has a new clerk"}) // which may send nothing for a while
		// As a clerk of the reference's would, but before a line of the script can hit the registration.
		if s.Leader() != nil {
			s.open(s.clients[name], "")
		}
	}
	return s.clients[name]
}

func (s *steering) open(c *steeredClerk, at string) {
	if s.Impl.Sessions && c.Open == nil {
		s.Note("a clerk opens its session with its first command, so %s reads a key of no interest", c.Name)
		c.Start(s.store.Read(fillerKey))
		s.attempt(c, s.Named(at))
	}
}

const (
	fillerKey  = "filler"
	labsClient = "the-lab"
)

func (s *steering) writeFiller(at *lab.Server) {
	s.call(s.declare(labsClient), kvapi.Command{Op: kvapi.Put, Key: fillerKey, Value: "x"}, at.Name)
}

func (s *steering) call(c *steeredClerk, command kvapi.Command, at string) {
	if c.Busy() {
		s.attempt(c, s.serverFor(c.Open.Input.Key, at))
		s.Require(!c.Busy(), "%s has had no answer to %v, and a clerk makes one call at a time", c.Name, c.Open.Input)
	}
	input := lin.Input{Kind: lin.Kind(command.Op), Key: command.Key, Value: command.Value, Amount: command.Amount}
	switch {
	case command.Op == kvapi.Get:
		input = s.store.Read(command.Key)
	case command.Op == kvapi.Add && !s.Sums:
		input, s.summed[command.Key] = lin.Input{Kind: lin.Append, Key: command.Key, Value: fmt.Sprintf("%+d", command.Amount)}, true
		s.Note("this store has no add, so %s appends %q, and the lab sums what is read", c.Name, input.Value)
	}
	if s.Impl.Versioned {
		s.startVersioned(c, input)
	} else {
		c.Start(input)
	}
	s.attempt(c, s.serverFor(command.Key, at))
}

// serverFor returns the server that a step names, or else the leader of those that hold a key.
func (s *steering) serverFor(key, at string) *lab.Server {
	if at == "" && s.Script.Groups.Count > 0 {
		at = s.ownerOf(key)
	}
	return s.Named(cmp.Or(at, script.Leader))
}

func (s *steering) retry(c *steeredClerk, at string) {
	if !c.Busy() {
		s.skip(c.Name + " has its answer already")
		return
	}
	// A clerk may wait on a call for good, so one that the script holds fails, and a copy stays.
	for _, p := range s.Moves().Held(fault.Selector{From: []string{c.Name}}) {
		if p.CopyOf == 0 && !slices.Contains(c.waiting, p) {
			s.Net.Duplicate(p)
			s.Net.Drop(p)
		}
	}
	s.attempt(c, s.serverFor(c.Open.Input.Key, at))
}

// attempt lets the clerk reach one server, until it has its answer or meets a fault.
// That may be after the step, as when a server of the reference's waits for a majority.
func (s *steering) attempt(c *steeredClerk, at *lab.Server) {
	s.Net.Drop(c.waiting...)
	c.at, c.waiting = at, nil
	s.awaitAttempt(c)
	s.Finish()
}

func (s *steering) awaitAttempt(c *steeredClerk) {
	s.Await(2*Timeout, func() bool { return c.at == nil || !c.Busy() })
	if op := c.Open; op != nil && op.Returned && op != c.told && op.Input.Key != fillerKey {
		c.told = op
		answer := lin.Operation{Input: op.Input, Output: op.Output}.String()
		if op.Input.Kind == lin.Append && op.Output.Value != "" { // the warm-up's Append returns one
			answer += fmt.Sprintf(", with the old value %v", kvapi.Result{Value: op.Output.Value})
		}
		s.Note("%s gets an answer: %s", c.Name, answer)
	}
}
