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
	"strings"

	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/lab/internal/choice"
	"github.com/raftlab/raftlab/lab/internal/plan"
	"github.com/raftlab/raftlab/lab/internal/sim"
	"github.com/raftlab/raftlab/lab/record"
)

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
	// Basic says that it asks for the least that its stage is about. Code that
	// fails it has not built the stage, whichever other scenarios it passes.
	Basic bool

	servers       []int // the seed chooses one
	snapshotEvery int
	maxRaftState  int
	scheduling    scheduling
	// readsMessages says that it needs their kinds, which only a recorded run has.
	readsMessages bool
	// deal, for a search, gives the plan of a run that is given none.
	deal func(*run) plan.Plan
	play func(*run)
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
	var all []Scenario
	for _, stage := range stages {
		for _, s := range stage.scenarios() {
			s.Stage, s.Name, s.Runs = stage.name, string(stage.name)+"/"+s.Name, max(s.Runs, 1)
			if !stage.name.Core() {
				s.servers = []int{0}
			} else if s.servers == nil {
				s.servers = []int{3}
			}
			all = append(all, s)
		}
	}
	return all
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

const seedsApart = 1_000_000

// Seeds returns the seeds of the runs that one seed of the suite makes. The
// first is that seed itself, so the seed of any run repeats it at once.
func (s Scenario) Seeds(suite uint64) []uint64 {
	seeds := make([]uint64, s.Runs)
	for i := range seeds {
		seeds[i] = suite + uint64(i)*seedsApart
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
	// Plan, for a scenario that [Scenario.TakesPlan], stands in for the one that the seed gives.
	// Run panics if it does not parse.
	Plan string
	// Saw, if set, is given a hash of the cluster's state after each step of a plan.
	Saw func(state uint32)
}

// Run plays the scenario once, and also returns how many moves it came to.
// To run a student's code use package runner, which calls this in a worker.
func (s Scenario) Run(impl lab.Implementation, options Options) (result lab.Result, moves int) {
	// With the name in it, one seed gives each scenario a schedule of its own.
	seed := options.Seed ^ uint64(crc32.ChecksumIEEE([]byte(s.Name)))<<32
	choices := &lab.Choices{Seed: seed}
	r := &run{impl: impl, choices: choices, skip: options.Skip, dice: choices.Dice(choice.Schedule)}
	r.stage, r.seed, r.saw, r.plan = s.Stage, options.Seed, options.Saw, mustParse(options.Plan)
	layer := s.Stage.row().layer
	node := layer.node(r)
	if node == nil || !s.Stage.In(impl.Contract) {
		return lab.Result{Status: record.Skipped, Digest: "-"}, 0
	}
	if s.readsMessages && options.Sink == nil {
		options.Sink = func(record.Event) {}
	}
	if s.deal != nil {
		if r.plan == nil {
			r.plan = s.deal(r)
		}
		s.servers = []int{r.plan.Without(r.skip).Servers()}
	}
	switch s.scheduling {
	case varied:
		sim.Yields(choice.Pick(r.dice, 0, 30, 6), 0)
	case jostled:
		sim.Yields(choice.Pick(r.dice, 2, 3, 5), choice.Pick(r.dice, 0, 40))
	case plain:
	}
	result = lab.Run(lab.Config{
		Choices: choices, Servers: choice.Pick(r.dice, s.servers...), Node: node, Contract: impl.Contract,
		SnapshotEvery: s.snapshotEvery, MaxRaftState: s.maxRaftState, Sink: options.Sink, Code: options.Code,
	}, func(c *lab.Cluster) {
		r.Cluster = c
		r.base = layer.base
		r.setFaults(r.base)
		s.play(r)
	})
	return result, r.moves
}
