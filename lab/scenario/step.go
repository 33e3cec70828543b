package scenario

import (
	"fmt"
	"slices"
)

// Step is about an hour of a stage's work. Its tests pass once it and the steps
// before it are written.
type Step struct {
	Name  string // "elections-2": the stage, and the step's number in it
	Stage Stage
	Title string // what the student is to build, such as "Send heartbeats"
	// Lesson names the built-in script that shows the step's idea.
	Lesson string
	// Tests has the names of its scenarios, such as "elections/first-leader". A
	// [Definition] gives them without the stage, and leaves Name and Stage empty.
	Tests []string
}

// Steps returns the stage's steps in order. Each of its scenarios is in exactly
// one. A stage that the starter lacks has none.
func (s Stage) Steps() []Step {
	steps := slices.Clone(s.definition().Steps)
	for i := range steps {
		step := &steps[i]
		step.Name, step.Stage, step.Tests = fmt.Sprintf("%s-%d", s, i+1), s, slices.Clone(step.Tests)
		for j, test := range step.Tests {
			step.Tests[j] = string(s) + "/" + test
		}
	}
	return steps
}

// Step returns the step that the scenario tests. A script is in none, and nor is
// a scenario of a stage that the starter lacks.
func (s Scenario) Step() (step Step, found bool) {
	for _, step := range s.Stage.Steps() {
		if slices.Contains(step.Tests, s.Name) {
			return step, true
		}
	}
	return Step{}, false
}

// Handout returns the path, in a starter, of the file that explains the stage's steps.
func (s Stage) Handout() string { return "handouts/" + string(s) + ".md" }
