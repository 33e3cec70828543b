package labtest

import (
	"flag"
	"fmt"
	"math"
	"strconv"
	"testing"
	"time"

	"github.com/raftlab/raftlab/internal/lab/suite"
)

const maxSeeds = 100_000

// settings are the flags that the lab adds to go test.
type settings struct {
	seed, seeds uint64
	print       bool
	env         []string
	hunt        time.Duration
	exhaustive  int
	// These are about one run.
	without       suite.Moves
	shrink, debug bool
}

func (s *settings) declare(flags *flag.FlagSet) {
	s.seed, s.seeds = 1, 1
	flags.Func("seed", "the first `seed` (default 1)", between(&s.seed, 0, math.MaxInt64))
	flags.Func("seeds", "run each test on `N` seeds, starting at -seed (default 1)", between(&s.seeds, 1, maxSeeds))
	flags.BoolVar(&s.print, "print", false, "show what your code prints, with the time and the server")
	flags.DurationVar(&s.hunt, "hunt", 0, "instead of the tests, search for a bug for this `duration`, such as 2m")
	flags.IntVar(&s.exhaustive, "exhaustive", 0, "instead of the tests, try every way to put up to `K` faults into a short run")
	flags.Var(&s.without, "without", "leave out these `moves`, as -shrink prints them")
	flags.BoolVar(&s.shrink, "shrink", false, "leave out every fault and operation that a failure does not need")
	flags.BoolVar(&s.debug, "debug", false, "instead of the tests, prepare one run for the debugger Delve")
	flags.Func("env", "set a variable for your code, as `NAME=value`; may be repeated", func(variable string) error {
		s.env = append(s.env, variable)
		return nil
	})
}

// job is what the flags say of every run.
func (s *settings) job() suite.Job {
	return suite.Job{Seed: s.seed, Race: underRaceDetector(), Skip: s.without, Env: s.env, Cover: testing.CoverMode() != "", Record: s.print}
}

func between(target *uint64, least, most uint64) func(string) error {
	return func(text string) error {
		number, err := strconv.ParseUint(text, 10, 64)
		if err != nil || number < least || number > most {
			return fmt.Errorf("it must be a whole number from %d to %d", least, most)
		}
		*target = number
		return nil
	}
}
