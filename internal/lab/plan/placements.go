package plan

import (
	"iter"
	"slices"
	"strings"

	"github.com/raftlab/raftlab/lab/script"
)

// Faults returns those that [Space.Placements] places.
func (s *Space) Faults() []script.Step { return Steps(3, strings.Join(expand(s.faults...), ";")) }

// Placements yields a short run with exactly k faults, in every way: each fault
// goes before any of the run's messages, and several may go before one.
func (s *Space) Placements(k int) iter.Seq[Plan] {
	faults := s.Faults()
	var place func(steps []script.Step, arrived, left int, yield func(Plan) bool) bool
	place = func(steps []script.Step, arrived, left int, yield func(Plan) bool) bool {
		if left == 0 {
			return yield(Plan{3, slices.Concat(steps, work(script.ShortRun-arrived))})
		}
		for at := arrived; at < script.ShortRun; at++ {
			for _, fault := range faults {
				if !place(slices.Concat(steps, work(at-arrived), []script.Step{fault}), at, left-1, yield) {
					return false
				}
			}
		}
		return true
	}
	return func(yield func(Plan) bool) { place(Steps(3, s.prelude), 0, k, yield) }
}

// CountPlacements returns how many plans [Space.Placements] yields.
func (s *Space) CountPlacements(k int) int {
	count := 1
	for i := range k {
		count = count * (script.ShortRun + i) / (i + 1) * len(s.Faults())
	}
	return count
}

func work(messages int) []script.Step {
	if messages == 0 {
		return nil
	}
	return []script.Step{script.SearchStep{Verb: script.Work, Count: messages}}
}
