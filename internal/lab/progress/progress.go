// Package progress shows a student which stages are done, which step is the
// current one, and what to run next. Both go test and the grader end with it.
package progress

import (
	"cmp"
	"slices"

	"github.com/raftlab/raftlab/lab/scenario"
)

// Board is all that is known about one student's work.
type Board struct {
	// Stages are in the order of [InOrder].
	Stages []Stage
	// Results is by the name of the test. A test that has not been run has none.
	Results map[string]Result
	// Command returns the command that runs a step's tests, and Everything runs all the tests.
	Command    func(scenario.Step) string
	Everything string
	// InStarter says that the student has the starter's handouts and skeletons.
	InStarter bool
}

// Stage is a stage as one student has it.
type Stage struct {
	scenario.Stage
	// CoursePart is its number in MIT's labs, such as "3B", if the student follows those.
	CoursePart string
	Steps      []scenario.Step
	// Off says that the student has not begun it, and so its tests do not run.
	Off bool
}

// Result is the last outcome of a test.
type Result struct {
	Passed bool
	Age    Age
	// Replay is set for a failure that the step's own command would not repeat.
	Replay string
}

// Age says how far a result can be trusted.
type Age int

// The ages.
const (
	ThisCommand Age = iota
	SameCode        // an earlier command found it, and the code has not changed since
	OlderCode
)

// InOrder returns the stages in the order of work, which has the warm-up first.
func InOrder() []scenario.Stage {
	stages := scenario.Stages()
	rest := slices.DeleteFunc(slices.Clone(stages), isWarmUp)
	return append(slices.DeleteFunc(stages, func(s scenario.Stage) bool { return !isWarmUp(s) }), rest...)
}

func isWarmUp(s scenario.Stage) bool { return s.Part() == scenario.KVServer.Part() }

// IsOptional reports whether the coursework is complete without a stage.
func IsOptional(s scenario.Stage) bool {
	return slices.Contains([]scenario.Stage{scenario.Expiry, scenario.Windows, scenario.Membership, scenario.ShardDeletion, scenario.ShardAvailability}, s)
}

// Needs reports whether the stage s is built on another.
func Needs(s, other scenario.Stage) bool {
	order := InOrder()
	if IsOptional(other) || slices.Index(order, other) >= slices.Index(order, s) {
		return false
	}
	return other.Part() == s.Part() || other.Part() == scenario.Elections.Part()
}

// Current returns the step to work on. There is none if every stage that has been begun passes.
//
// It is the first step that has just failed, or else the next one that has not
// passed. But a failure in a step that it builds on comes first.
func (b *Board) Current() (current scenario.Step, found bool) {
	var steps []scenario.Step
	for _, stage := range b.Stages {
		if !stage.Off {
			steps = append(steps, stage.Steps...)
		}
	}
	first := func(from int, wanted func(scenario.Step) bool) int {
		if i := slices.IndexFunc(steps[from:], wanted); i >= 0 {
			return from + i
		}
		return len(steps)
	}
	with := func(wanted func(Result) bool) func(scenario.Step) bool {
		return func(step scenario.Step) bool { return b.firstTest(step, wanted) != "" }
	}
	at := first(0, with(func(r Result) bool { return r.Age == ThisCommand && !r.Passed }))
	if at == len(steps) {
		at = first(first(0, with(func(r Result) bool { return r.Age == ThisCommand })), b.isOpen)
	}
	if at == len(steps) {
		at = first(0, b.isOpen)
	}
	if at == len(steps) {
		return current, false
	}
	at = min(at, first(0, func(step scenario.Step) bool {
		return with(hasFailed)(step) && (step.Stage == steps[at].Stage || Needs(steps[at].Stage, step.Stage))
	}))
	// A grade leaves out the practice tests, so a step may have none. It is done only if the next step shows so.
	if at > 0 && len(steps[at-1].Tests) == 0 && !with(func(r Result) bool { return r.Passed })(steps[at]) {
		at--
	}
	return steps[at], true
}

func hasFailed(r Result) bool { return !r.Passed }

// isOpen is true of a step with a test that has failed or has not been run.
func (b *Board) isOpen(step scenario.Step) bool {
	return slices.ContainsFunc(step.Tests, func(test string) bool { return !b.Results[test].Passed })
}

// firstTest returns the first of a step's tests that has a wanted result, or "".
func (b *Board) firstTest(step scenario.Step, wanted func(Result) bool) string {
	for _, test := range step.Tests {
		if result, known := b.Results[test]; known && wanted(result) {
			return test
		}
	}
	return ""
}

func (b *Board) has(stage Stage, wanted func(Result) bool) bool {
	return slices.ContainsFunc(stage.Steps, func(step scenario.Step) bool { return b.firstTest(step, wanted) != "" })
}

// next returns the command to run for a step.
func (b *Board) next(step scenario.Step) string {
	isUsual := func(r Result) bool { return !r.Passed && r.Replay == "" }
	if b.firstTest(step, isUsual) != "" {
		return b.Command(step)
	}
	return cmp.Or(b.Results[b.firstTest(step, hasFailed)].Replay, b.Command(step))
}
