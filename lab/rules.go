package lab

import (
	"github.com/raftlab/raftlab/internal/lab/check"
	"github.com/raftlab/raftlab/lab/record"
)

// Rule is something that a correct implementation never breaks. Section is of
// Ongaro and Ousterhout's extended Raft paper.
type Rule struct{ Name, Section string }

// Broken describes a breach of the rule by the named nodes.
func (r Rule) Broken(nodes []string, format string, args ...any) *record.Check {
	return check.Rule(r).Broken(nodes, format, args...)
}

// Invariants returns the rules that a cluster checks at every event.
func Invariants() []Rule {
	var rules []Rule
	for _, rule := range check.Rules() {
		rules = append(rules, Rule(rule))
	}
	return rules
}

// Some of the [Invariants].
var (
	// ElectionSafety: a term has at most one leader.
	ElectionSafety = Rule(check.ElectionSafety)
	// TermsRise: a server's term never falls while it is up, nor after a
	// restart below one in which it answered a request.
	TermsRise = Rule(check.TermsRise)
	// StateMachineSafety: every server applies the same command at an index,
	// and that is the index which Start gave for it.
	StateMachineSafety = Rule(check.StateMachineSafety)
	// ApplyOrder: a server applies in log order, once each, with no gap.
	ApplyOrder = Rule(check.ApplyOrder)
	// LeaderCompleteness: what is committed is in the log of every later leader.
	LeaderCompleteness = Rule(check.LeaderCompleteness)
	// SnapshotIntegrity: a snapshot is one that a service took, at the index claimed.
	SnapshotIntegrity = Rule(check.SnapshotIntegrity)
	// NoStorm: servers do not call each other without end.
	NoStorm = Rule(check.NoStorm)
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
