// Package scenario says what a test of the lab is, and keeps the table of stages.
// The tests themselves are in the packages below lab/tests.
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
	"cmp"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"

	"github.com/raftlab/raftlab/internal/lab/choice"
	"github.com/raftlab/raftlab/internal/lab/plan"
	"github.com/raftlab/raftlab/internal/lab/sim"
	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/lab/drive"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/lab/script"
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
	// A test in the grader's package reads the record of each scenario that lacks this mark.
	Beyond bool
	// Since, if set, is the first year in which the course asked for what it tests.
	// Code of an earlier year is not given the scenario.
	Since int
	// Race says that it is short and bursty, and so the best use of a race detector.
	Race bool
	// Basic says that it asks for the least that its stage is about. Code that
	// fails it has not built the stage, whichever other scenarios it passes.
	Basic bool
	// Practice says that it is there only to give a [Step] a test of its own. A
	// starter's "go test" runs it, and no grade counts it.
	Practice bool

	// Servers is the sizes of the cluster, of which the seed chooses one. It is 3 unless it is set.
	Servers                     []int
	SnapshotEvery, MaxRaftState int
	Scheduling                  Scheduling

	// A scenario has one of these three. Build is for one that must make the servers too.
	Play  func(*drive.Run)
	Build func(*drive.Run) (node func(lab.Boot) lab.Node, play func())
	Space *plan.Space

	// lab gives a search its work.
	lab func(*drive.Search)
	// buildLab stands in for lab in a search that must make the servers too.
	buildLab func(*drive.Run) (node func(lab.Boot) lab.Node, work func(*drive.Search))
	// drawn is how many episodes a run of a search draws from its Space.
	drawn int
	// script is set if that is what the scenario was made from.
	script *script.Script
	// around, if set, plays the scenario as the opening of a script.
	around func(r *drive.Run, play func())
	// readsMessages says that it needs their kinds, which only a recorded run has.
	readsMessages bool
}

// Scheduling is how the student's goroutines interleave.
type Scheduling int

// The kinds of scheduling.
const (
	Varied  Scheduling = iota // the seed chooses how often they give way
	Plain                     // they never do, for scenarios that count or time
	Jostled                   // they often do, and now and then pause
)

// All returns every scenario that a grade may count, in teaching order.
func All() []Scenario {
	return slices.DeleteFunc(WithPractice(), func(s Scenario) bool { return s.Practice })
}

// WithPractice returns [All] and the practice scenarios, in teaching order.
func WithPractice() []Scenario {
	var all []Scenario
	for _, d := range table {
		for _, s := range d.Scenarios() {
			all = append(all, d.complete(s))
		}
	}
	return all
}

// complete fills in what a scenario leaves to its stage.
func (d Definition) complete(s Scenario) Scenario {
	s.Stage, s.Name, s.Runs = d.Stage, string(d.Stage)+"/"+s.Name, max(s.Runs, 1)
	s.SnapshotEvery, s.MaxRaftState = cmp.Or(s.SnapshotEvery, d.SnapshotEvery), cmp.Or(s.MaxRaftState, d.MaxRaftState)
	if d.Layer.Extra {
		s.Servers = []int{0}
	} else if s.Servers == nil {
		s.Servers = []int{3}
	}
	return s
}

// Find returns the scenario with this name.
func Find(name string) (Scenario, error) {
	var names []string
	for _, s := range WithPractice() {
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
	// Saw, if set, is given a hash of the cluster's state after each step of a search.
	Saw func(state uint32)
}

// choices has the name in it, so that one seed gives each scenario a schedule of its own.
func (s Scenario) choices(seed uint64) *lab.Choices {
	return &lab.Choices{Seed: seed ^ uint64(crc32.ChecksumIEEE([]byte(s.Name)))<<32}
}

// Run plays the scenario once, and also returns how many moves it came to.
// A student's code is run by calling this in a worker.
func (s Scenario) Run(impl lab.Implementation, options Options) (result lab.Result, moves int) {
	layer := s.Stage.definition().Layer
	node := layer.Node(impl)
	if node == nil || !s.Stage.In(impl.Contract) {
		return lab.Result{Status: record.Skipped, Digest: "-"}, 0
	}
	if impl.Sessions = impl.Sessions && !layer.Extra; layer.Clerk != nil {
		impl.Clerk = layer.Clerk(impl)
	}
	choices := s.choices(options.Seed)
	r := drive.NewRun(impl, choices, layer.Base, options.Skip)

	play := func() { s.Play(r) }
	switch {
	case s.Build != nil:
		node, play = s.Build(r)
	case s.Space != nil:
		steps := s.Script(options.Seed)
		if !layer.Extra {
			s.Servers = []int{steps.Voters}
		}
		if s.buildLab != nil {
			node, s.lab = s.buildLab(r)
		}
		play = func() {
			drive.PlaySearch(r, steps, drive.Searching{Lab: s.lab, Disks: s.Space.Disks, Saw: options.Saw})
		}
	}
	if s.readsMessages && options.Sink == nil {
		options.Sink = func(record.Event) {}
	}
	switch s.Scheduling {
	case Varied:
		sim.Yields(choice.Pick(r.Dice, 0, 30, 6), 0)
	case Jostled:
		sim.Yields(choice.Pick(r.Dice, 2, 3, 5), choice.Pick(r.Dice, 0, 40))
	case Plain:
	}
	result = lab.Run(lab.Config{
		Choices: choices, Servers: choice.Pick(r.Dice, s.Servers...), Node: node, Contract: impl.Contract,
		SnapshotEvery: s.SnapshotEvery, MaxRaftState: s.MaxRaftState, Sink: options.Sink, Code: options.Code,
	}, func(c *lab.Cluster) {
		r.Cluster = c
		r.SetFaults(r.Base)
		if s.around != nil {
			s.around(r, play)
		} else {
			play()
		}
	})
	return result, r.MovesMade()
}
