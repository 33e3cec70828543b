package record

import (
	"strconv"
	"strings"
	"time"

	"github.com/raftlab/raftlab/internal/lab/lazy"
)

// This file reads what files have only as words. Nothing else may parse what the lab has written.

// lesserHarms has the rules that were not of safety, when a file kept only a rule's name.
var lesserHarms = map[string]Severity{
	"Panic": CrashHarm, "Early Exit": CrashHarm, "Deadlock": CrashHarm, "Busy Loop": CrashHarm, "Hang": CrashHarm, "Memory Limit": CrashHarm,

	"Liveness": LivenessHarm, "Stable Leader": LivenessHarm, "Election Timeout": LivenessHarm, "RPC Storm": LivenessHarm,
	"Shard Availability": LivenessHarm,

	"Data Race": RaceHarm,

	"RPC Budget": BudgetHarm, "Speed": BudgetHarm, "Log Compaction": BudgetHarm, "CPU Limit": BudgetHarm,
	"Memory Budget": BudgetHarm, "Fewest Moves": BudgetHarm, "Shard Deletion": BudgetHarm,

	"Skipped": "", "Raft Invariants": "", "Unused Fault": "", "Fault Did Not Fire": "", "Package Variables": "",
}

func severityByName(rule string) Severity {
	if severity, listed := lesserHarms[rule]; listed {
		return severity
	}
	return SafetyHarm
}

var (
	scriptLine = lazy.Regexp(`^line ([1-9]\d*): `)
	seenServer = lazy.Regexp(`(?:^| at )((?:n|g\d+-)\d+)$`)
	heading    = lazy.Regexp(`^(?: \((§[^)]*)\))?(?:: )?`)
	clueLine   = lazy.Regexp(`^ *(\d+\.\d{3}s)  (.*)$`)
)

// upgrade fills in what an event of version 1 or 2 lacks.
func (e *Event) upgrade() {
	if sides, isSplit := strings.CutPrefix(e.Text, "partition "); isSplit && e.Kind == Partition {
		for side := range strings.SplitSeq(sides, "|") {
			e.Sides = append(e.Sides, strings.Fields(side))
		}
	}
	if e.Check != nil {
		e.Check.upgrade(e.Check.Detail)
	}
}

func (c *Check) upgrade(text string) {
	if match := scriptLine().FindStringSubmatch(text); match != nil {
		c.Line, _ = strconv.Atoi(match[1]) // at worst, it is the largest number
		text = text[len(match[0]):]
	}
	c.say(text)
	c.Severity = severityByName(c.Name)
	if match := seenServer().FindStringSubmatch(c.Seen.Key); match != nil && c.Rule == Expectation {
		c.Nodes = match[1:]
	}
}

// ReadCheck makes a check of all that an older report has: a rule's name, and the text of [Check.String].
// The places stay words, and the clues point at no event.
func ReadCheck(status Status, rule, text string) *Check {
	c := &Check{Status: status, Rule: Rule{Name: rule}}
	lines := strings.Split(strings.TrimPrefix(text, rule), "\n")
	match := heading().FindStringSubmatch(lines[0])
	c.Section = match[1]
	c.upgrade(lines[0][len(match[0]):])
	for _, line := range lines[1:] {
		if clue := clueLine().FindStringSubmatch(line); clue != nil {
			at, _ := time.ParseDuration(clue[1]) // or else 0
			c.Evidence = append(c.Evidence, Clue{At: at, Text: clue[2]})
		} else {
			c.Add("%s", strings.TrimPrefix(line, "  "))
		}
	}
	return c
}

// Configuration gives the names in Members, which a record has as "voters n3 n4, outgoing n1, learners n5".
func (r *Raft) Configuration() (voters, outgoing, learners []string) {
	sets := map[string][]string{}
	for part := range strings.SplitSeq(r.Members, ", ") {
		set, names, _ := strings.Cut(part, " ")
		sets[set] = strings.Fields(names)
	}
	return sets["voters"], sets["outgoing"], sets["learners"]
}
