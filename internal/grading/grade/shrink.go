package grade

import (
	"slices"

	"golang.org/x/sync/errgroup"
)

// maxTrials bounds the runs that one shrinking takes.
const maxTrials = 400

// shrink returns as few of the moves as it can find for which fails still
// holds. It drops halves, then quarters, and so on down to single moves.
//
// Up to jobs trials run at once, but they are weighed in order, as if one at a
// time, so the answer does not depend on jobs.
func shrink(moves []int, jobs int, fails func(kept []int) (bool, error)) ([]int, error) {
	trials := 0
	for size := len(moves); size > 0 && len(moves) > 0; {
		before := len(moves)
		// From the end, where moves come after the failure and cost nothing to drop.
		for end := len(moves); end > 0 && trials < maxTrials; {
			var batch [][]int
			for e := end; e > 0 && len(batch) < min(jobs, maxTrials-trials); e -= size {
				batch = append(batch, slices.Concat(moves[:max(e-size, 0)], moves[e:]))
			}
			first, err := firstFailing(batch, fails)
			if err != nil {
				return nil, err
			}
			weighed := len(batch)
			if first >= 0 {
				moves, weighed = batch[first], first+1
			}
			trials, end = trials+weighed, end-weighed*size
		}
		// Dropping one move can free another, so single moves get another pass.
		if size > 1 {
			size = (min(size, len(moves)) + 1) / 2
		} else if len(moves) == before {
			break
		}
	}
	return moves, nil
}

func firstFailing(batch [][]int, fails func(kept []int) (bool, error)) (int, error) {
	failed := make([]bool, len(batch))
	var group errgroup.Group
	for i, kept := range batch {
		group.Go(func() (err error) {
			failed[i], err = fails(kept)
			return err
		})
	}
	err := group.Wait()
	return slices.Index(failed, true), err
}
