package plan

import (
	"iter"
	"slices"
	"strconv"
	"strings"
)

// Faults returns those that [Space.Placements] places.
func (s Space) Faults() (faults Plan) {
	for _, pattern := range fields(s.faults) {
		faults = append(faults, expandStep(strings.Split(pattern, "."))...)
	}
	return faults
}

// Placements yields a short run with exactly k faults, in every way: each fault
// goes before any of the run's messages, and several may go before one.
func (s Space) Placements(k int) iter.Seq[Plan] {
	faults := s.Faults()
	var place func(p Plan, arrived, left int, yield func(Plan) bool) bool
	place = func(p Plan, arrived, left int, yield func(Plan) bool) bool {
		if left == 0 {
			return yield(slices.Concat(p, run(ShortRun-arrived)))
		}
		for at := arrived; at < ShortRun; at++ {
			for _, fault := range faults {
				if !place(slices.Concat(p, run(at-arrived), Plan{fault}), at, left-1, yield) {
					return false
				}
			}
		}
		return true
	}
	return func(yield func(Plan) bool) { place(expand(s.prelude)[0], 0, k, yield) }
}

// CountPlacements returns how many plans [Space.Placements] yields.
func (s Space) CountPlacements(k int) int {
	count := 1
	for i := range k {
		count = count * (ShortRun + i) / (i + 1) * len(s.Faults())
	}
	return count
}

func run(messages int) Plan {
	if messages == 0 {
		return nil
	}
	return Plan{{Run, []string{strconv.Itoa(messages)}}}
}
