package play

import (
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/raftlab/raftlab/internal/lesson/reference"
	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/lab/drive"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/lab/scenario"
	"github.com/raftlab/raftlab/lab/script"
	"github.com/raftlab/raftlab/labrpc"
	"github.com/raftlab/raftlab/raft"
	"github.com/raftlab/raftlab/shardkv"
	"github.com/raftlab/raftlab/shardkv/shardapi"
)

const (
	// These bound the aftermath of one step.
	quietLimit    = time.Second
	maxHeartbeats = 5
	// maxWork bounds a run's events and the entries that it sends, and with them the size of its record.
	maxWork = 150_000
)

// player is the reference's [drive.Controls], for one run of a script. Apart from
// its last four fields, it belongs to the script's goroutine.
type player struct {
	*drive.Driver
	script   *Script
	design   reference.Design
	record   *record.Record
	servers  []*server
	clients  map[string]*client
	orders   map[string]*lab.Operation // by business key
	work     int                       // towards maxWork
	diverged bool                      // two replicas have
	outlooks map[string]shownOutlook

	// These are for a script with groups.
	adminClient *lab.Client
	admin       *shardkv.Admin  // nil while it is down
	config      shardapi.Config // the latest

	lastChosenID, effects atomic.Int64

	mu   sync.Mutex
	mail []func()
}

// Play runs the script in virtual time, and returns all that happened.
func (s *Script) Play(name string) *record.Record {
	seed := s.Option(script.Seed).Number
	pl := &player{
		script: s, design: s.design(), record: &record.Record{Header: record.Header{Name: name, Seed: seed}},
		clients: map[string]*client{}, orders: map[string]*lab.Operation{}, outlooks: map[string]shownOutlook{},
	}
	if s.steered != nil {
		s.steered.Run(reference.Implementation(raft.Options{}), scenario.Options{Seed: seed, Sink: pl.keep})
		return pl.record
	}

	pl.design.OnEffect = func() { pl.effects.Add(1) }
	for range s.Voters + s.Spares {
		pl.servers = append(pl.servers, &server{})
	}
	disks := s.start.disks(s.ServerNames())
	config := lab.Config{
		Seed: seed, Servers: len(pl.servers), MaxRaftState: int(s.Option(script.MaxLogBytes).Number), KeepGoing: true, Sink: pl.keep,
		Node: func(boot lab.Boot) (node lab.Node) {
			if disk, first := disks[boot.Me]; first {
				boot.Disk = disk
				delete(disks, boot.Me)
			}
			if s.Groups.Count > 0 {
				return pl.startController(pl.servers[boot.Me], boot)
			}
			pl.servers[boot.Me].kv, node = pl.design.Start(boot)
			return node
		},
	}
	lab.Run(config, func(c *lab.Cluster) {
		pl.attach(c)
		pl.Drive()
	})
	pl.markExpected()
	return pl.record
}

// markExpected comes last, since a rule breaks before the line that expects it.
func (pl *player) markExpected() {
	for _, e := range pl.record.Events {
		if e.Kind == record.Checked && e.Check.Status == record.Fail {
			e.Check.Expected = slices.Contains(pl.Expected, e.Check.Rule)
		}
	}
}

func (pl *player) keep(e record.Event) {
	pl.record.Events = append(pl.record.Events, e)
	if e.Kind != record.Save && e.Kind != record.Move && e.Kind != record.OutlookState {
		pl.work++
	}
	if e.Kind == record.Sent {
		pl.work += e.Message.EntriesCarried()
	}
}

func (pl *player) attach(c *lab.Cluster) {
	pl.Driver = drive.NewDriver(&drive.Run{Cluster: c}, pl.script.Script, pl)
	for i, s := range c.Servers {
		pl.servers[i].Server = s
	}
	c.Net.SetFaults(labrpc.Link{}, labrpc.Faults{Timeout: time.Millisecond})
	pl.startGroups()
}

func (pl *player) Move(move lab.Move) error { return pl.Moves().Play(move) }

func (pl *player) EndLine() { pl.showOutlooks() }

// Finish has every message arrive that can, and leaders send heartbeats for as long as those still change something.
func (pl *player) Finish() {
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

func (pl *player) Wait(duration time.Duration) { pl.await(duration, func() bool { return false }) }

func (pl *player) await(limit time.Duration, done func() bool) {
	pl.Await(limit, func() bool {
		pl.readMail()
		pl.showOutlooks()
		pl.Require(pl.work <= maxWork, "a run may have at most %d events and entries sent", maxWork)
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
