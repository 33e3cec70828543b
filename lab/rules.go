package lab

import "github.com/raftlab/raftlab/lab/internal/check"

// Rule is something that a correct implementation never breaks: a name, and a
// section of Ongaro and Ousterhout's extended Raft paper. Its method Broken
// describes a breach.
type Rule = check.Rule

// Invariants returns the rules that a cluster checks at every event, as far as
// a version of the script language has them.
func Invariants(scriptVersion int) []Rule { return check.Rules(scriptVersion) }

// Some of the [Invariants].
var (
	// ElectionSafety: a term has at most one leader.
	ElectionSafety = check.ElectionSafety
	// TermsRise: a server's term never falls while it is up, nor after a
	// restart below one in which it answered a request.
	TermsRise = check.TermsRise
	// StateMachineSafety: every server applies the same command at an index,
	// and that is the index which Start gave for it.
	StateMachineSafety = check.StateMachineSafety
	// ApplyOrder: a server applies in log order, once each, with no gap.
	ApplyOrder = check.ApplyOrder
	// LeaderCompleteness: what is committed is in the log of every later leader.
	LeaderCompleteness = check.LeaderCompleteness
	// SnapshotIntegrity: a snapshot is one that a service took, at the index claimed.
	SnapshotIntegrity = check.SnapshotIntegrity
	// NoStorm: servers do not call each other without end.
	NoStorm = check.NoStorm
)

// The rules that a script has to ask about.
var (
	// Linearizability: the clients' results fit one order that respects real time.
	Linearizability = Rule{Name: "Linearizability", Section: "§8"}
	// Liveness: a majority that can talk elects a leader and gets work done.
	Liveness = Rule{Name: "Liveness", Section: "§5.6"}
	// NoDeadlock: Make, GetState, Start and Snapshot return.
	NoDeadlock = Rule{Name: "Deadlock"}
)
