package record

import "fmt"

// Rule is something that a correct implementation never breaks.
type Rule struct {
	Name string `json:"rule"` // "Election Safety"
	// Section is of Ongaro and Ousterhout's extended Raft paper: "§5.2".
	Section string `json:"section,omitempty"`
	// Severity is the harm of breaking it. A rule that only ever warns has none.
	Severity Severity `json:"severity,omitempty"`
}

// Broken describes a breach of the rule by the named nodes.
func (r Rule) Broken(nodes []string, format string, args ...any) *Check {
	check := &Check{Status: Fail, Rule: r, Nodes: nodes}
	check.say(fmt.Sprintf(format, args...))
	return check
}

// Warning describes a breach that is tolerated.
func (r Rule) Warning(format string, args ...any) *Check {
	check := r.Broken(nil, format, args...)
	check.Status = Warn
	return check
}

// The invariants, which a cluster checks at every event. Each has a file in internal/lab/check.
var (
	ElectionSafety     = Rule{"Election Safety", "§5.2", SafetyHarm}
	TermsNeverFall     = Rule{"Terms Never Fall", "§5.1", SafetyHarm}
	LeaderAppendOnly   = Rule{"Leader Append-Only", "§5.3", SafetyHarm}
	LogMatching        = Rule{"Log Matching", "§5.3", SafetyHarm}
	LeaderCompleteness = Rule{"Leader Completeness", "§5.4", SafetyHarm}
	StateMachineSafety = Rule{"State Machine Safety", "§5.4.3", SafetyHarm}
	ApplyOrder         = Rule{"Apply Order", "§5.3", SafetyHarm}
	SnapshotIntegrity  = Rule{"Snapshot Integrity", "§7", SafetyHarm}
	RPCStorm           = Rule{"RPC Storm", "", LivenessHarm}
)

// The rules that scenarios hold a Raft to.
var (
	MajorityVote       = Rule{"Majority Vote", "§5.2", SafetyHarm}
	MajorityCommit     = Rule{"Majority Commit", "§5.3", SafetyHarm}
	StaleRequest       = Rule{"Stale Request", "§5.1", SafetyHarm}
	MembershipContract = Rule{"Membership Contract", "§6", SafetyHarm}
	Deadlock           = Rule{"Deadlock", "", CrashHarm}
	Liveness           = Rule{"Liveness", "§5.6", LivenessHarm}
	StableLeader       = Rule{"Stable Leader", "§5.2", LivenessHarm}
	ElectionTimeout    = Rule{"Election Timeout", "§5.2", LivenessHarm}
	RPCBudget          = Rule{"RPC Budget", "§5.3", BudgetHarm}
	LogCompaction      = Rule{"Log Compaction", "§7", BudgetHarm}
)

// The rules of a key/value service, and of a lock that is built on one.
var (
	Linearizability  = Rule{"Linearizability", "§8", SafetyHarm}
	ReplicaAgreement = Rule{"Replica Agreement", "§2", SafetyHarm}
	SessionContract  = Rule{"Session Contract", "§8", SafetyHarm}
	SubmitContract   = Rule{"Submit Contract", "§8", SafetyHarm}
	AppendResult     = Rule{"Append Result", "", SafetyHarm}
	ErrMaybe         = Rule{"ErrMaybe", "", SafetyHarm}
	MutualExclusion  = Rule{"Mutual Exclusion", "", SafetyHarm}
	Speed            = Rule{"Speed", "", BudgetHarm}
	MemoryBudget     = Rule{"Memory Budget", "", BudgetHarm}
)

// The rules of a sharded store.
var (
	ConfigurationHistory = Rule{"Configuration History", "", SafetyHarm}
	ConfigurationChange  = Rule{"Configuration Change", "", SafetyHarm}
	ShardBalance         = Rule{"Shard Balance", "", SafetyHarm}
	ShardOwnership       = Rule{"Shard Ownership", "", SafetyHarm}
	ShardAvailability    = Rule{"Shard Availability", "", LivenessHarm}
	FewestMoves          = Rule{"Fewest Moves", "", BudgetHarm}
	ShardDeletion        = Rule{"Shard Deletion", "", BudgetHarm}
)

// The rules of the process that the code runs in.
var (
	Panic       = Rule{"Panic", "", CrashHarm}
	EarlyExit   = Rule{"Early Exit", "", CrashHarm}
	Hang        = Rule{"Hang", "", CrashHarm}
	BusyLoop    = Rule{"Busy Loop", "", CrashHarm}
	MemoryLimit = Rule{"Memory Limit", "", CrashHarm}
	DataRace    = Rule{"Data Race", "", RaceHarm}
	CPULimit    = Rule{"CPU Limit", "", BudgetHarm}
)

// The rules that a script adds.
var (
	Expectation    = Rule{"Expectation", "", SafetyHarm}
	Goal           = Rule{"Goal", "", SafetyHarm}
	ImpossibleStep = Rule{"Impossible Step", "", SafetyHarm}
	SkippedLine    = Rule{Name: "Skipped"}
	InvariantsHeld = Rule{Name: "Raft Invariants"}
)

// The rules that only ever warn.
var (
	UnusedFault      = Rule{Name: "Unused Fault"}
	FaultDidNotFire  = Rule{Name: "Fault Did Not Fire"}
	PackageVariables = Rule{Name: "Package Variables"}
	Labgob           = Rule{Name: "labgob"}
	Polling          = Rule{Name: "Polling"}
	RaceDetector     = Rule{Name: "Race Detector"}
)

// WrongStepSeen is the rule that warns of a step against figure 2, in a run that passed. Each kind of mistake has its own.
func WrongStepSeen(kind string) Rule { return Rule{Name: "Wrong Step (" + kind + ")"} }
