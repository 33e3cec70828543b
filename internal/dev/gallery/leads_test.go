package gallery

import (
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/raftlab/raftlab/internal/dev/slow"
	"github.com/raftlab/raftlab/internal/lab/suite"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/lab/scenario"
)

func programOf(t *testing.T, e Exhibit) *suite.Program {
	t.Helper()
	toolchain, err := suite.FindToolchain(t.Context(), t.TempDir())
	require.NoError(t, err)
	program, err := e.Program(t.Context(), toolchain, os.DirFS("../../.."), t.TempDir())
	require.NoError(t, err)
	program.Plain = program.Probed // which saves a build
	return program
}

func pursued(t *testing.T, program *suite.Program, test string) suite.Pursuit {
	t.Helper()
	s, err := scenario.Find(test)
	require.NoError(t, err)
	pursuit, err := program.Pursue(t.Context(), s, suite.Job{Seed: 1}, program.Jobs)
	require.NoError(t, err)
	return pursuit
}

func TestAnUnsavedVoteIsPursuedOnlyInAStageWithDisks(t *testing.T) {
	bugs := Bugs()
	program := programOf(t, bugs[slices.IndexFunc(bugs, func(e Exhibit) bool { return e.Name == "vote-after-the-save" })])
	assert.Zero(t, pursued(t, program, "replication/search"))

	failure := pursued(t, program, "persistence/search").Failure
	require.NotNil(t, failure)
	assert.Equal(t, record.ElectionSafety, failure.Cause.Rule)
}

func TestOnlyAStepThatIsSurelyWrongGetsAWarning(t *testing.T) {
	slow.Test(t)
	// This is correct, though the vote is not in its field at the time of the save.
	savesAhead := both(
		swap(studentElection, "rf.votedFor = args.CandidateId\n\t\trf.persist()", "rf.nextVote = &args.CandidateId\nrf.persist()\nrf.votedFor, rf.nextVote = args.CandidateId, nil"),
		swap(raftGo, "electionDue, heartbeatDue time.Time", "electionDue, heartbeatDue time.Time\nnextVote *int"),
		swap(raftGo, "return []any{&rf.currentTerm, &rf.votedFor,", "vote := &rf.votedFor\nif rf.nextVote != nil { vote = rf.nextVote }\nreturn []any{&rf.currentTerm, vote,"))
	// This is wrong, and does no harm.
	commitFalls := swap(studentElection, "rf.currentTerm++", "rf.currentTerm++\nif rf.commitIndex == rf.lastApplied && rf.commitIndex > rf.snapshotIndex() { rf.commitIndex-- }")

	pursuit := pursued(t, programOf(t, Exhibit{isStudents: true, edit: both(savesAhead, commitFalls)}), "persistence/search")
	require.Nil(t, pursuit.Failure)
	require.Len(t, pursuit.Warnings, 1)
	assert.Regexp(t, `^Wrong Step \(goes back\): n\d lowered its commitIndex from .* same commands .*\(at raft/election.go:\d+ in `, pursuit.Warnings[0].Summary())
}
