package labtest

import (
	"flag"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/raftlab/raftlab/internal/lab/suite"
	"github.com/raftlab/raftlab/lab/scenario"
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
	flags.Func("seeds", "how `many` seeds to run, from the first (default 1)", between(&s.seeds, 1, maxSeeds))
	flags.BoolVar(&s.print, "print", false, "show what your code prints, with the time and the server")
	flags.DurationVar(&s.hunt, "hunt", 0, "in place of the tests, search for a failure for this `long`, such as 2m")
	flags.IntVar(&s.exhaustive, "exhaustive", 0, "in place of the tests, try every placement of up to `K` faults in a short run")
	flags.Var(&s.without, "without", "leave out these `moves`, as -shrink prints them")
	flags.BoolVar(&s.shrink, "shrink", false, "cut each failure down to few moves that break the same rule")
	flags.BoolVar(&s.debug, "debug", false, "in place of the tests, prepare one run for Delve")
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

// selectScenarios widens the -run flag, so that it also takes the name of a
// stage or a scenario as the handout and the failures spell it.
func selectScenarios(run flag.Value, part string) error {
	pattern := run.String()
	if pattern == "" {
		return nil
	}
	chosen := matching(pattern)
	if len(chosen) == 0 && !namesOwnTest(pattern) {
		return fmt.Errorf("-run %q matches no stage and no scenario. There are:\n%s", pattern, catalogue(part))
	}
	var tests []string
	for _, s := range chosen {
		test, subtest := suite.GoTest(s)
		tests = append(tests, "(?i)^"+test+"$/^"+regexp.QuoteMeta(subtest)+"$")
	}
	if namesOwnTest(pattern) {
		tests = append(tests, pattern)
	}
	return run.Set(strings.Join(tests, "|"))
}

// chosenScenarios returns those of a part that the -run flag selects.
func chosenScenarios(pattern, part string) []scenario.Scenario {
	return slices.DeleteFunc(matching(pattern), func(s scenario.Scenario) bool {
		return s.Stage.Part() != part || !s.Stage.In(scenario.StarterContract()) || whyOff(s.Stage) != ""
	})
}

// matching returns the scenarios and the scripts that a pattern names.
func matching(pattern string) []scenario.Scenario {
	found, _ := suite.Select(pattern, append(scenario.All(), scriptTests()...)) // a bad pattern matches nothing
	return found
}

var testFunction = regexp.MustCompile(`(?m)^func ((?:Test|Fuzz|Example)\w*)\(`)

// namesOwnTest reports whether pattern selects a test that the student has
// written, or is one of the usual ways to select none.
func namesOwnTest(pattern string) bool {
	top, _, _ := strings.Cut(pattern, "/")
	expression, err := regexp.Compile(top)
	if err != nil || top == "" {
		return false
	}
	files, _ := filepath.Glob(filepath.Join(moduleRoot, "*", "*_test.go")) // the pattern is well formed
	for _, file := range files {
		source, _ := os.ReadFile(file) // a file that cannot be read has no tests
		for _, match := range testFunction.FindAllSubmatch(source, -1) {
			if filepath.Base(file) != "lab_test.go" && expression.Match(match[1]) {
				return true
			}
		}
	}
	return pattern == "^$" || pattern == "NONE"
}

func catalogue(part string) string {
	var text strings.Builder
	for _, s := range scenario.All() {
		if s.Stage.Part() == part && s.Stage.In(scenario.StarterContract()) {
			fmt.Fprintf(&text, "  %-38s %s\n", s.Name, s.About)
		}
	}
	return strings.TrimSuffix(text.String(), "\n")
}
