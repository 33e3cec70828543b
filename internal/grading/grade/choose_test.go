package grade

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/raftlab/raftlab/internal/grading/report"
	"github.com/raftlab/raftlab/internal/grading/rubric"
	"github.com/raftlab/raftlab/internal/grading/submission"
	"github.com/raftlab/raftlab/lab/scenario"
)

func chosenFor(t *testing.T, g *Grader, f files, layout, test string) (names []string, only string, err error) {
	t.Helper()
	source := g.find(t, f, submission.One)[0]
	source.Layout = layout
	c, err := g.read(source)
	require.NoError(t, err)
	chosen, only, err := c.choose(Options{Rubric: rubric.Default(), Test: test, isAlone: true})
	for _, s := range chosen {
		names = append(names, s.Name)
	}
	return names, only, err
}

func TestAPartIsThatOfTheSubmissionsYear(t *testing.T) {
	t.Parallel()
	g, untested := newGrader(t), classic(t)
	of2023 := untested.with(files{"raft/test_test.go": "package raft\nfunc TestInitialElection2A(t *testing.T) {}"})
	for _, test := range []struct {
		code                  files
		layout, pattern, only string
	}{
		{of2023, "", "2b", "2B (replication)"},
		{of2023, "", "3B", "3B (kv-snapshots)"},
		{of2023, "", "3", "3 (kv, kv-snapshots)"},
		{untested, "", "3B", "3B (replication)"},
		{untested, "", "2B", "2B (replication)"},
		{untested, "mit-2023", "3B", "3B (kv-snapshots)"},
		{untested, "starter", "membership", "membership"},
		{modern(t), "", "4C", "4C (rsm, kv-snapshots)"},
		{modern(t), "", "Snapshots", "snapshots"},
		{modern(t), "", "rpc-count", "replication/rpc-count"},
		{modern(t), "", "figure-8", "the 2 tests that match figure-8"},
	} {
		_, only, err := chosenFor(t, g, test.code, test.layout, test.pattern)
		require.NoError(t, err, test.only)
		assert.Equal(t, test.only, only)
	}
	for _, pattern := range []string{"2D", "8", "rsm", "kv/speed", "nonsense"} {
		_, _, err := chosenFor(t, g, untested, "mit-2020", pattern)
		require.ErrorContains(t, err, "(MIT 2020)", pattern)
		assert.ErrorContains(t, err, "2C  persistence\n  3A  kv\n", pattern)
	}
}

func TestAYearIsNotTestedOnWhatItNeverAskedFor(t *testing.T) {
	t.Parallel()
	g := newGrader(t)
	for _, test := range []struct {
		code                files
		name, before, since string
	}{{classic(t), "kv/speed", "mit-2020", "mit-2021"}, {modern(t), "lock/two-locks", "mit-2025", "mit-2026"}} {
		for layout, want := range map[string]bool{test.before: false, test.since: true} {
			names, _, err := chosenFor(t, g, test.code, layout, "")
			require.NoError(t, err)
			assert.Equal(t, want, slices.Contains(names, test.name), "%s in %s", test.name, layout)
		}
	}
}

func TestEveryTestOfAnMITLayoutIsInAPart(t *testing.T) {
	t.Parallel()
	g := newGrader(t)
	for year, code := range map[int]files{2023: classic(t), 2024: classic(t), 2026: modern(t)} {
		source := g.find(t, code, submission.One)[0]
		source.Layout = fmt.Sprint("mit-", year)
		c, err := g.read(source)
		require.NoError(t, err)
		for _, s := range scenario.All() {
			assert.False(t, c.has(s.Stage) && s.CoursePart(year) == "", "%s in %d", s.Name, year)
		}
	}
}

func TestAPartialGradeSaysSoAndAnotherYearDoesNotStopAClass(t *testing.T) {
	t.Parallel()
	g := newGrader(t)
	class := g.find(t, classic(t).under("ann").with(modern(t).under("bob")).with(files{"cy/notes.go": "package notes"}), submission.Class)
	graded, err := g.Grade(t.Context(), class, Options{Rubric: rubric.Default(), Test: "2A", Seed: 1, Seeds: 1, Progress: &listener{}})
	require.NoError(t, err)
	ann, bob, cy := graded.Submissions[0], graded.Submissions[1], graded.Submissions[2]
	assert.Equal(t, "15/15", ann.Result())
	assert.Equal(t, []string{"only 2A (elections)"}, ann.Marks())
	assert.Equal(t, report.Error, bob.Status)
	assert.Contains(t, bob.Cause, "3A  elections")
	assert.Contains(t, cy.Cause, "found no Raft")

	require.NoError(t, rubric.Default().Rescore(graded.Report))
	assert.Equal(t, ann, graded.Submissions[0])
}
