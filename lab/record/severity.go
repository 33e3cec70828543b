package record

import (
	"cmp"
	"slices"
)

// Severity is the kind of harm that a failure shows.
type Severity string

// The severities.
const (
	SafetyHarm   Severity = "safety"   // a wrong answer, or state that would give one
	CrashHarm    Severity = "crash"    // the process died or locked up
	LivenessHarm Severity = "liveness" // no progress where there should be
	RaceHarm     Severity = "race"
	BudgetHarm   Severity = "budget" // too many messages, bytes or seconds
)

// Severities lists them, worst first.
func Severities() []Severity {
	return []Severity{SafetyHarm, CrashHarm, LivenessHarm, RaceHarm, BudgetHarm}
}

// Compare orders severities worst first, and "" last.
func (s Severity) Compare(other Severity) int {
	order := append(Severities(), "")
	return cmp.Compare(slices.Index(order, s), slices.Index(order, other))
}
