package search

import (
	"math/bits"

	"github.com/raftlab/raftlab/internal/lab/suite"
)

// coverage is what the runs so far have reached. Its size does not grow with them.
type coverage struct {
	// ran has a bit for each power of two that a statement's count has been near.
	ran    []uint32
	seen   [1 << 20 / 64]uint64 // a bit for each hash of a state
	states int
}

// What each new thing adds to a run's novelty.
const (
	newStatement = 50
	newCount     = 3
	newState     = 1
)

// add returns how much of the outcome is new.
func (c *coverage) add(outcome suite.Outcome) (novelty int) {
	c.ran = append(c.ran, make([]uint32, max(0, len(outcome.Counts)-len(c.ran)))...)
	for site, count := range outcome.Counts {
		switch bit := uint32(1) << min(bits.Len32(count), 6); {
		case count == 0 || c.ran[site]&bit != 0:
		case c.ran[site] == 0:
			c.ran[site], novelty = bit, novelty+newStatement
		default:
			c.ran[site], novelty = c.ran[site]|bit, novelty+newCount
		}
	}
	for _, state := range outcome.States {
		if word, bit := &c.seen[int(state/64)%len(c.seen)], uint64(1)<<(state%64); *word&bit == 0 {
			*word |= bit
			c.states++
			novelty += newState
		}
	}
	return novelty
}
