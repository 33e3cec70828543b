package gallery_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/raftlab/raftlab/internal/dev/gallery"
	"github.com/raftlab/raftlab/internal/dev/slow"
	"github.com/raftlab/raftlab/internal/lab/suite"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/lab/scenario"
)

// "make causes" tries every bug. These stand for a safety fault, a request and a stall.
func TestAFindingNamesTheFaultyFunction(t *testing.T) {
	toolchain, err := suite.FindToolchain(t.Context(), t.TempDir())
	require.NoError(t, err)
	for _, c := range []struct {
		bug, test, says string
		certainty       record.Certainty
	}{
		{"heartbeat-clears-vote", "elections/one-vote-a-term", "forgot its vote", record.WrongStep},
		{"no-dedup", "kv/lost-reply", " again", record.WrongStep},
		{"applies-under-lock", "snapshots/trim", "has held it since", record.WrongStep},
	} {
		bug := bugNamed(c.bug)
		finding, run, failed := diagnosed(t, toolchain, bug, c.test)
		told := strings.Join(finding.Lines(), "\n")
		assert.Equal(t, c.certainty, finding.Certainty, told)
		assert.Contains(t, finding.Summary, c.says)
		found, err := bug.IsAt(checkout, finding.Where)
		require.NoError(t, err)
		assert.True(t, found, told)

		assert.Equal(t, failed.Digest, run.Events[len(run.Events)-1].Text, "the probes change nothing")
		assert.Same(t, finding, run.Finding())
		state := run.Events[slices.IndexFunc(run.Events, func(e record.Event) bool { return e.Kind == record.InferredState })]
		assert.Subset(t, state.Inferred.Names, map[string]string{"term": "currentTerm", "vote": "votedFor", "log": "entries", "role": "role"})
	}
}

func TestAGuessThatIsSeldomRightGivesFactsAndNoPlaces(t *testing.T) {
	slow.Test(t)
	toolchain, err := suite.FindToolchain(t.Context(), t.TempDir())
	require.NoError(t, err)
	finding, _, _ := diagnosed(t, toolchain, bugNamed("duplicates-by-content"), "kv/search")
	assert.Contains(t, finding.Summary, "no server was seen to run it")
	assert.Equal(t, record.Undiagnosed, finding.Certainty)
	assert.Empty(t, finding.Where)
}

func TestWhereMembersChangeNoStepIsJudgedByAMajorityOfAllServers(t *testing.T) {
	toolchain, err := suite.FindToolchain(t.Context(), t.TempDir())
	require.NoError(t, err)
	finding, _, _ := diagnosed(t, toolchain, bugNamed("joint-elects-by-new"), "membership/joint-needs-old")
	assert.Equal(t, record.Guess, finding.Certainty, finding.Summary)
	assert.Equal(t, "(*Node).isMajority", finding.Where[0].Function)
}

func TestAShardStallShowsEachGroup(t *testing.T) {
	slow.Test(t)
	toolchain, err := suite.FindToolchain(t.Context(), t.TempDir())
	require.NoError(t, err)
	finding, _, _ := diagnosed(t, toolchain, bugNamed("deleted-without-receipt"), "shardkv/missed-changes")
	assert.Equal(t, "move does not finish", finding.Kind)
	assert.Regexp(t, `(?m)^g100: g100-\d leads, with \S+Num=\d+; last applied entry: \d+; entries waiting: \d+\.\ng101: `, strings.Join(finding.Notes, "\n"))
}

func bugNamed(name string) gallery.Exhibit {
	bugs := gallery.Bugs()
	return bugs[slices.IndexFunc(bugs, func(e gallery.Exhibit) bool { return e.Name == name })]
}

func diagnosed(t *testing.T, toolchain *suite.Toolchain, bug gallery.Exhibit, test string) (*record.Finding, *record.Record, suite.Outcome) {
	t.Helper()
	program, err := bug.Program(t.Context(), toolchain, checkout, t.TempDir())
	require.NoError(t, err)
	s, err := scenario.Find(test)
	require.NoError(t, err)
	var failed suite.Outcome
	for failed, err = range program.Test(t.Context(), suite.Job{Seed: 1}.Seeds(s, 1), 1) {
		require.NoError(t, err)
	}
	require.Equal(t, record.Fail, failed.Status, test)
	finding, run, err := program.ExplainOne(t.Context(), failed)
	require.NoError(t, err)
	return finding, run, failed
}

func TestAFailureAfterALongPreemptionNamesTheGapAndRepeatsUnderProbes(t *testing.T) {
	toolchain, err := suite.FindToolchain(t.Context(), t.TempDir())
	require.NoError(t, err)
	program, err := bugNamed("snapshot-read-after-unlock").Program(t.Context(), toolchain, checkout, t.TempDir())
	require.NoError(t, err)
	var jobs []suite.Job
	for seed := range 60 {
		job, err := suite.ScriptJob("", fmt.Appendf(nil, `cluster 3
			stage snapshots
			with search
			with seed %d
			level
			isolate b
			fill
			load light
			preempt all at place 0 of 1 until later
			ambush all at each hold with overtake
			wait 1s`, seed+1))
		require.NoError(t, err)
		jobs = append(jobs, job)
	}
	var failed suite.Outcome
	for failed, err = range program.Test(t.Context(), jobs, 1) {
		require.NoError(t, err)
	}
	require.Equal(t, record.Fail, failed.Status)
	assert.Regexp(t, `held back a goroutine of n\d at raft/replication.go:\d+ in \(\*Raft\).broadcast`, failed.Cause.String())
	_, run, err := program.ExplainOne(t.Context(), failed)
	require.NoError(t, err)
	assert.True(t, slices.ContainsFunc(run.Events, func(e record.Event) bool { return e.Kind == record.InferredState }), "the probed run is the same")
}
