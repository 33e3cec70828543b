// Package plan is what a search chooses: a list of steps for three servers, or five.
//
// A step is coarser than a move. It names servers by role, and may wait for
// something, so that it means the same on anyone's code and a handful of steps
// reach a deep state. Package scenario plays each step as moves.
//
// A plan is written "apart,start.a.1,elect.b.c".
package plan

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// MaxSteps bounds a plan.
const MaxSteps = 2000

// Step is an action, and one word for each of its parameters.
type Step struct {
	Action Action
	Words  []string
}

func (s Step) String() string {
	return strings.Join(append([]string{string(s.Action)}, s.Words...), ".")
}

// Plan is steps, in order.
type Plan []Step

func (p Plan) String() string {
	steps := make([]string, len(p))
	for i, step := range p {
		steps[i] = step.String()
	}
	return strings.Join(steps, ",")
}

// Servers returns the size of the cluster that the plan is for.
func (p Plan) Servers() int {
	if len(p) > 0 && p[0].Action == Five {
		return 5
	}
	return 3
}

// Parse reads what String writes. Spaces may stand for commas.
func Parse(text string) (Plan, error) {
	var p Plan
	for i, field := range fields(strings.ToLower(text)) {
		if i == MaxSteps {
			return nil, fmt.Errorf("a plan may have %d steps", MaxSteps)
		}
		words := strings.Split(field, ".")
		step := Step{Action(words[0]), words[1:]}
		if err := step.check(); err != nil {
			return nil, fmt.Errorf("step %d of the plan, %q: %w", i+1, field, err)
		}
		p = append(p, step)
	}
	return p, nil
}

func fields(text string) []string { return strings.Fields(strings.ReplaceAll(text, ",", " ")) }

func (s Step) check() error {
	wanted, known := parameters[s.Action]
	if !known {
		return fmt.Errorf("the actions are %s", slices.Sorted(maps.Keys(parameters)))
	}
	if len(s.Words) != len(wanted) {
		return fmt.Errorf("%s takes %d words, each after a dot", s.Action, len(wanted))
	}
	for i, word := range s.Words {
		if !slices.Contains(wanted[i], word) {
			return fmt.Errorf("%q is none of %s", word, wanted[i])
		}
	}
	return nil
}

// Without leaves out the steps with these numbers.
func (p Plan) Without(numbers []int) (kept Plan) {
	for i, step := range p {
		if !slices.Contains(numbers, i) {
			kept = append(kept, step)
		}
	}
	return kept
}

// expand returns every plan that a pattern of ours stands for. In a pattern,
// "1|2" is either word, and "*" is any.
func expand(pattern string) []Plan {
	plans := []Plan{nil}
	for _, field := range fields(pattern) {
		var longer []Plan
		for _, p := range plans {
			for _, step := range expandStep(strings.Split(field, ".")) {
				longer = append(longer, append(slices.Clip(p), step))
			}
		}
		plans = longer
	}
	return plans
}

func expandAll(patterns []string) (all []Plan) {
	for _, pattern := range patterns {
		all = append(all, expand(pattern)...)
	}
	return all
}

func expandStep(words []string) (all []Step) {
	for action := range strings.SplitSeq(words[0], "|") {
		steps := []Step{{Action: Action(action)}}
		for i, word := range words[1:] {
			choices := strings.Split(word, "|")
			if word == "*" {
				choices = parameters[Action(action)][i]
			}
			var longer []Step
			for _, step := range steps {
				for _, choice := range choices {
					longer = append(longer, Step{step.Action, append(slices.Clip(step.Words), choice)})
				}
			}
			steps = longer
		}
		all = append(all, steps...)
	}
	return all
}
