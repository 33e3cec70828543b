package lab

import (
	"slices"

	"github.com/raftlab/raftlab/internal/lab/check"
	"github.com/raftlab/raftlab/lab/record"
)

// stop is the panic that unwinds a script when its run is decided.
type stop struct{}

// Fail records a check that did not hold, and ends the run. If it has no
// evidence, the latest landmarks of its nodes stand in.
func (c *Cluster) Fail(breach *record.Check) {
	c.judge(breach)
	panic(stop{})
}

// Warn records something tolerated, once for each rule.
func (c *Cluster) Warn(breach *record.Check) {
	breach.Status = record.Warn
	c.judgeOnce(breach)
}

// Report records a check of any status. The run goes on, and its result is that of the worst check.
func (c *Cluster) Report(check *record.Check) {
	if check.Status == record.Pass {
		c.Emit(record.Event{Kind: record.Checked, Check: check})
	} else {
		c.judge(check)
	}
}

// violated is Fail for an invariant, which a lesson may want to outlive.
func (c *Cluster) violated(breach *record.Check) {
	switch {
	case slices.Contains(c.config.WarnOnly, breach.Rule) || breach.Status == record.Warn:
		c.Warn(breach)
	case c.config.KeepGoing && breach.Rule != record.RPCStorm:
		c.judgeOnce(breach)
	default:
		c.Fail(breach)
	}
}

func (c *Cluster) judgeOnce(breach *record.Check) {
	if !slices.ContainsFunc(c.checks, func(old record.Check) bool { return old.Rule == breach.Rule && old.Status == breach.Status }) {
		c.judge(breach)
	}
}

func (c *Cluster) judge(breach *record.Check) {
	if breach.Evidence == nil && breach.Status == record.Fail {
		breach.Evidence = c.landmarks.Latest(check.MaxLandmarks, 0, breach.Nodes...)
	}
	if breach.Status == record.Fail {
		breach.More = append(breach.More, c.holdRemarks()...)
	}
	c.checks = append(c.checks, *breach)
	c.Emit(record.Event{Kind: record.Checked, Check: breach})
}

// Landmarks returns the latest crashes, elections and the like after the event
// numbered since, for a failure to quote.
func (c *Cluster) Landmarks(since int) []record.Clue {
	return c.landmarks.Latest(check.MaxLandmarks, since)
}

// Checks returns the failures and warnings so far.
func (c *Cluster) Checks() []record.Check { return slices.Clone(c.checks) }

// Held names the invariants that have had events to judge, and that none of
// those broke. Of a rule that was never evaluated, nothing can be said.
func (c *Cluster) Held() []string {
	var held []string
	for _, g := range c.groups {
		held = append(held, g.checks.Evaluated()...)
	}
	slices.Sort(held)
	return slices.DeleteFunc(slices.Compact(held), func(rule string) bool {
		return slices.ContainsFunc(c.checks, func(breach record.Check) bool { return breach.Name == rule })
	})
}
