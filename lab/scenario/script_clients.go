package scenario

import (
	"slices"

	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/lab/internal/fault"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/labrpc"
	lin "github.com/raftlab/raftlab/linearizability"
)

// scriptedClerk is a clerk that retries by itself, made to retry when the script says.
type scriptedClerk struct {
	*clerk
	// at is the one server that its requests reach. While that is nil they wait.
	at      *server
	waiting []*labrpc.Packet
}

func (c *scriptedClerk) steer(p *labrpc.Packet) labrpc.Fate {
	switch {
	case c.at == nil:
		c.waiting = append(c.waiting, p)
		return labrpc.Hold
	case p.To != c.at.Name:
		return labrpc.Drop
	}
	return labrpc.Pass
}

// noteLosses ends a client's attempt once a fault of the script's has hit it,
// and forgets a leader that the script has crashed.
func (s *scripted) noteLosses(e *record.Event) {
	if e.Kind == record.Crash && s.Server(e.Node) == s.chosen {
		s.chosen = nil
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

func unplayableCommand(command string, w *words, contract lab.Contract) string {
	switch {
	case command == "close" || command == "keep-alive":
		return ""
	case !slices.Contains([]string{"get", "put", "append", "add", "withdraw"}, command) || w.Peek(2) == "for":
		return "a clerk has no such call"
	case (command == "add" || command == "withdraw") && !contract.Sessions:
		return "only a starter of raftlab's has " + command
	case command == "append" && contract.Versioned:
		return "this course's store has no Append"
	}
	return ""
}

func (s *scripted) declare(w *words) {
	name := w.next()
	if s.clients[name] == nil {
		s.clients[name] = &scriptedClerk{clerk: s.store.namedClerk(name)}
	}
	if c := s.clients[name]; s.impl.Sessions && c.open == nil && s.Leader() != nil {
		s.Note("a clerk opens its session with its first command, so %s reads a key of no interest", name)
		c.start(s.store.read("filler"))
		s.attempt(c, s.addressee(w))
	}
}

func (s *scripted) command(c *scriptedClerk, w *words) {
	kind := lin.Kind(w.next())
	if kind == "close" || kind == "keep-alive" {
		s.skip("the lab cannot make a clerk do that")
		return
	}
	key, _ := w.Word("")
	input := lin.Input{Kind: kind, Key: key}
	switch kind {
	case lin.Get:
		input = s.store.read(key)
	case lin.Add, lin.Withdraw:
		input.Amount = w.Int("", 0, 0)
	default:
		if input.Value, _ = w.Word(""); s.impl.Versioned {
			input.Kind, input.Version = lin.PutVersioned, s.store.versions[key]
		}
	}
	at := s.addressee(w)
	if c.busy() {
		if s.attempt(c, at); c.busy() {
			s.fail(ImpossibleStep, "%s has had no answer to %v, and a clerk makes one call at a time", c.Name, c.open.Input)
		}
	}
	c.start(input)
	s.attempt(c, at)
}

func (s *scripted) retry(w *words) {
	c := s.clients[w.next()]
	if w.More() && w.Peek(0) != "at" {
		w.next() // the number: there is only one open request
	}
	if !c.busy() {
		s.fail(ImpossibleStep, "%s has no unfinished request", c.Name)
	}
	// A clerk may wait on a call for good, so one that the script holds fails, and a copy stays.
	for _, p := range s.Moves().Held(fault.Selector{From: []string{c.Name}}) {
		if p.CopyOf == 0 && !slices.Contains(c.waiting, p) {
			s.Net.Duplicate(p)
			s.Net.Drop(p)
		}
	}
	s.attempt(c, s.addressee(w))
}

// attempt lets the clerk reach one server, until it has its answer or meets a fault.
func (s *scripted) attempt(c *scriptedClerk, at *server) {
	s.Net.Drop(c.waiting...)
	c.at, c.waiting = at, nil
	s.Await(2*timeout, func() bool { return c.at == nil || !c.busy() })
	c.at = nil
	s.settle()
}
