package play

import (
	"math"
	"time"

	"github.com/raftlab/raftlab/internal/lesson/flawed"
	"github.com/raftlab/raftlab/internal/lesson/reference"
	"github.com/raftlab/raftlab/kvraft"
	"github.com/raftlab/raftlab/kvraft/machine"
)

// newestVersion is that of the language. A script that names none is of version 1.
const newestVersion = 2

// setup is what the lines before the first action say.
type setup struct {
	version      int
	servers      int
	seed         uint64
	maxRaftState int
	timers       bool
	lastSequence bool
	options      kvraft.Options
	flaws        []flawed.Flaw
}

var options = map[string]func(*parser, *setup){
	"timers":       func(_ *parser, s *setup) { s.timers = true },
	"pre-vote":     func(_ *parser, s *setup) { s.options.Raft.PreVote = true },
	"check-quorum": func(_ *parser, s *setup) { s.options.Raft.CheckQuorum = true },
	"no-op":        func(_ *parser, s *setup) { s.options.Raft.NoOpOnElection = true },
	"read-index":   func(_ *parser, s *setup) { s.options.Raft.ReadIndex = true },

	"last-sequence": func(_ *parser, s *setup) { s.lastSequence = true },
	"shortcut":      func(_ *parser, s *setup) { s.options.LeaderShortcut = true },
	"idle-limit":    func(p *parser, s *setup) { s.options.IdleLimit = p.Duration("idle limit", time.Second, maxWait) },
	"max-log-bytes": func(p *parser, s *setup) { s.maxRaftState = int(p.Int("size", 1, math.MaxInt32)) },
	"seed":          func(p *parser, s *setup) { s.seed = uint64(p.Int("seed", 0, math.MaxInt64)) },
}

func (p *parser) setUp(verb string) {
	s := &p.script.setup
	switch {
	case p.begun || p.repeats > 1:
		p.Failf("%q belongs at the top of the script, before anything happens", verb)
	case verb == "version":
		if v := p.Int("version", 1, math.MaxInt64); v > newestVersion {
			p.Failf("script version %d is newer than this raftlab, which reads up to version %d", v, newestVersion)
		} else {
			s.version = int(v)
		}
	case verb == "cluster" && s.servers != 0:
		p.Failf("a script has one cluster")
	case verb == "cluster":
		s.servers = int(p.Int("number of servers", 1, maxServers))
	case verb == "with":
		if set := choose(p, "option", options); set != nil {
			set(p, s)
		}
	case len(s.flaws) == maxFlaws:
		p.Failf("a script may have at most %d flaws", maxFlaws)
	default:
		s.flaws = append(s.flaws, choose(p, "flaw", flawed.ByName))
	}
}

const maxFlaws = 8

// design leaves to the script what timers would do by chance: no election
// starts by itself, and a server waits on a request for as long as it takes.
func (s setup) design() reference.Design {
	d := reference.Design{Options: s.options}
	d.Options.Raft.ManualElections = !s.timers
	d.Options.Patience = 24 * time.Hour
	if s.lastSequence {
		d.Policy = machine.LastSequence{}
	}
	for _, flaw := range s.flaws {
		flaw(&d)
	}
	return d
}
