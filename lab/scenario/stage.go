package scenario

import (
	"slices"

	"github.com/raftlab/raftlab/lab"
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
	Expiry      Stage = "expiry"     // optional
	Windows     Stage = "windows"    // optional
	Membership  Stage = "membership" // optional

	KVServer          Stage = "kvsrv"
	Lock              Stage = "lock"       // only in courses with the versioned store
	Controller        Stage = "controller" // only in the others
	ShardKV           Stage = "shardkv"
	Mover             Stage = "mover"              // the versioned store's controller
	ShardDeletion     Stage = "shard-deletion"     // a challenge
	ShardAvailability Stage = "shard-availability" // a challenge
)

// stageRow is all that anyone needs to know of a stage.
type stageRow struct {
	name   Stage
	part   string
	layer  layer
	points int
	// in tells the contracts that have the stage. Nil is all of them.
	in        func(lab.Contract) bool
	scenarios func() []Scenario
}

// stages is in teaching order. The tests, the rubric and the grader all read it.
var stages = []stageRow{
	{Elections, "raft", raftLayer, 15, nil, electionScenarios},
	{Replication, "raft", raftLayer, 20, nil, replicationScenarios},
	{Persistence, "raft", raftLayer, 15, nil, persistenceScenarios},
	{Snapshots, "raft", raftLayer, 15, func(c lab.Contract) bool { return c.Snapshots }, snapshotScenarios},
	{RSM, "kv", rsmLayer, 10, versioned, rsmScenarios},
	{KV, "kv", kvLayer, 15, nil, kvScenarios},
	{KVSnapshots, "kv", kvLayer, 10, nil, kvSnapshotScenarios},
	{Sessions, "kv", kvLayer, 10, func(c lab.Contract) bool { return c.Sessions }, sessionScenarios},
	{Expiry, "kv", kvLayer, 5, func(c lab.Contract) bool { return c.Expiry }, expiryScenarios},
	{Windows, "kv", kvLayer, 5, func(c lab.Contract) bool { return c.Windows }, windowScenarios},
	{Membership, "raft", raftLayer, 10, func(c lab.Contract) bool { return c.Membership }, membershipScenarios},
	{KVServer, "kvsrv", singleLayer, 15, nil, singleScenarios},
	{Lock, "kvsrv", lockLayer, 10, versioned, lockScenarios},
	{Controller, "shards", controllerLayer, 15, unversioned, controllerScenarios},
	{ShardKV, "shards", shardLayer, 30, nil, shardScenarios},
	{Mover, "shards", shardLayer, 15, versioned, moverScenarios},
	{ShardDeletion, "shards", shardLayer, 0, unversioned, deletionScenarios},
	{ShardAvailability, "shards", shardLayer, 0, unversioned, availabilityScenarios},
}

func versioned(c lab.Contract) bool   { return c.Versioned }
func unversioned(c lab.Contract) bool { return !c.Versioned }

// Parts returns the parts of the coursework.
func Parts() []string { return []string{"raft", "kv", "kvsrv", "shards"} }

// Stages returns the stages in teaching order.
func Stages() []Stage {
	names := make([]Stage, len(stages))
	for i, row := range stages {
		names[i] = row.name
	}
	return names
}

// row gives a name that is no stage's a row with no points and no scenarios.
func (s Stage) row() stageRow {
	if i := slices.IndexFunc(stages, func(row stageRow) bool { return row.name == s }); i >= 0 {
		return stages[i]
	}
	return stageRow{name: s, part: "kv", layer: kvLayer}
}

// Part returns one of [Parts].
func (s Stage) Part() string { return s.row().part }

// Core reports whether the stage is of Raft or its key/value service. The
// others score only where they are asked for.
func (s Stage) Core() bool { return s.Part() == "raft" || s.Part() == "kv" }

// Layer names the highest piece of an implementation that the stage runs:
// "raft", "rsm", "kv", "kvsrv", "lock", "controller" or "shardkv".
func (s Stage) Layer() string { return s.row().layer.name }

// Points returns what the stage is worth, unless a rubric says otherwise.
func (s Stage) Points() int { return s.row().points }

// In reports whether a contract has this stage.
func (s Stage) In(contract lab.Contract) bool {
	in := s.row().in
	return in == nil || in(contract)
}

// StarterContract is the contract of a starter with every optional stage on.
func StarterContract() lab.Contract {
	return lab.Contract{Snapshots: true, Membership: true, Sessions: true, Expiry: true, Windows: true}
}
