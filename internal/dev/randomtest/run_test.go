package randomtest

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"time"

	"github.com/raftlab/raftlab/internal/lab/choice"
	"github.com/raftlab/raftlab/internal/lab/fault"
	"github.com/raftlab/raftlab/internal/lesson/flawed"
	"github.com/raftlab/raftlab/internal/lesson/reference"
	"github.com/raftlab/raftlab/kvraft"
	"github.com/raftlab/raftlab/kvraft/kvapi"
	"github.com/raftlab/raftlab/kvraft/machine"
	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/labrpc"
)

const (
	faultsLast  = 15 * time.Second
	recoverIn   = 15 * time.Second
	users       = 4
	maxLogBytes = 1000
	// idsPerSecond makes room for one id of each user in each nanosecond.
	idsPerSecond = users * kvapi.SessionID(time.Second)
)

// variant is the configuration that a random run tests.
type variant struct {
	server       kvraft.Options
	window       int
	lastSequence bool
	generations  bool // with lastSequence
	transactions bool
	changes      bool // of membership, with transfers and damaged disks
	skew         float64
	wipes        bool
	flaw         flawed.Flaw
	historyOnly  bool // Porcupine alone judges the clients' answers
	stretch      int  // how many times longer than usual it lasts
	servers      int  // 0 leaves it to the seed
}

// tally shows that a random run did what it is meant to.
type tally struct {
	Completed, UnderFaults, Unknown     int
	Resumed, Queried, Expired           int
	Installs                            int
	Simulated                           time.Duration
	Lost, Duplicated                    int
	Crashes, Partitions                 int
	Changes, Joint, Handovers, Refusals int
}

func (t *tally) add(run tally, result lab.Result) {
	t.Completed += run.Completed
	t.UnderFaults += run.UnderFaults
	t.Unknown += run.Unknown
	t.Resumed += run.Resumed
	t.Queried += run.Queried
	t.Expired += run.Expired
	t.Installs += run.Installs
	t.Changes += run.Changes
	t.Joint += run.Joint
	t.Handovers += run.Handovers
	t.Refusals += run.Refusals
	t.Simulated += result.Simulated
	t.Lost += result.Faults.Lost
	t.Duplicated += result.Faults.Duplicated
	t.Crashes += result.Faults.Crashes
	t.Partitions += result.Faults.Partitions
}

// randomRun is one run of the random fault test. Its seed picks the size of the
// cluster, the rates of the faults, and every move.
type randomRun struct {
	*lab.Cluster
	variant
	dice     *rand.Rand
	replicas []*kvraft.KVServer
	users    []*user
	tally    tally
	installs atomic.Int64
	calm     bool // the faults are over
	closing  bool // the clients begin nothing more
}

func runRandom(v variant, seed uint64, sink func(record.Event)) (lab.Result, tally) {
	choices := &lab.Choices{Seed: seed}
	s := &randomRun{variant: v, dice: choices.Dice(choice.Schedule)}
	s.replicas = make([]*kvraft.KVServer, cmp.Or(v.servers, choice.Pick(s.dice, 1, 2, 3, 3, 3, 4, 5, 5, 5, 6, 7)))

	if v.changes {
		s.drawChanges()
	}
	design := reference.Design{Options: s.server}
	design.Machines = append(design.Machines, func(inner kvraft.StateMachine, _ reference.Outside) kvraft.StateMachine {
		return installCounter{inner, &s.installs}
	})
	if v.lastSequence {
		design.Policy = machine.LastSequence{}
	}
	if v.generations {
		design.Policy = machine.Generations{Size: idsPerSecond}
	}
	if v.transactions {
		design.Stores = &reference.Stores{}
	}
	if v.flaw != nil {
		v.flaw(&design)
	}
	config := lab.Config{Choices: choices, Servers: len(s.replicas), MaxRaftState: maxLogBytes, Sink: sink}
	if v.wipes { // that much is plain at once, and the test is to find what follows from it
		config.WarnOnly = []record.Rule{record.TermsNeverFall}
	}
	config.Node = func(boot lab.Boot) (node lab.Node) {
		s.replicas[boot.Me], node = design.Start(boot)
		return node
	}
	result := lab.Run(config, s.play)
	s.tally.Installs = int(s.installs.Load())
	return result, s.tally
}

