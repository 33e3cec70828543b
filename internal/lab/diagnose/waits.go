package diagnose

import (
	"slices"
	"time"

	"github.com/raftlab/raftlab/internal/lab/overlay"
	"github.com/raftlab/raftlab/lab/record"
)

// stuckFor is how long a lock has been held before its holder counts as stuck.
const stuckFor = 2 * time.Second

// waitOf returns where a goroutine stands at the end, or nil if it has ended.
func (r *replay) waitOf(goroutine uint64) *Step {
	if i := slices.IndexFunc(r.waits, func(s Step) bool { return s.Goroutine == goroutine }); i >= 0 {
		return &r.waits[i]
	}
	return nil
}

// holderOf returns who has long held a lock, on a server that is up.
func (r *replay) holderOf(lock uintptr) *Step {
	for i, h := range r.holds {
		if p := r.processes[h.Owner]; h.Lock == lock && r.end-h.At > stuckFor && p != nil && p.crashed == nil && len(h.Stack) > 0 {
			return &r.holds[i]
		}
	}
	return nil
}

// isNeeded is false of a server that the failure leaves out, as one that is cut off and may rightly wait.
func (j *judge) isNeeded(node string) bool {
	return j.groupOf(node) != j.raftGroup || slices.ContainsFunc(j.servers(j.failure.Nodes...), func(p *process) bool { return p.name == node })
}

// heldLock follows the graph of who waits for whom, from the earliest lock that is
// wanted, to a holder that waits for no other goroutine's lock, or round a cycle.
func (j *judge) heldLock() *wrongStep {
	var chain []*Step
	for _, waiter := range j.waits {
		if h := j.holderOf(waiter.Lock); h != nil && j.isNeeded(h.Node) && (chain == nil || h.At < chain[0].At) {
			chain = []*Step{h}
		}
	}
	if chain == nil {
		return nil
	}
	holder, stands := chain[0], j.waitOf(chain[0].Goroutine)
	for stands != nil {
		next := j.holderOf(stands.Lock)
		if next == nil || slices.Contains(chain, next) {
			break
		}
		chain, holder, stands = append(chain, next), next, j.waitOf(next.Goroutine)
	}
	p := j.processes[holder.Owner]
	taken := latest(p.steps, func(s *step) bool { return s.At <= holder.At && s.Goroutine == holder.Goroutine })
	if taken == nil { // it is the lab's own call of GetState, whose steps are not noted
		taken = latest(p.steps, func(s *step) bool { return s.At <= holder.At })
	}
	if taken == nil {
		return nil
	}
	at := j.sites[j.siteAt(holder.Stack[0])]
	w := &wrongStep{kind: lockKept, at: taken}
	w.say("a goroutine of %s took a lock on line %d, in %s, and has held it since %s", p.name, at.Line, at.Function, record.Clock(holder.At))
	w.blame = func() []suspects { return []suspects{j.stack(holder.Stack), j.rank(taken.around())} }
	if stands == nil || len(chain) == 1 && stands.Lock == holder.Lock {
		if stands != nil {
			now := j.sites[j.siteAt(stands.Stack[0])]
			return w.first(func() suspects { return j.stack(holder.Stack[:1]) }).also(func() suspects { return j.stack(stands.Stack) }).
				note("The same goroutine wants that lock again on line %d, in %s.", now.Line, now.Function)
		}
		return w.note("That goroutine has left the code without releasing it.")
	}
	now := j.sites[j.siteAt(stands.Stack[0])]
	w.kind, w.blame = waitsInLock, func() []suspects {
		lists := []suspects{j.stack(holder.Stack), j.stack(stands.Stack)}
		for _, other := range chain[:len(chain)-1] {
			lists = append(lists, j.stack(other.Stack))
		}
		if now.Sends { // then whoever shares that channel matters too
			lists = append(lists, keep(j.where(func(at overlay.Site) bool { return uses(at, now.Uses...) }), func(site int) bool { return j.stretches[site] > 0 }))
		}
		return lists
	}
	return w.note("It now waits in %q on line %d, in %s: %s", stands.WaitsIn, now.Line, now.Function, shorten(now.Source, 80))
}

// waiting returns the lines at which some goroutines stand at the end.
func (j *judge) waiting(wanted func(first *step) bool) (places suspects) {
	for _, s := range j.waits {
		if g := j.goroutines[s.Goroutine]; g != nil && g.first.process.crashed == nil && wanted(g.first) {
			places = append(places, j.stack(s.Stack)...)
		}
	}
	return places
}

// callStuck is for a call by the lab that waits, and not for a lock.
func (j *judge) callStuck(p *process) *wrongStep {
	return guessAt(callWaits, p.lastStep(), func() []suspects {
		return []suspects{j.waiting(func(s *step) bool { return s.process == p && s.isCalled })}
	}).say("a call on %s waits here", p.name)
}
