package plan

import (
	"math/rand/v2"
	"slices"

	"github.com/raftlab/raftlab/internal/lab/choice"
	"github.com/raftlab/raftlab/lab/script"
)

// Target is a kind of step that a server has been seen to take wrongly.
type Target struct {
	// Deed is what an ambush calls it, such as "answer".
	Deed string
	// IsUnsaved says that only a restart can make it harmful.
	IsUnsaved bool
}

// Tour draws a plan in which each server is left behind once, and then catches up.
// Such a run is short, and still has elections, conflicts and snapshots to watch.
func (s *Space) Tour(dice *rand.Rand) Plan {
	d := drawing{s, dice, 3}
	steps := d.pick("level; load light")
	for _, x := range choice.Shuffled(dice, []string{"a", "b", "c"}) {
		steps = append(steps, d.pick("isolate "+x+"; wait 2s; fill; mend; wait 1s")...)
	}
	return Plan{d.servers, steps}
}

// Around repeats the steps of seen, and lays an ambush somewhere in them. The target came during the last step.
func (s *Space) Around(dice *rand.Rand, seen Plan, target Target) Plan {
	start := 0
	for i, step := range seen.Steps[:max(0, len(seen.Steps)-1)] {
		if own, isOwn := step.(script.SearchStep); isOwn && slices.Contains(endFaults, own.Verb) {
			start = i + 1 // an earlier ambush would be called off here
		}
	}
	d := drawing{s, dice, seen.Servers}
	at := start + dice.IntN(max(1, len(seen.Steps)-start))
	return Plan{d.servers, slices.Concat(seen.Steps[:at], d.ambushFor(target), seen.Steps[at:], d.aftermath())}
}

// Toward draws a short episode with two changes to the network, and lays the ambush before one of them.
// In half of the episodes a server is parked, so that it misses an election.
func (s *Space) Toward(dice *rand.Rand, target Target) Plan {
	d := drawing{s, dice, 3}
	start := d.pick("level", "level", "level", "level; load heavy")
	first, second := d.pick(election, "isolate {b,c}; fill; fill", "isolate a; start 2 at a; wait for leader; fill"), d.pick("mend", "mend", "isolate "+server)
	if choice.OneIn(dice, 2) {
		start = append(start, d.pick("park c")...)
		first, second = d.pick("elect {b with a,b with a,b with a,a with b}"), d.pick("isolate {a,b}")
	}
	if choice.OneIn(dice, 2) {
		return Plan{d.servers, slices.Concat(start, d.ambushFor(target), first, second, d.aftermath())}
	}
	return Plan{d.servers, slices.Concat(start, first, d.pick("wait {5ms,250ms}"), d.ambushFor(target), second, d.aftermath())}
}

// Restarting returns the plan with a restart of each server that has just done the deed.
func (p Plan) Restarting(deed string) Plan {
	ambush := Steps(p.Servers, "ambush all at each "+deed+" with restart")
	var steps []script.Step
	for _, step := range p.Steps {
		steps = slices.Concat(steps, ambush, []script.Step{step})
	}
	return Plan{p.Servers, steps}
}

var endFaults = []script.Verb{script.Level, script.Settle, script.Survive}

func (d drawing) ambushFor(target Target) []script.Step {
	strike := "{nothing,nothing,isolate,restart}" // a stage with no disks has no restarts
	if target.IsUnsaved {
		strike = "restart"
	}
	return d.pick("ambush {all,all,a,b} at {each,first,first,second} " + target.Deed + " with " + strike)
}

// aftermath gives the ambush time to spring, and then any harm a chance to show.
func (d drawing) aftermath() []script.Step { return append(d.pick("wait {1s,2s}"), d.ending()...) }
