package script

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/lab/record"
)

type (
	// Expect says that a claim holds now.
	Expect struct{ Claim Claim }
	// Goal says that it holds at the end of the run, wherever the line stands.
	Goal struct{ Claim Claim }
)

func (s Expect) String() string { return fmt.Sprint("expect ", s.Claim) }
func (s Goal) String() string   { return fmt.Sprint("goal ", s.Claim) }

// Claim is one of the types below.
type Claim interface {
	String() string
	claim()
}

type (
	// Linearizable says whether the history so far is.
	Linearizable bool
	// InvariantsHold says that no rule of Raft has broken.
	InvariantsHold struct{}
	// Broken says that a rule has.
	Broken struct{ Rule record.Rule }
	// Effects counts how often state machines have acted on the outside world.
	Effects int
	// Got is the latest answer to reach a client since its last step. One that is not Quoted may be a keyword, such as OK.
	Got struct {
		Client, Answer string
		Quoted         bool
	}
	// State says that some servers have a property. With no Servers, it is about all that are up.
	State struct {
		Servers  []string
		Property Property
		// Of is the key, the client, the index or the name of an entry, where the property is of one.
		Of   string
		Want string
	}
)

func (Linearizable) claim()   {}
func (InvariantsHold) claim() {}
func (Broken) claim()         {}
func (Effects) claim()        {}
func (Got) claim()            {}
func (State) claim()          {}

// Property is something that can be expected of a server.
type Property string

// The properties, by their words in a script.
const (
	Value         Property = "="
	Role          Property = "is"
	CurrentTerm   Property = "term"
	CommitIndex   Property = "commit"
	SnapshotIndex Property = "snapshot"
	AppliedIndex  Property = "applied"
	Vote          Property = "vote"
	Entries       Property = "log"
	Entry         Property = "entry"
	Sessions      Property = "sessions"
	Session       Property = "session"
	Members       Property = "has"
	Config        Property = "config"
	HasApplied    Property = "has-applied"
	HasNotApplied Property = "has-not-applied"
)

// Down is the Want of a [Role] that says that a server has crashed.
const Down = "down"

func (InvariantsHold) String() string { return "invariants hold" }
func (c Broken) String() string       { return "broken " + wordFor(c.Rule) }
func (c Effects) String() string      { return fmt.Sprint("effects ", int(c)) }

func wordFor(rule record.Rule) string {
	return strings.ToLower(strings.ReplaceAll(rule.Name, " ", "-"))
}

func (c Linearizable) String() string {
	if c {
		return "linearizable"
	}
	return "not linearizable"
}

func (c Got) String() string {
	if c.Quoted {
		return spaced(c.Client, "got", strconv.Quote(c.Answer))
	}
	return spaced(c.Client, "got", c.Answer)
}

func (c State) String() string {
	subject := "all"
	if c.Servers != nil {
		subject = spaced(c.Servers...)
	}
	switch c.Property {
	case Value:
		return spaced(subject, quoted(c.Of), "=", quoted(c.Want))
	case HasApplied, HasNotApplied:
		return spaced(subject, string(c.Property), quoted(c.Of))
	default:
		return spaced(subject, string(c.Property), c.Of, c.Want)
	}
}

func init() {
	actions["expect"] = func(p *parser) Step { return Expect{p.claim()} }
	actions["goal"] = func(p *parser) Step {
		if p.repeats > 1 {
			p.Failf("a goal cannot be repeated")
		}
		return Goal{p.claim()}
	}
}

func (p *parser) claim() Claim {
	subjects := slices.Concat([]string{"all", "linearizable", "not", "invariants", "broken", "effects"}, p.servers(), p.script.GroupNames(), p.script.Clients)
	switch subject := p.OneOf("subject", subjects...); {
	case subject == "linearizable":
		return Linearizable(true)
	case subject == "not":
		p.OneOf("word", "linearizable")
		return Linearizable(false)
	case subject == "invariants":
		p.OneOf("word", "hold")
		return InvariantsHold{}
	case subject == "broken":
		rules := map[string]record.Rule{}
		for _, rule := range append(lab.Invariants(), record.ReplicaAgreement) {
			rules[wordFor(rule)] = rule
		}
		return Broken{rules[p.OneOf("rule", slices.Sorted(maps.Keys(rules))...)]}
	case subject == "effects":
		return Effects(p.Int("number", 0, math.MaxInt32))
	case slices.Contains(p.script.Clients, subject):
		p.OneOf("word", "got")
		answer, isQuoted := p.Word("answer")
		return Got{subject, answer, isQuoted}
	default:
		return p.state(subject)
	}
}

func (p *parser) state(first string) Claim {
	var c State
	if p.script.GID(first) > 0 {
		c.Servers = p.script.ServersOf(first)
	} else if first != "all" {
		c.Servers = []string{first}
	}
	for c.Servers != nil && p.Peek(1) != "=" && slices.Contains(p.servers(), p.Peek(0)) {
		c.Servers = append(c.Servers, p.server())
	}
	if p.Peek(1) == "=" {
		c.Property, c.Of = Value, p.text("key")
		p.Accept("=")
		c.Want = p.text("value")
		return c
	}

	c.Property = oneOf(p, "property", AppliedIndex, CommitIndex, Config, Entry, Members, HasApplied, HasNotApplied, Role, Entries, Session, Sessions, SnapshotIndex, CurrentTerm, Vote)
	switch c.Property {
	case Role:
		c.Want = p.OneOf("role", "follower", "pre-candidate", "candidate", "leader", Down)
	case Vote:
		c.Want = p.OneOf("node", append(p.script.ServerNames(), "none")...)
	case Entries:
		c.Want = p.described("log", "empty")
	case Entry:
		c.Of, c.Want = number(p.Int("index", 1, math.MaxInt32)), p.described("entry", "none", "no-op")
	case Session:
		c.Of, c.Want = p.client(), p.described("session", "none", "tombstone")
	case Config:
		p.needGroups("config")
		fallthrough
	case Members:
		c.Want = strings.ToLower(p.Rest("configuration"))
	case HasApplied, HasNotApplied:
		c.Of = p.text("name of the entry")
	default:
		c.Want = number(p.Int("number", 0, math.MaxInt32))
	}
	return c
}

// described reads the rest of the line, in which only the keywords ignore letter case.
func (p *parser) described(what string, keywords ...string) string {
	if slices.Contains(keywords, p.Peek(0)) && p.Peek(1) == "" {
		return p.OneOf(what, keywords...)
	}
	return p.Rest(what)
}
