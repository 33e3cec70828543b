package diagnose

import (
	"maps"
	"slices"
)

// tracker finds the candidates, such as fields, that follow one quantity.
type tracker[K comparable] struct {
	samples map[int]int // by run
	tallies map[K]*tally
}

type tally struct {
	right  map[int]int // by run
	values map[int]bool
}

// sample notes that in some run the quantity was want, and that these candidates agreed.
func (t *tracker[K]) sample(run, want int, agreeing []K) {
	if t.samples == nil {
		t.samples, t.tallies = map[int]int{}, map[K]*tally{}
	}
	t.samples[run]++
	for _, candidate := range agreeing {
		if t.tallies[candidate] == nil {
			t.tallies[candidate] = &tally{map[int]int{}, map[int]bool{}}
		}
		t.tallies[candidate].right[run]++
		t.tallies[candidate].values[want] = true
	}
}

// verified returns those that have followed the quantity as it changed, in each run. One sample
// in ten may differ, since a message can leave a little later than it was made. The best come first.
func (t *tracker[K]) verified(order func(a, b K) int) (found []K) {
	right := map[K]int{}
	for candidate, tally := range t.tallies {
		follows := len(tally.values) > 1
		for run, samples := range t.samples {
			follows = follows && 10*tally.right[run] >= 9*samples
			right[candidate] += tally.right[run]
		}
		if !follows {
			delete(right, candidate)
		}
	}
	found = slices.SortedFunc(maps.Keys(right), order)
	slices.SortStableFunc(found, func(a, b K) int { return right[b] - right[a] })
	return found
}

// best returns the first that is verified.
func (t *tracker[K]) best(order func(a, b K) int) (winner K, found bool) {
	if all := t.verified(order); len(all) > 0 {
		return all[0], true
	}
	return winner, false
}
