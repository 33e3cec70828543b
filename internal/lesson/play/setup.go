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
	version           int
	servers           int // the spares included
	spares            int
	groups, groupSize int
	polls             bool
	start             startingLogs
	seed              uint64
	maxRaftState      int
	timers            bool
	softExpects       bool
	wipes             bool // some step wipes a disk
	lastSequence      bool
	generations       bool
	businessKeys      bool
	transactions      bool
	options           kvraft.Options
	flaws             []flawed.Flaw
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

// laterOptions came with version 2.
var laterOptions = map[string]func(*parser, *setup){
	"lease": func(p *parser, s *setup) {
		s.options.Raft.Lease = p.Duration("lease", time.Millisecond, trustTime-time.Millisecond)
	},
	"polls":           func(_ *parser, s *setup) { s.polls = true },
	"generations":     func(_ *parser, s *setup) { s.lastSequence, s.generations = true, true },
	"business-keys":   func(_ *parser, s *setup) { s.businessKeys = true },
	"soft-expects":    func(_ *parser, s *setup) { s.softExpects = true },
	"one-transaction": func(_ *parser, s *setup) { s.transactions = true },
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
		if p.More() && p.OneOf("word", "spares") != "" && p.needVersion2("spares") {
			if s.spares = int(p.Int("number of spares", 1, maxServers)); s.servers+s.spares > maxServers {
				p.Failf("a script may have at most %d servers, spares included", maxServers)
			}
			s.servers += s.spares
		}
	case verb == "groups":
		p.declareGroups()
	case verb == "log":
		p.declareLog()
	case verb == "term":
		p.declareTerm()
	case verb == "with":
		if set := choose(p, "option", inVersion(p, options, laterOptions)); set != nil {
			set(p, s)
		}
	case len(s.flaws) == maxFlaws:
		p.Failf("a script may have at most %d flaws", maxFlaws)
	default:
		s.flaws = append(s.flaws, choose(p, "flaw", flawed.ByName))
	}
	p.checkSetupFitsGroups()
}

const maxFlaws = 8

// design leaves to the script what timers would do by chance: no election
// starts by itself, and a server waits on a request for as long as it takes.
func (s setup) design() reference.Design {
	d := reference.Design{Options: s.options}
	d.Options.Raft.ManualElections = !s.timers
	d.Options.Patience = 24 * time.Hour
	d.Options.Raft.Spares = s.spares
	d.Options.Raft.NoAssertions = s.wipes // the lab's rules are to show the damage, and not a panic
	switch {
	case s.generations:
		d.Policy = machine.Generations{Size: idsPerSecond}
	case s.lastSequence:
		d.Policy = machine.LastSequence{}
	}
	if s.businessKeys {
		d.Policy = reference.BusinessKeys{Policy: d.DedupPolicy()}
	}
	if s.transactions {
		d.Stores = &reference.Stores{}
	}
	for _, flaw := range s.flaws {
		flaw(&d)
	}
	return d
}
