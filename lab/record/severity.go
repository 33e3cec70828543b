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

// lesserHarms goes by name, as that is all that a saved report has of a rule.
var lesserHarms = map[string]Severity{
	"Panic": CrashHarm, "Early Exit": CrashHarm, "Deadlock": CrashHarm, "Busy Loop": CrashHarm, "Hang": CrashHarm, "Memory Limit": CrashHarm,

	"Liveness": LivenessHarm, "Stable Leader": LivenessHarm, "Election Timeout": LivenessHarm, "RPC Storm": LivenessHarm,
	"Shard Availability": LivenessHarm,

	"Data Race": RaceHarm,

	"RPC Budget": BudgetHarm, "Speed": BudgetHarm, "Log Compaction": BudgetHarm, "CPU Limit": BudgetHarm,
	"Memory Budget": BudgetHarm, "Fewest Moves": BudgetHarm, "Shard Deletion": BudgetHarm,
}

// SeverityOf returns the severity of a rule. One that is not listed as less is a rule of safety.
func SeverityOf(rule string) Severity { return cmp.Or(lesserHarms[rule], SafetyHarm) }
