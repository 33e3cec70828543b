package main

import (
	"context"
	"fmt"
	"slices"

	"github.com/raftlab/raftlab/internal/dev/gallery"
)

// warn fails unless each slip gets its warning on each seed.
func (s sweeper) warn(ctx context.Context, slips []gallery.Exhibit) error {
	missed := 0
	for _, slip := range slips {
		program, err := s.build(ctx, slip)
		if err != nil {
			return err
		}
		warned, order := uint64(0), slip.Among(s.scenarios)
		for i := range *seeds {
			for _, next := range order {
				trials, err := try(ctx, program, *firstSeed+i, next)
				if err != nil {
					return err
				}
				if slices.Contains(trials[0].warned, slip.Warns) {
					warned, order = warned+1, first(next.Name, order)
					break
				}
			}
		}
		fmt.Printf("%-27s %-34s %s on %d of %d seeds\n", slip.Name, order[0].Name, slip.Warns.Name, warned, *seeds)
		missed += int(*seeds - warned)
	}
	if missed > 0 {
		return fmt.Errorf("%d warnings were not given", missed)
	}
	return nil
}
