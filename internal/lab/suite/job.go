package suite

import (
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/raftlab/raftlab/internal/lab/wire"
	"github.com/raftlab/raftlab/lab/scenario"
	"github.com/raftlab/raftlab/lab/script"
)

// Job says which run is meant. The same job on the same code gives the same run.
type Job struct {
	// Scenario may be empty, to see only whether the program gets past its init functions.
	Scenario string
	Seed     uint64
	// Race adds the race detector, which changes nothing else.
	Race bool
	// Skip leaves out some of the run's faults and operations, numbered from
	// 0 up to [Outcome.Moves].
	Skip Moves
	// Script, if set, is played in place of a scenario, which then only names the record.
	// File is where the script is kept, if anywhere.
	Script *script.Script
	File   string
	// Env is variables for the student's code, as NAME=value. It gets none otherwise.
	Env []string

	// The rest say how the run is watched.

	// Cover fills in the outcome's Counts and States. The counts need [Build.Probed].
	Cover bool
	// Record keeps the events and the student's log lines in [Outcome.Record]. That is slower.
	Record bool
	// Output, if set, gets each line that the student's code prints, as [Stamp] gives it.
	Output io.Writer
	watch  *wire.Watch // for a worker with probes
	pause  int         // for a worker in a debugger
}

func (j Job) unwatched() Job {
	j.Cover, j.Record, j.Output, j.watch = false, false, nil, nil
	return j
}

// Seeds returns the jobs that test the scenario s on so many seeds of the suite,
// from the job's own. They are like the job in all else.
func (j Job) Seeds(s scenario.Scenario, count uint64) (jobs []Job) {
	if len(j.Skip) > 0 { // the moves are those of one run
		s.Runs = 1
	}
	first := j.Seed
	for i := range count {
		for _, seed := range s.Seeds(first + i) {
			j.Scenario, j.Seed = s.Name, seed
			jobs = append(jobs, j)
		}
	}
	return jobs
}

// Select returns the scenarios that a pattern names, by their stage, their step, their name
// or their Go test. It prefers a whole name, so that "snapshots" leaves kv-snapshots out.
func Select(pattern string, among []scenario.Scenario) ([]scenario.Scenario, error) {
	if pattern == "" {
		return among, nil
	}
	if _, err := regexp.Compile(pattern); err != nil { // so that the error quotes it as it was typed
		return nil, err
	}
	for _, form := range []string{"(?i)^(?:%s)$", "(?i)%s"} {
		expression, err := regexp.Compile(fmt.Sprintf(form, pattern))
		if err != nil {
			return nil, err
		}
		found := slices.DeleteFunc(slices.Clone(among), func(s scenario.Scenario) bool {
			test, subtest := GoTest(s)
			return !slices.ContainsFunc(append(namesOf(s), test, test+"/"+subtest), expression.MatchString)
		})
		if len(found) > 0 {
			return found, nil
		}
	}
	return nil, nil
}

// GoTest gives "TestKVSnapshots" and "trim" for kv-snapshots/trim, but for letter case.
func GoTest(s scenario.Scenario) (test, subtest string) {
	return "Test" + strings.ReplaceAll(string(s.Stage), "-", ""), strings.TrimPrefix(s.Name, string(s.Stage)+"/")
}
