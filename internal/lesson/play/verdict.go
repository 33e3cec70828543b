package play

import (
	"slices"
	"strings"

	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/lab/record"
)

// The rules that a script adds to the lab's.
var (
	expectation    = lab.Rule{Name: "Expectation"}
	impossibleStep = lab.Rule{Name: "Impossible Step"}
	unusedFault    = lab.Rule{Name: "Unused Fault"}
	invariants     = lab.Rule{Name: "Raft Invariants"}
	// replicaAgreement: replicas with the same a have the same B and D.
	replicaAgreement = lab.Rule{Name: "Replica Agreement", Section: "§2"}
)

// breakable is the rules that are checked all along, by their names in a script.
func (s setup) breakable() map[string]lab.Rule {
	rules := map[string]lab.Rule{}
	for _, rule := range append(lab.Invariants(s.version), replicaAgreement) {
		rules[strings.ToLower(strings.ReplaceAll(rule.Name, " ", "-"))] = rule
	}
	return rules
}

// laterRules are those that the script's version does not have. They only
// warn, so that a script which passed goes on passing.
func (s setup) laterRules() []lab.Rule {
	return slices.DeleteFunc(lab.Invariants(newestVersion), func(rule lab.Rule) bool { return slices.Contains(lab.Invariants(s.version), rule) })
}

func (pl *player) compareReplicas() {
	type replica struct{ name, state string }
	type place struct{ gid, applied int }
	first := map[place]replica{}
	for _, s := range pl.up() {
		applied, state := s.fingerprint()
		this := replica{s.Name, state}
		other, seen := first[place{s.gid, applied}]
		if !seen {
			first[place{s.gid, applied}] = this
		} else if other.state != this.state && !pl.diverged {
			pl.diverged = true
			pl.report(replicaAgreement.Broken([]string{other.name, this.name},
				"%s and %s have both applied index %d, and their states differ", other.name, this.name, applied))
		}
	}
}

func (pl *player) report(check *record.Check) {
	pl.Emit(record.Event{Kind: record.Checked, Check: check})
}

// brokenInvariants names the rules of Raft that the lab has seen broken.
func (pl *player) brokenInvariants() []string {
	var names []string
	for _, check := range pl.Checks() {
		if check.Status == record.Fail {
			names = append(names, check.Rule)
		}
	}
	return names
}

// conclude gives the verdicts that end every run, whatever the script expects.
func (pl *player) conclude() {
	for i, interception := range pl.Moves().Interceptions() {
		if interception.Caught == 0 {
			pl.Warn(unusedFault.Broken(nil, "line %d: no such message was sent", pl.interceptLines[i]))
		}
	}
	if held := pl.Held(); len(held) > 0 && len(pl.brokenInvariants()) == 0 {
		pl.report(&record.Check{Status: record.Pass, Rule: invariants.Name, Detail: strings.Join(held, ", ") + " held at every event"})
	}
	pl.report(pl.CheckHistory())
}

// markExpected comes last, since a rule breaks before the line that expects it.
func (pl *player) markExpected() {
	for _, e := range pl.record.Events {
		if e.Kind == record.Checked && e.Check.Status == record.Fail {
			e.Check.Expected = slices.Contains(pl.expected, e.Check.Rule)
		}
	}
}