// installCounter counts the snapshots that a running server takes from its leader.
type installCounter struct {
	kvraft.StateMachine
	count *atomic.Int64
}

func (c installCounter) Restore(data []byte) error {
	if c.State().Applied > 0 {
		c.count.Add(1)
	}
	return c.StateMachine.Restore(data)
}

func (s *randomRun) play(c *lab.Cluster) {
	s.Cluster = c
	mixer := &fault.Mixer{Player: c.Moves(), Servers: lab.Names(c.Servers...), Crashes: true, Repeatable: true}
	mixer.Try(fault.Chance{Faults: labrpc.Faults{Requests: s.hazards(), Replies: s.hazards()}})
	for i := range users {
		s.users = append(s.users, newUser(s, i))
		mixer.Clients = append(mixer.Clients, s.users[i].Name)
	}
	if s.changes {
		s.mixChanges(mixer)
	}
	for menu := mixer.Menu(s.dice); c.Now() < s.lasts(); {
		if s.changes {
			mixer.Wait(s.dice)
		} else {
			c.Advance(s.upTo(1200 * time.Millisecond))
		}
		choice.Pick(s.dice, menu...)(s.dice)
	}

	mixer.StopIntercepts()
	mixer.Try(fault.Chance{})
	mixer.Restore(mixer.Servers)
	s.calm = true
	s.await("not every client completed an operation", func() bool {
		return !slices.ContainsFunc(s.users, func(u *user) bool { return !u.recovered })
	})
	if s.changes {
		s.bringAllIn()
	}
	s.closing = true
	s.await("not every operation returned", func() bool {
		return !slices.ContainsFunc(s.users, func(u *user) bool { return u.working > 0 })
	})
	s.audit()
}

func (s *randomRun) hazards() labrpc.Hazards {
	rate := func(most float64) float64 { return most * (0.1 + 0.9*s.dice.Float64()) }
	return labrpc.Hazards{
		Drop: rate(0.15), Duplicate: rate(0.1), Delay: s.upTo(25 * time.Millisecond),
		Late: rate(0.1), LateFloor: 50 * time.Millisecond, LateBy: 2 * time.Second,
	}
}

func (s *randomRun) await(failure string, done func() bool) {
	if watch := s.Watch(s.Servers...); !s.Await(recoverIn, done) {
		s.Fail(watch.Stalled(failure))
	}
}

// audit reads every key, so that no wrong effect goes unseen, and then judges the run.
func (s *randomRun) audit() {
	auditor := s.users[0]
	for _, key := range slices.Concat(textKeys, balanceKeys) {
		for seen := false; !seen; {
			returned := false
			auditor.do(kvapi.Command{Op: kvapi.Get, Key: key}, recoverIn, func(err error) { returned, seen = true, err == nil })
			s.await("the last read did not return", func() bool { return returned })
			if s.Now() > s.lasts()+3*recoverIn {
				s.Fail(record.Liveness.Broken(nil, "the last reads keep failing"))
			}
		}
	}
	s.await("the replicas did not catch up", func() bool {
		return !slices.ContainsFunc(s.up(), func(server *lab.Server) bool { return server.Applied() < s.LastApplied() })
	})
	states := map[string]bool{}
	for _, server := range s.up() {
		s.replicas[server.Index].Inspect(func(state *machine.State) { states[reference.Fingerprint(state)] = true })
	}
	if len(states) > 1 {
		s.Fail(record.SessionContract.Broken(nil, "the replicas have applied the same log, and are in %d different states", len(states)))
	}
	if check := s.CheckHistory(); check.Status != record.Pass {
		s.Fail(check)
	}
}

func (s *randomRun) upTo(most time.Duration) time.Duration {
	return time.Duration(1 + s.dice.Int64N(int64(most)))
}

func (v variant) lasts() time.Duration { return faultsLast * time.Duration(max(v.stretch, 1)) }
