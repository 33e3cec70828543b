// Package scenario is the lab's tests, for any implementation.
//
// A scenario knows only the public API, and treats messages as sealed packets
// between two nodes. It follows three rules:
//
//   - No false alarm. Safety is judged always. Liveness is judged only on a
//     network no worse than the course's, and with much patience, which costs
//     nothing in virtual time.
//   - No fixed index. Indexes come from Start, so a leader may add no-ops.
//   - No empty pass. Every scenario ends by seeing work done, and warns if the
//     implementation gave its fault no chance to fire.
package scenario

import (
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/lab/internal/sim"
	"github.com/raftlab/raftlab/lab/record"
)

// Stage is one step of the coursework. It needs only the stages before it.
type Stage string

// The stages.
const (
	Elections   Stage = "elections"
	Replication Stage = "replication"
	Persistence Stage = "persistence"
	Snapshots   Stage = "snapshots"
	RSM         Stage = "rsm" // only in courses with the versioned store
	KV          Stage = "kv"
	KVSnapshots Stage = "kv-snapshots"
	Sessions    Stage = "sessions"
	Expiry      Stage = "expiry"  // optional
	Windows     Stage = "windows" // optional
)

// Stages returns the stages in teaching order.
func Stages() []Stage {
	var stages []Stage
	for _, s := range All() {
		stages = append(stages, s.Stage)
	}
	return slices.Compact(stages)
}

// Part returns "raft" or "kv".
func (s Stage) Part() string {
	if s == Elections || s == Replication || s == Persistence || s == Snapshots {
		return "raft"
	}
	return "kv"
}

// In reports whether a contract has this stage.
func (s Stage) In(contract lab.Contract) bool {
	switch s {
	case Snapshots:
		return contract.Snapshots
	case RSM:
		return contract.Versioned
	case Sessions:
		return contract.Sessions
	case Expiry:
		return contract.Expiry
	case Windows:
		return contract.Windows
	default:
		return true
	}
}

// StarterContract is the contract of a starter with both optional stages on.
func StarterContract() lab.Contract {
	return lab.Contract{Snapshots: true, Sessions: true, Expiry: true, Windows: true}
}

// Scenario is one test.
type Scenario struct {
	Name  string // "elections/first-leader"
	Stage Stage
	About string // what must hold, in a line
	// Runs is how many runs one seed of the suite makes; see [Scenario.Seeds].
	Runs int
	// Beyond says that it does what the course's own tests never do: late or
	// duplicated requests, one-way cuts, a crash at a chosen message, an even cluster.
	Beyond bool
	// Race says that it is short and bursty, and so the best use of a race detector.
	Race bool

	servers       []int // the seed chooses one
	snapshotEvery int
	maxRaftState  int
	scheduling    scheduling
	play          func(*run)
}

// scheduling is how the student's goroutines interleave.
type scheduling int

const (
	varied  scheduling = iota // the seed chooses how often they give way
	plain                     // they never do, for scenarios that count or time
	jostled                   // they often do, and now and then pause
)

// All returns every scenario, in teaching order.
func All() []Scenario {
	return slices.Concat(
		stage(Elections, electionScenarios()),
		stage(Replication, replicationScenarios()),
		stage(Persistence, persistenceScenarios()),
		stage(Snapshots, snapshotScenarios()),
		stage(RSM, rsmScenarios()),
		stage(KV, kvScenarios()),
		stage(KVSnapshots, kvSnapshotScenarios()),
		stage(Sessions, sessionScenarios()),
		stage(Expiry, expiryScenarios()),
		stage(Windows, windowScenarios()),
	)
}

// stage fills in what the scenarios of one stage share, and the defaults.
func stage(name Stage, scenarios []Scenario) []Scenario {
	for i := range scenarios {
		s := &scenarios[i]
		s.Stage, s.Name, s.Runs = name, string(name)+"/"+s.Name, max(s.Runs, 1)
		if s.servers == nil {
			s.servers = []int{3}
		}
	}
	return scenarios
}

// Find returns the scenario with this name.
func Find(name string) (Scenario, error) {
	var names []string
	for _, s := range All() {
		if s.Name == name {
			return s, nil
		}
		names = append(names, s.Name)
	}
	return Scenario{}, fmt.Errorf("there is no scenario %q; there are:\n  %s", name, strings.Join(names, "\n  "))
}

// Seeds returns the seeds of the runs that one seed of the suite makes. The
// first is that seed itself, so the seed of any run repeats it at once.
func (s Scenario) Seeds(suite uint64) []uint64 {
	seeds := make([]uint64, s.Runs)
	for i := range seeds {
		seeds[i] = suite + uint64(i)*1_000_000
	}
	return seeds
}

// Options vary a run.
type Options struct {
	Seed uint64
	// Skip leaves out the moves with these numbers, to shrink a failure.
	Skip []int
	Sink func(record.Event)
	Code lab.Code
}

// Run plays the scenario once, and also returns how many moves it came to.
// To run a student's code use package runner, which calls this in a worker.
func (s Scenario) Run(impl lab.Implementation, options Options) (result lab.Result, moves int) {
	// With the name in it, one seed gives each scenario a schedule of its own.
	seed := options.Seed ^ uint64(crc32.ChecksumIEEE([]byte(s.Name)))<<32
	r := &run{impl: impl, seed: seed, skip: options.Skip, dice: rand.New(rand.NewPCG(seed, 1))}
	node := r.nodeOf(s.Stage)
	if node == nil || !s.Stage.In(impl.Contract) {
		return lab.Result{Status: record.Skipped, Digest: "-"}, 0
	}
	switch s.scheduling {
	case varied:
		sim.Yields(pick(r.dice, 0, 30, 6), 0)
	case jostled:
		sim.Yields(pick(r.dice, 2, 3, 5), pick(r.dice, 0, 40))
	case plain:
	}
	result = lab.Run(lab.Config{
		Seed: seed, Servers: pick(r.dice, s.servers...), Node: node, Contract: impl.Contract,
		SnapshotEvery: s.snapshotEvery, MaxRaftState: s.maxRaftState, Sink: options.Sink, Code: options.Code,
	}, func(c *lab.Cluster) {
		r.Cluster = c
		r.base = baseFaults(s.Stage)
		r.setFaults(r.base)
		s.play(r)
	})
	return result, r.moves
}
