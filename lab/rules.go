package lab

import (
	"github.com/raftlab/raftlab/internal/lab/check"
	"github.com/raftlab/raftlab/lab/record"
)

// Rule is here so that a scenario of your own can state one. The lab's are in package record.
type Rule = record.Rule

// Invariants returns the rules that a cluster checks at every event.
func Invariants() []Rule { return check.Rules() }
