package search

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"iter"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/raftlab/raftlab/internal/lab/suite"
	"github.com/raftlab/raftlab/lab/scenario"
	"github.com/raftlab/raftlab/lab/script"
)

// exhaustive tries every placement of no faults, then of one, and so on.
type exhaustive struct {
	*hunter
	searches []scenario.Scenario
	// done counts each scenario's placements that have passed, in this shard.
	done map[string]int
	// startedOver says that the memory had placements which do not count for this hunt.
	startedOver bool
}

func newExhaustive(h *hunter) (*exhaustive, error) {
	e := &exhaustive{hunter: h, searches: slices.DeleteFunc(slices.Clone(h.Scenarios), func(s scenario.Scenario) bool { return s.Space == nil })}
	if len(e.searches) == 0 {
		return nil, errors.New("an exhaustive hunt needs a stage with a search scenario, such as replication, whose basic test passes")
	}
	program, err := os.ReadFile(h.Worker.Path)
	if err != nil {
		return nil, err
	}
	// What other code has passed says nothing of this code. The binary stands for
	// all of it: the student's files, their dependencies, the lab and the release of Go.
	if of := fmt.Sprintf("%x seed %d shard %d/%d", sha256.Sum256(program), h.Seed, h.Shard, h.Shards); of != h.memory.Placements.Of || h.memory.Placements.Done == nil {
		e.startedOver = len(h.memory.Placements.Done) > 0
		h.memory.Placements = placements{of, map[string]int{}}
	}
	e.done, h.report.Earlier = h.memory.Placements.Done, 0
	for _, s := range e.searches {
		h.report.Earlier += e.done[s.Name]
	}
	return e, nil
}

// share returns how many placements of exactly k faults fall to this shard.
func (e *exhaustive) share(s scenario.Scenario, k int) int {
	return (s.Space.CountPlacements(k) + e.Shards - e.Shard) / e.Shards
}

func (e *exhaustive) jobs() iter.Seq[suite.Job] {
	return func(yield func(suite.Job) bool) {
		passed := maps.Clone(e.done)
		for k := range e.Exhaustive + 1 {
			for _, s := range e.searches {
				number := 0
				for steps := range s.Space.Placements(k) {
					if number++; (number-1)%e.Shards != e.Shard-1 {
						continue
					}
					if passed[s.Name]--; passed[s.Name] < 0 && !yield(jobOf(s, steps, e.Seed)) {
						return
					}
				}
			}
		}
	}
}

// learn counts nothing from the first failure on, so that the hunt resumes there.
func (e *exhaustive) learn(job suite.Job, _ int) {
	if len(e.report.Failures) == 0 && e.report.Inconclusive == 0 {
		e.done[job.Scenario]++
	}
}

func (e *exhaustive) describe() {
	lines := []string{fmt.Sprintf("Each run has 3 servers, seed %d, and %d messages with work under way. Faults are placed before any of those messages.", e.Seed, script.ShortRun)}
	if e.Shards > 1 {
		lines[0] += fmt.Sprintf(" This is shard %d of %d.", e.Shard, e.Shards)
	}
	if e.startedOver {
		lines = append(lines, "It started from the beginning: the code, the lab, Go or one of the options differs from that of the last exhaustive hunt.")
	}
	for _, s := range e.searches {
		var counts []string
		left := e.done[s.Name]
		for k := range e.Exhaustive + 1 {
			share := e.share(s, k)
			if left >= share {
				counts = append(counts, fmt.Sprintf("all %d with %d", share, k))
			} else {
				counts = append(counts, fmt.Sprintf("%d of %d with %d", max(left, 0), share, k))
			}
			left -= share
		}
		var faults []string
		for _, fault := range s.Space.Faults() {
			faults = append(faults, fault.String())
		}
		lines = append(lines, fmt.Sprintf("%s passed %s of these faults:\n  %s", s.Stage, strings.Join(counts, ", "), strings.Join(faults, ", ")))
	}
	e.report.Covered = strings.Join(lines, "\n")
}
