package report

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/raftlab/raftlab/lab/record"
)

func TestACauseIsToldOnceWithTheTestsThatItBroke(t *testing.T) {
	failed := func(name string) Test {
		test := Test{Name: name, Status: Fail}
		test.Enter(record.ElectionSafety.Broken(nil, "two lead"))
		return test
	}
	r := &Report{Submissions: []Submission{{Status: Fail, Tests: []Test{failed("a"), failed("b")}, Findings: []Finding{{
		Finding: record.Finding{Certainty: record.WrongStep, Summary: "n3 forgot its vote", Where: []record.Place{{File: "raft.go", Line: 7, Function: "Vote"}}},
		Tests:   []string{"a", "b"},
	}}}}}
	var text, site strings.Builder
	require.NoError(t, writeText(&text, r))
	require.NoError(t, writeGradescope(&site, r))
	for _, told := range []string{text.String(), site.String()} {
		assert.Equal(t, 1, strings.Count(told, "raft.go:7 in Vote"), told)
		assert.Contains(t, told, "These tests lead to the same wrong step: b")
	}
	assert.Contains(t, site.String(), "It leads to the same wrong step as a; see there.")
}

func TestAFindingThatCostsPointsComesFirst(t *testing.T) {
	s := Submission{
		Tests:    []Test{{Name: "extra", Unscored: true}, {Name: "other extra", Unscored: true}, {Name: "scored"}},
		Findings: []Finding{{Tests: []string{"extra"}}, {Tests: []string{"other extra", "scored"}}},
	}
	s.PutScoredFindingsFirst()
	assert.Equal(t, []string{"other extra", "scored"}, s.Findings[0].Tests)
}
