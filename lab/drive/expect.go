package drive

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/lab/script"
)

// Sight is one thing that a claim is about, in words. The claim holds of it if Want and Got are equal.
type Sight struct{ What, Want, Got string }

// verdicts is what a driver knows of the rules.
type verdicts struct {
	// broken is the rules that have been, and Expected those that the script set out to see broken.
	broken, Expected []record.Rule
	// unjudged says why the claim on a line cannot be judged, by the line's number.
	unjudged map[int]string
}

func (v *verdicts) noteBreach(e *record.Event) {
	if e.Kind == record.Checked && e.Check.Status == record.Fail {
		v.broken = append(v.broken, e.Check.Rule)
	}
}

func (v *verdicts) brokenInvariants() (names []string) {
	for _, rule := range v.broken {
		if slices.Contains(lab.Invariants(), rule) {
			names = append(names, rule.Name)
		}
	}
	return names
}

// expect ends the run unless the claim holds, or the script's expectations are soft.
func (d *Driver) expect(claim script.Claim) {
	isSoft := d.Script.Has(script.SoftExpects)
	d.look(claim, isSoft, func(s Sight, servers ...string) {
		check := &record.Check{Status: record.Pass, Rule: record.Expectation, Detail: s.What + ": " + s.Got}
		if s.Want != s.Got {
			check = d.atLine(record.Expectation, fmt.Sprintf("%s: wanted %s, got %s", s.What, s.Want, s.Got))
		}
		check.Nodes, check.Seen = servers, record.Pair{Key: s.What, Value: s.Got}
		switch {
		case s.Want != s.Got && !isSoft:
			if claim == script.Linearizable(true) {
				why := d.CheckHistory()
				check.More, check.Evidence = append([]record.Remark{{Text: why.Detail}}, why.More...), why.Evidence
			}
			d.Fail(check)
		case s.Want != s.Got:
			check.Status = record.Warn
		}
		d.Report(check)
	})
}

// checkGoal gives a goal one check, which says what stands in its way.
func (d *Driver) checkGoal(claim script.Claim) {
	check := &record.Check{Status: record.Pass, Rule: record.Goal, Detail: claim.String(), Seen: record.Pair{Key: claim.String()}, Evidence: []record.Clue{}}
	if d.look(claim, true, func(s Sight, _ ...string) {
		if s.Want != s.Got && check.Status == record.Pass {
			check.Status, check.Seen.Value = record.Fail, s.What+": "+s.Got
			check.Detail = fmt.Sprintf("%v is not met (%s)", claim, check.Seen.Value)
		}
	}) {
		d.Report(check)
	}
}

// look shows judge each thing that a claim is about, and reports whether it could. Where it
// cannot, the run is inconclusive, since what is skipped has not held. Unless the claim
// is soft, a server that it is about must be up.
func (d *Driver) look(claim script.Claim, isSoft bool, judge func(s Sight, servers ...string)) bool {
	if why := d.unjudged[d.line.Number]; why != "" {
		check := d.atLine(record.SkippedLine, why)
		check.Status = record.Inconclusive
		d.Report(check)
		return false
	}
	switch claim := claim.(type) {
	case script.Linearizable:
		judge(d.history(d.CheckHistory(), bool(claim)))
	case script.InvariantsHold:
		judge(Sight{"broken invariants", "none", cmp.Or(strings.Join(d.brokenInvariants(), ", "), "none")})
	case script.Broken:
		judge(Sight{claim.Rule.Name, "broken", either(slices.Contains(d.broken, claim.Rule), "broken", "unbroken")})
		d.Expected = append(d.Expected, claim.Rule)
	case script.Effects:
		judge(Sight{"effects on the outside world", strconv.Itoa(int(claim)), strconv.Itoa(d.controls.Effects())})
	case script.Got:
		judge(d.controls.Answer(claim))
	case script.State:
		d.lookAtServers(claim, isSoft, judge)
	}
	return true
}

func either(condition bool, yes, no string) string {
	if condition {
		return yes
	}
	return no
}

func (d *Driver) history(check *record.Check, wanted bool) Sight {
	if check.Status == record.Inconclusive {
		d.Fail(check) // the expectation is neither true nor false, and the run ends so
	}
	if !wanted {
		d.Expected = append(d.Expected, record.Linearizability)
	}
	return Sight{"the history", script.Linearizable(wanted).String(), script.Linearizable(check.Status == record.Pass).String()}
}

func (d *Driver) lookAtServers(claim script.State, isSoft bool, judge func(s Sight, servers ...string)) {
	servers := d.named(claim.Servers)
	if claim.Servers == nil {
		servers = d.named(d.Script.ServerNames())
	}
	if claim.Property == script.Role && claim.Want == script.Down {
		for _, x := range servers {
			judge(Sight{x.Name, script.Down, either(x.Up(), "up", script.Down)}, x.Name)
		}
		return
	}
	if claim.Servers == nil && !slices.ContainsFunc(servers, (*lab.Server).Up) {
		d.Require(isSoft, "every server is down")
		sight := d.controls.Look(servers[0], claim)
		judge(Sight{sight.What, sight.Want, "every server is down"})
		return
	}
	for _, x := range servers {
		if x.Up() || claim.Servers != nil {
			d.Require(x.Up() || isSoft, "%s is down", x.Name)
			sight := d.controls.Look(x, claim)
			judge(Sight{sight.What + " at " + x.Name, sight.Want, either(x.Up(), sight.Got, "(down)")}, x.Name)
		}
	}
}

// conclude gives the verdicts that end every run, whatever the script expects.
func (d *Driver) conclude() {
	for _, line := range d.Script.Lines {
		if goal, ok := script.Unwrapped(line.Step).(script.Goal); ok {
			d.line = line
			d.checkGoal(goal.Claim)
		}
	}
	for i, interception := range d.Moves().Interceptions() {
		if interception.Caught == 0 && (d.interceptLines[i] > 0 || !d.Script.HasOpening()) {
			unused := record.UnusedFault.Warning("no such message was sent")
			unused.Line = d.interceptLines[i]
			d.Warn(unused)
		}
	}
	if held := d.Held(); len(held) > 0 && len(d.brokenInvariants()) == 0 {
		d.Report(&record.Check{Status: record.Pass, Rule: record.InvariantsHeld, Detail: strings.Join(held, ", ") + " held at every event"})
	}
	d.Report(d.CheckHistory())
}
