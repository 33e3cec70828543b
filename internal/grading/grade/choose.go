package grade

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/raftlab/raftlab/internal/grading/hidden"
	"github.com/raftlab/raftlab/internal/grading/layout"
	"github.com/raftlab/raftlab/internal/lab/suite"
	"github.com/raftlab/raftlab/lab/scenario"
)

// everyYear has a year for each way in which the course has numbered its labs.
var everyYear = []int{2026, 2024, 2023}

// coursePart is the form of a lab's number, with or without a part's letter.
var coursePart = regexp.MustCompile(`^\d[A-Za-z]?$`)

// scenarios returns those that the rubric and --part leave.
func (o Options) scenarios() []scenario.Scenario {
	return slices.DeleteFunc(scenario.All(), func(s scenario.Scenario) bool {
		return !o.Rubric.Grades(string(s.Stage)) || o.Part != "" && s.Stage.Part() != o.Part
	})
}

// named returns the scenarios that --test names, in the first of some years in which it names any.
func (o Options) named(among []scenario.Scenario, years ...int) (found []scenario.Scenario, err error) {
	if stage := scenario.Stage(strings.ToLower(o.Test)); slices.Contains(scenario.Stages(), stage) { // though a scenario may have the same name
		return slices.DeleteFunc(slices.Clone(among), func(s scenario.Scenario) bool { return s.Stage != stage }), nil
	}
	if !coursePart.MatchString(o.Test) {
		return suite.Select(o.Test, among)
	}
	for i := 0; i < len(years) && len(found) == 0; i++ {
		found = slices.DeleteFunc(slices.Clone(among), func(s scenario.Scenario) bool {
			return !strings.HasPrefix(s.CoursePart(years[i]), strings.ToUpper(o.Test))
		})
	}
	return found, nil
}

// choose returns the submission's tests and, if --test chose them, what they are in words.
func (c *candidate) choose(options Options) (chosen []scenario.Scenario, only string, err error) {
	years := c.layout.Years
	if years == nil { // it could not be read
		years = everyYear
	}
	all := slices.DeleteFunc(options.scenarios(), func(s scenario.Scenario) bool { return s.Since > years[0] })
	if options.Test == "" {
		return all, "", nil
	}
	if slices.ContainsFunc(options.Rubric.Hidden(), func(s *hidden.Script) bool { return s.IsIn(options.Part, options.Test) }) {
		return nil, options.Test, nil
	}
	own := slices.DeleteFunc(all, func(s scenario.Scenario) bool {
		// Only a starter's worker can tell which optional stages it attempts.
		return !c.has(s.Stage) && (c.layout.Family != layout.Starter || !s.Stage.In(scenario.StarterContract()))
	})
	if chosen, err = options.named(own, years...); err != nil {
		return nil, "", fmt.Errorf("--test: %w", err)
	}
	if len(chosen) > 0 {
		return chosen, describeChoice(options.Test, chosen), nil
	}

	complaint := fmt.Sprintf("--test %q names no test of %s (%s). It can name a scenario, or one of these parts and stages:\n%s",
		options.Test, c.source.Name, cmp.Or(c.layout.Name, "which cannot be read"), listParts(own, years[0]))
	if name, _ := suite.Nearest(options.Test, own); name != "" && !coursePart.MatchString(options.Test) {
		complaint += fmt.Sprintf("\nDid you mean --test %s?", name)
	}
	// One submission of another year must not stop a class, and one that cannot be read has a better message.
	if chosen, _ = options.named(options.scenarios(), everyYear...); len(chosen) == 0 || options.isAlone && c.root != "" {
		return nil, "", errors.New(complaint)
	}
	for layer := range c.programs {
		delete(c.programs, layer)
		c.unassembled[layer] = refusal{complaint}
	}
	return chosen, options.Test, nil
}

// describeChoice gives "3B (replication)", "replication" or "replication/figure-8".
func describeChoice(test string, chosen []scenario.Scenario) string {
	stages := stageNames(chosen)
	switch {
	case coursePart.MatchString(test):
		return fmt.Sprintf("%s (%s)", strings.ToUpper(test), stages)
	case len(chosen) == 1:
		return chosen[0].Name
	case strings.EqualFold(test, stages):
		return stages
	}
	return fmt.Sprintf("the %d tests that match %s", len(chosen), test)
}

func stageNames(scenarios []scenario.Scenario) string {
	var names []string
	for _, s := range scenarios {
		names = append(names, string(s.Stage))
	}
	return strings.Join(slices.Compact(names), ", ")
}

// listParts gives a line to each part of a year's labs, with its stages.
func listParts(scenarios []scenario.Scenario, year int) string {
	parts := map[string][]scenario.Scenario{}
	for _, s := range scenarios {
		parts[s.CoursePart(year)] = append(parts[s.CoursePart(year)], s)
	}
	var lines []string
	for _, part := range slices.Sorted(maps.Keys(parts)) {
		lines = append(lines, fmt.Sprintf("  %-2s  %s", part, stageNames(parts[part])))
	}
	return strings.Join(lines, "\n")
}
