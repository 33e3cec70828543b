package report

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/raftlab/raftlab/lab/record"
)

func TestAStudentLearnsOnlyTheVerdictOfAScript(t *testing.T) {
	const script, open = "scripts/classified", "elections/random"
	graded := &Submission{
		Status: Fail, Cause: "classified",
		Tests: []Test{
			{
				Name: script, Stage: ScriptStage, Status: Fail, Runs: 1, MaxScore: 5, Rule: "Expectation", Cause: "classified",
				Failure:  record.Expectation.Broken([]string{"classified"}, "classified"),
				Warnings: []Warning{{Summary: "classified"}}, Replay: "raftlab trace run 'a --test classified'", Record: "classified",
			},
			{Name: open, Stage: "elections", Status: Fail, Runs: 1, Rule: "Liveness", Cause: "no leader", Failure: record.Liveness.Broken(nil, "no leader")},
		},
		Deductions: []Deduction{{Points: 5, Stage: ScriptStage, Reason: "Expectation", Tests: []string{script}}},
		Findings: []Finding{
			{Finding: record.Finding{Summary: "classified"}, Tests: []string{script, open}},
			{Finding: record.Finding{Summary: "no timer"}, Tests: []string{open, script}},
		},
	}
	before := fmt.Sprint(graded)
	shown := graded.ForStudent()
	assert.NotContains(t, fmt.Sprint(shown), "classified")
	assert.Equal(t, "FAIL scripts/1\n  Expectation. "+withheld+"\n", shown.Tests[0].Text())
	assert.Equal(t, []string{"scripts/1"}, shown.Deductions[0].Tests)
	assert.Equal(t, []string{open, "scripts/1"}, shown.Findings[0].Tests)
	assert.Equal(t, before, fmt.Sprint(graded), "the staff's copy is whole")
}

func TestAStudentWithNoSubmissionIsToldOfNobodyElses(t *testing.T) {
	absent := &Submission{Name: "ann", Status: Unknown, Cause: "no submission was found, but zebedee may be their own or their team's"}
	var out strings.Builder
	require.NoError(t, absent.writeFeedback(&out))
	assert.Contains(t, out.String(), "no submission was found")
	assert.NotContains(t, out.String(), "zebedee")
}
