package diagnose

import (
	"cmp"
	"slices"

	"github.com/raftlab/raftlab/internal/lab/overlay"
)

// This file makes lists of suspects, out of the rankings in code.go.

// deciding returns the calls that led to a write. Those that only carry it out, and have no branch before it, come last.
func (j *judge) deciding(write *step) suspects {
	calls := j.stack(write.Stack)
	hasBranch := func(call int) bool {
		return slices.ContainsFunc(j.sites[j.function[call]:call+1], func(at overlay.Site) bool { return at.Decides })
	}
	return slices.Concat(keep(calls, hasBranch), calls)
}

// guards returns the helpers that were consulted on the way to a write. Those come first that the last branch before it has called.
func (j *judge) guards(write *step) (nearest suspects) {
	helpers := j.consulted(write.leadingTo())
	for _, call := range j.stack(write.Stack) {
		for site := call; site >= j.function[call] && site > 0 && nearest == nil; site-- {
			if j.sites[site].Decides {
				nearest = append(nearest, keep(helpers, func(helper int) bool { return slices.Contains(j.callers[j.function[helper]], site) })...)
			}
		}
	}
	return slices.Concat(nearest, helpers)
}

// split gives a ranking, and beside it the helpers that decided for the ranked code.
func (j *judge) split(ranked suspects, steps []*step) []suspects {
	return []suspects{ranked, j.sameLayer(cmp.Or(ranked...), j.consulted(steps))}
}

// besides leaves out the functions of some sites.
func (j *judge) besides(left, all suspects) suspects {
	return keep(all, func(site int) bool {
		return !slices.ContainsFunc(left, func(other int) bool { return j.function[other] == j.function[site] })
	})
}

// A failure lies in one layer, and no line of another is named for it.

func (j *judge) isServices(site int) bool { return !j.isRaftsFile(j.sites[site].File) }

func (j *judge) inService(all suspects) suspects { return keep(all, j.isServices) }

func (j *judge) inRaft(all suspects) suspects {
	return keep(all, func(site int) bool { return !j.isServices(site) })
}

// ran ranks Raft's code in some steps, where the matter is about some parts.
func (j *judge) ran(steps []*step, about ...part) suspects {
	return j.inRaft(j.rank(steps, j.names(about...)...))
}

// served is ran for the code above Raft.
func (j *judge) served(steps []*step, about ...string) suspects {
	return j.inService(j.rank(steps, about...))
}

// names gives the fields that hold some parts, as a site's Uses name them.
func (j *judge) names(parts ...part) (names []string) {
	for _, p := range parts {
		if j.has(p) {
			names = append(names, j.symbol(j.paths[p]))
		}
	}
	return names
}
