package play

import (
	"slices"

	"github.com/raftlab/raftlab/internal/lesson/reference"
	"github.com/raftlab/raftlab/kvraft/machine"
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
var breakable = map[string]lab.Rule{
	"election-safety":      lab.ElectionSafety,
	"state-machine-safety": lab.StateMachineSafety,
	"replica-agreement":    replicaAgreement,
}

func (pl *player) compareReplicas() {
	type replica struct{ name, state string }
	first := map[int]replica{}
	for _, s := range pl.up() {
		var applied int
		this := replica{name: s.Name}
		s.kv.Inspect(func(state *machine.State) { applied, this.state = state.Applied, reference.Fingerprint(state) })
		other, seen := first[applied]
		if !seen {
			first[applied] = this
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
	for _, r := range pl.rules {
		if r.caught == 0 {
			pl.Warn(unusedFault.Broken(nil, "line %d: no such message was sent", r.line))
		}
	}
	if len(pl.brokenInvariants()) == 0 {
		pl.report(&record.Check{Status: record.Pass, Rule: invariants.Name, Detail: "held at every event"})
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
