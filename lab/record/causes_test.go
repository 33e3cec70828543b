package record

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestCausesAreToldOnceAndSurestFirst(t *testing.T) {
	cause := func(test, key string, severity Severity, certainty Certainty, function string) Cause {
		return Cause{Finding{Cause: key, Severity: severity, Certainty: certainty, Where: []Place{{File: "raft.go", Function: function}}}, []string{test}}
	}
	var tests [][]string
	for _, group := range GroupByCause([]Cause{
		cause("race", "race", RaceHarm, Symptom, "Vote"),
		cause("stall", "guess", LivenessHarm, Guess, "Vote"),
		cause("slow", "budget", BudgetHarm, Guess, "Start"),
		cause("two leaders", "vote", SafetyHarm, WrongStep, "Vote"),
		cause("other", "other", SafetyHarm, WrongStep, "Vote"),
		cause("two leaders again", "vote", SafetyHarm, WrongStep, "Vote"),
	}) {
		tests = append(tests, group.Tests)
	}
	assert.Equal(t, [][]string{{"two leaders", "two leaders again"}, {"other"}, {"race"}, {"stall"}, {"slow"}}, tests)
	assert.NotNil(t, GroupByCause(nil), "so that it is written as []")
}
