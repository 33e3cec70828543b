package tests_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/lab/scenario"
	"github.com/raftlab/raftlab/traces"
)

func TestEveryTestOfTheStarterIsInExactlyOneStep(t *testing.T) {
	var tests, inSteps []string
	for _, s := range scenario.WithPractice() {
		step, found := s.Step()
		assert.Equal(t, s.Stage.In(scenario.StarterContract()), found, s.Name)
		if found {
			assert.Contains(t, step.Tests, s.Name)
			tests = append(tests, s.Name)
		}
	}
	for _, stage := range scenario.Stages() {
		for _, step := range stage.Steps() {
			assert.NotEmpty(t, step.Title, step.Name)
			assert.NotEmpty(t, step.Tests, step.Name)
			inSteps = append(inSteps, step.Tests...)
		}
	}
	assert.ElementsMatch(t, tests, inSteps)
}

func TestEveryStepHasALessonOfItsOwn(t *testing.T) {
	var taken []string
	for _, stage := range scenario.Stages() {
		for _, step := range stage.Steps() {
			_, err := traces.Find(step.Lesson)
			require.NoError(t, err, step.Name)
			assert.NotContains(t, taken, step.Lesson, step.Name)
			taken = append(taken, step.Lesson)
		}
	}
}

func TestPracticeTestsPassOnTheReferenceAndAreNotGraded(t *testing.T) {
	for _, s := range scenario.All() {
		assert.False(t, s.Practice, s.Name)
	}
	for _, s := range scenario.WithPractice() {
		for seed := uint64(1); s.Practice && seed <= 5; seed++ {
			result, _ := find(t, s.Name).Run(solution, scenario.Options{Seed: seed})
			assert.Equal(t, record.Pass, result.Status, "%s, seed %d: %v", s.Name, seed, result.Cause)
			assert.Empty(t, result.Warnings, s.Name)
		}
	}
}
