package scenario

import (
	"cmp"
	"slices"

	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/labrpc"
)

// Stage is one graded part of the coursework. It needs only the stages before it.
type Stage string

// The names by which a starter's tests ask for the stages.
const (
	Elections   Stage = "elections"
	Replication Stage = "replication"
	Persistence Stage = "persistence"
	Snapshots   Stage = "snapshots"
	RSM         Stage = "rsm"
	KV          Stage = "kv"
	KVSnapshots Stage = "kv-snapshots"
	Sessions    Stage = "sessions"
	Expiry      Stage = "expiry"
	Windows     Stage = "windows"
	Membership  Stage = "membership"

	KVServer          Stage = "kvsrv"
	Lock              Stage = "lock"
	Controller        Stage = "controller"
	ShardKV           Stage = "shardkv"
	Mover             Stage = "mover"
	ShardDeletion     Stage = "shard-deletion"
	ShardAvailability Stage = "shard-availability"
)

// Definition is all that anyone needs to know of a stage. The tests, the
// rubric and the grader all read it.
type Definition struct {
	Stage Stage
	// Order is its place in the teaching order.
	Order  int
	Layer  Layer
	Points int
	// In tells the contracts that have the stage. Nil is all of them.
	In func(lab.Contract) bool
	// SnapshotEvery and MaxRaftState, if set, hold for each of its scenarios.
	SnapshotEvery, MaxRaftState int
	Scenarios                   func() []Scenario
	// Steps divides the scenarios, for a student who works in the starter.
	Steps []Step
}

// Layer is a piece of an implementation that can be run as a server.
type Layer struct {
	Name, Part string
	// Extra is true of the labs beside Raft and its key/value service. They score
	// only where they are asked for, and their scenarios start their own servers.
	Extra bool
	// Base is the network at its best.
	Base labrpc.Faults
	// Node returns what starts a server, or nil if the implementation lacks the layer.
	Node func(lab.Implementation) func(lab.Boot) lab.Node
	// Clerk is set for a key/value store, and HasGroups for one that is sharded.
	Clerk     func(lab.Implementation) func(lab.ClerkBoot) lab.Clerk
	HasGroups bool
}

// table has the stages of the parts that the program links, in teaching order.
var table []Definition

// Define adds stages to the table. Each package below lab/tests calls it as it
// is initialized, so a worker has only the tests of its own part.
func Define(stages ...Definition) {
	table = append(table, stages...)
	slices.SortFunc(table, func(a, b Definition) int { return cmp.Compare(a.Order, b.Order) })
}

// Versioned is true of the courses whose store has versions.
func Versioned(c lab.Contract) bool { return c.Versioned }

// Parts returns the parts of the coursework.
func Parts() (parts []string) {
	for _, d := range table {
		if !slices.Contains(parts, d.Layer.Part) {
			parts = append(parts, d.Layer.Part)
		}
	}
	return parts
}

// Stages returns the stages in teaching order.
func Stages() []Stage {
	names := make([]Stage, len(table))
	for i, d := range table {
		names[i] = d.Stage
	}
	return names
}

// definition gives a name that is no stage's one with no points and no scenarios.
func (s Stage) definition() Definition {
	if i := slices.IndexFunc(table, func(d Definition) bool { return d.Stage == s }); i >= 0 {
		return table[i]
	}
	return Definition{Stage: s}
}

// Part returns one of [Parts].
func (s Stage) Part() string { return s.definition().Layer.Part }

// Core reports whether the stage is of Raft or its key/value service.
func (s Stage) Core() bool { return !s.definition().Layer.Extra }

// Layer names the highest piece of an implementation that the stage runs:
// "raft", "rsm", "kv", "kvsrv", "lock", "controller" or "shardkv".
func (s Stage) Layer() string { return s.definition().Layer.Name }

// Points returns what the stage is worth, unless a rubric says otherwise.
func (s Stage) Points() int { return s.definition().Points }

// In reports whether a contract has this stage.
func (s Stage) In(contract lab.Contract) bool {
	in := s.definition().In
	return in == nil || in(contract)
}

// StarterContract is the contract of a starter with every optional stage on.
func StarterContract() lab.Contract {
	return lab.Contract{Snapshots: true, Membership: true, Sessions: true, Expiry: true, Windows: true}
}
