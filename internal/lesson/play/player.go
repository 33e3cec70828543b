package play

import (
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/raftlab/raftlab/internal/lesson/reference"
	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/labrpc"
	"github.com/raftlab/raftlab/shardkv"
	"github.com/raftlab/raftlab/shardkv/shardapi"
)

// Bounds on the aftermath of one step.
const (
	quietLimit    = time.Second
	maxHeartbeats = 5
)

// player is one run of a script. Apart from its last three fields, it belongs to the
// script's goroutine.
type player struct {
	*lab.Cluster
	setup   setup
	design  reference.Design
	record  *record.Record
	line    int
	servers []*server
	clients map[string]*client
	orders  map[string]*lab.Operation // by business key
	// interceptLines holds the line of each of the moves' interceptions.
	interceptLines []int
	work           int // towards maxWork
	// expected names the rules that the script set out to see broken.
	expected []string
	diverged bool // replicaAgreement is broken
	// judge, if set, takes each expectation, so that a false one does not end the run.
	judge       func(what, want, got string)
	interruptAt *time.Duration
	outlooks    map[string]shownOutlook

	// These are for a script with groups.
	adminClient *lab.Client
	admin       *shardkv.Admin  // nil while it is down
	config      shardapi.Config // the latest

	lastChosenID atomic.Int64

	mu   sync.Mutex
	mail []func()
}

// Play runs the script in virtual time, and returns all that happened.
func (s *Script) Play(name string) *record.Record {
	pl := &player{
		setup:   s.setup,
		design:  s.design(),
		record:  &record.Record{Header: record.Header{Name: name, Seed: s.seed}},
		clients: map[string]*client{},
		orders:  map[string]*lab.Operation{},

		outlooks: map[string]shownOutlook{},
	}
	if s.softExpects {
		pl.judge = pl.warnUnlessHeld
	}
	for range s.servers {
		pl.servers = append(pl.servers, &server{})
	}
	disks := s.start.disks(s.serverNames())
	config := lab.Config{
		Seed: s.seed, Servers: s.servers, MaxRaftState: s.maxRaftState, KeepGoing: true,
		WarnOnly: s.laterRules(), Sink: pl.keep,
		Node: func(boot lab.Boot) (node lab.Node) {
			if disk, first := disks[boot.Me]; first {
				boot.Disk = disk
				delete(disks, boot.Me)
			}
			start := pl.design.Start
			if s.groups > 0 {
				start = pl.design.StartController
			}
			pl.servers[boot.Me].kv, node = start(boot)
			return node
		},
	}
	lab.Run(config, func(c *lab.Cluster) {
		pl.attach(c)
		for _, step := range s.steps {
			pl.line = step.line.Number
			c.Emit(record.Event{Kind: record.Step, Text: step.line.Text, Line: pl.line, Prose: step.line.Prose})
			if step.act != nil {
				step.act(pl)
			}
			pl.showOutlooks()
		}
		pl.checkGoals(s.goals)
		pl.conclude()
	})
	pl.markExpected()
	return pl.record
}

func (pl *player) keep(e record.Event) {
	pl.record.Events = append(pl.record.Events, e)
	if e.Kind != record.Save && e.Kind != record.Move && e.Kind != record.OutlookState { // version 1 had its limit without them
		pl.work++
	}
	if e.Kind == record.Sent {
		pl.work += e.Message.EntriesCarried()
	}
}

func (pl *player) attach(c *lab.Cluster) {
	pl.Cluster = c
	for i, s := range c.Servers {
		pl.servers[i].Server = s
	}
	c.Net.SetFaults(labrpc.Link{}, labrpc.Faults{Timeout: time.Millisecond})
	pl.startGroups()
}

// settle lets a step take its course: every message that can arrive does, and
// leaders send heartbeats for as long as those still change something.
func (pl *player) settle() {
	pl.quiet()
	for range maxHeartbeats {
		before := pl.positions()
		for i, s := range pl.servers {
			if s.Leads() && !pl.Moves().Frozen(s.Name) && slices.ContainsFunc(before, before[i].differsFrom) {
				s.kv.Raft().Heartbeat()
			}
		}
		if pl.quiet(); slices.Equal(before, pl.positions()) {
			break
		}
	}
	pl.noteConfig()
	pl.compareReplicas()
}

// quiet lets time pass until no message is on its way.
func (pl *player) quiet() {
	pl.await(quietLimit, func() bool {
		_, busy := pl.Net.NextArrival()
		return !busy
	})
}

func (pl *player) wait(duration time.Duration) { pl.await(duration, func() bool { return false }) }

func (pl *player) await(limit time.Duration, done func() bool) {
	pl.awaitOrInterrupt(limit, func() bool {
		pl.readMail()
		pl.showOutlooks()
		if pl.work > maxWork {
			pl.fail(impossibleStep, fmt.Sprintf("a run may have at most %d events and entries sent", maxWork))
		}
		return done()
	})
}

// position is how far a server has come. It is zero while the server is down.
type position struct {
	role                                   string
	gid, term, commit, lastIndex, lastTerm int
}

func (p position) differsFrom(other position) bool {
	if p.gid != other.gid {
		return false
	}
	p.role = other.role
	return other != position{} && p != other || other.role == "candidate" || other.role == "pre-candidate"
}

func (pl *player) positions() []position {
	positions := make([]position, len(pl.servers))
	for i, s := range pl.servers {
		if s.Up() {
			positions[i] = s.position()
		}
	}
	return positions
}

// post has the script's goroutine run news. Any goroutine may call it.
func (pl *player) post(news func()) {
	pl.mu.Lock()
	defer pl.mu.Unlock()
	pl.mail = append(pl.mail, news)
}

func (pl *player) readMail() {
	pl.mu.Lock()
	mail := pl.mail
	pl.mail = nil
	pl.mu.Unlock()
	for _, news := range mail {
		news()
	}
}

// note records a sentence whose subject is node.
func (pl *player) note(node, format string, args ...any) {
	pl.Emit(record.Event{Kind: record.Note, Node: node, Text: fmt.Sprintf(format, args...)})
}

// require ends the run, and says why, if the step cannot happen.
func (pl *player) require(possible bool, format string, args ...any) {
	if !possible {
		pl.fail(impossibleStep, fmt.Sprintf(format, args...))
	}
}

func (pl *player) fail(rule lab.Rule, why string) {
	check := rule.Broken(nil, "line %d: %s", pl.line, why)
	check.Evidence = []record.Clue{} // the steps so far are the evidence
	pl.Fail(check)
}
