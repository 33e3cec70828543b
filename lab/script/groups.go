package script

import (
	"fmt"
	"slices"

	"github.com/raftlab/raftlab/shardkv/shardapi"
)

// The steps of a sharded store. In Poll and HandOver, a group stands for its leader.
type (
	// Join has the admin ask the controller to take in some groups.
	Join struct{ Groups []string }
	// Leave is the like for letting them go.
	Leave struct{ Groups []string }
	// MoveShard is the like for giving one shard to a group.
	MoveShard struct {
		Shard int
		To    string
	}
	// Poll has each group ask for the next configuration, and commit it.
	Poll struct{ Groups []string }
	// HandOver has each group send the shards that it has lost.
	HandOver struct{ Groups []string }
)

func (s Join) String() string      { return "join " + spaced(s.Groups...) }
func (s Leave) String() string     { return "leave " + spaced(s.Groups...) }
func (s MoveShard) String() string { return fmt.Sprintf("move shard %d to %s", s.Shard, s.To) }
func (s Poll) String() string      { return "poll " + spaced(s.Groups...) }
func (s HandOver) String() string  { return "hand-over " + spaced(s.Groups...) }

var groupVerbs = map[string]func(*parser) Step{
	"join":      func(p *parser) Step { return Join{p.listOf("group", p.script.GroupNames())} },
	"leave":     func(p *parser) Step { return Leave{p.listOf("group", p.script.GroupNames())} },
	"poll":      func(p *parser) Step { return Poll{p.groupsOrTheirServers()} },
	"hand-over": func(p *parser) Step { return HandOver{p.groupsOrTheirServers()} },
	"move":      (*parser).moveShard,
}

func init() {
	for verb, read := range groupVerbs {
		actions[verb] = func(p *parser) Step {
			p.needGroups(verb)
			return read(p)
		}
	}
}

func (p *parser) needGroups(word string) {
	if p.script.Groups.Count == 0 {
		p.Failf(`%q needs a line like "groups 2 of 3"`, word)
	}
}

func (p *parser) groupsOrTheirServers() []string {
	return p.listOf("group", slices.Concat(p.script.GroupNames(), p.script.ServerNames()[p.script.Voters:]))
}

func (p *parser) moveShard() Step {
	p.OneOf("word", "shard")
	shard := p.Int("shard", 0, shardapi.NShards-1)
	p.OneOf("word", "to")
	return MoveShard{int(shard), p.OneOf("group", p.script.GroupNames()...)}
}
