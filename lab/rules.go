package lab

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/raftlab/raftlab/lab/record"
)

// Rule is something that a correct implementation never breaks. Section is of
// Ongaro and Ousterhout's extended Raft paper.
type Rule struct{ Name, Section string }

// The rules that a cluster checks at every event.
var (
	// ElectionSafety: a term has at most one leader.
	ElectionSafety = Rule{"Election Safety", "§5.2"}
	// TermsRise: a server's term never falls while it is up, nor after a
	// restart below one in which it answered a request.
	TermsRise = Rule{"Terms Never Fall", "§5.1"}
	// StateMachineSafety: every server applies the same command at an index,
	// and that is the index which Start gave for it.
	StateMachineSafety = Rule{"State Machine Safety", "§5.4.3"}
	// ApplyOrder: a server applies in log order, once each, with no gap.
	ApplyOrder = Rule{"Apply Order", "§5.3"}
	// LeaderCompleteness: what is committed is in the log of every later leader.
	LeaderCompleteness = Rule{"Leader Completeness", "§5.4"}
	// SnapshotIntegrity: a snapshot is one that a service took, at the index claimed.
	SnapshotIntegrity = Rule{"Snapshot Integrity", "§7"}
)

// The rules that need more than one event to judge.
var (
	// Linearizability: the clients' results fit one order that respects real time.
	Linearizability = Rule{"Linearizability", "§8"}
	// Liveness: a majority that can talk elects a leader and gets work done.
	Liveness = Rule{"Liveness", "§5.6"}
	// NoStorm: servers do not call each other without end.
	NoStorm = Rule{Name: "RPC Storm"}
	// NoDeadlock: Make, GetState, Start and Snapshot return.
	NoDeadlock = Rule{Name: "Deadlock"}
)

// Broken describes a breach of the rule by the named nodes.
func (r Rule) Broken(nodes []string, format string, args ...any) *record.Check {
	return &record.Check{
		Status: record.Fail, Rule: r.Name, Section: r.Section, Nodes: nodes, Detail: fmt.Sprintf(format, args...),
	}
}

// stop is the panic that unwinds a script when its run is decided.
type stop struct{}

// Fail records a check that did not hold, and ends the run. If it has no
// evidence, the latest landmarks of its nodes stand in.
func (c *Cluster) Fail(check *record.Check) {
	c.judge(check)
	panic(stop{})
}

// violated is Fail for an invariant, which a lesson may want to outlive.
func (c *Cluster) violated(check *record.Check, evidence ...record.Clue) {
	check.Evidence = inOrder(evidence)
	if !c.config.KeepGoing {
		c.Fail(check)
	}
	if !slices.ContainsFunc(c.checks, func(old record.Check) bool { return old.Rule == check.Rule }) {
		c.judge(check)
	}
}

// Warn records something tolerated, once for each rule.
func (c *Cluster) Warn(check *record.Check) {
	check.Status = record.Warn
	if !slices.ContainsFunc(c.checks, func(old record.Check) bool { return old.Rule == check.Rule }) {
		c.judge(check)
	}
}

func (c *Cluster) judge(check *record.Check) {
	if check.Evidence == nil && check.Status == record.Fail {
		check.Evidence = c.landmarks.latest(maxLandmarks, 0, check.Nodes...)
	}
	c.checks = append(c.checks, *check)
	c.Emit(record.Event{Kind: record.Checked, Check: check})
}

// Checks returns the failures and warnings so far.
func (c *Cluster) Checks() []record.Check { return slices.Clone(c.checks) }

// maxLandmarks is how many crashes, partitions and the like a failure quotes.
const maxLandmarks = 6

// landmarks is the events of a run that a person would retell.
type landmarks []landmark

type landmark struct {
	record.Clue
	node string // "" if it concerns everyone
}

// latest returns up to limit landmarks of the nodes after the event numbered since.
func (l landmarks) latest(limit, since int, nodes ...string) []record.Clue {
	var clues []record.Clue
	for _, mark := range slices.Backward(l) {
		if len(clues) == limit || mark.Seq <= since {
			break
		}
		if mark.node == "" || len(nodes) == 0 || slices.Contains(nodes, mark.node) {
			clues = append(clues, mark.Clue)
		}
	}
	slices.Reverse(clues)
	return clues
}

// inOrder sorts clues by time, and leaves out repeats and blanks.
func inOrder(clues []record.Clue) []record.Clue {
	clues = slices.DeleteFunc(clues, func(clue record.Clue) bool { return clue.Seq == 0 })
	slices.SortStableFunc(clues, func(a, b record.Clue) int { return cmp.Compare(a.Seq, b.Seq) })
	return slices.CompactFunc(clues, func(a, b record.Clue) bool { return a.Seq == b.Seq })
}
