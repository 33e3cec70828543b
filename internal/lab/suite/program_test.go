package suite

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/raftlab/raftlab/internal/starter"
	"github.com/raftlab/raftlab/lab/record"
)

// failUnderRace runs a first attempt at elections, with more text at the end of its file.
func failUnderRace(t *testing.T, more string) (*Program, Outcome) {
	t.Helper()
	run(t, racing, "", Job{}) // skips the test where there is no race detector
	tools, err := toolchain()
	require.NoError(t, err)
	files, err := starter.New()
	require.NoError(t, err)
	source, err := os.ReadFile("testdata/_no_heartbeats.go")
	require.NoError(t, err)
	files["raft/raft.go"] = append(source, more...)
	dir := t.TempDir()
	require.NoError(t, files.Write(dir))

	program := tools.Program(t.Context(), StarterBuild(dir, filepath.Join(dir, "worker.exe"), "raft"), 1)
	failed, err := program.Run(t.Context(), Job{Scenario: "elections/first-leader", Seed: 1, Race: true})
	require.NoError(t, err)
	require.Equal(t, record.StableLeader, failed.Cause.Rule)
	return program, failed
}

func TestAShortFailureUnderRaceIsExplainedWithNoSecondBuild(t *testing.T) {
	t.Parallel()
	program, failed := failUnderRace(t, "")
	finding, run, err := program.ExplainOne(t.Context(), failed)
	require.NoError(t, err)
	assert.False(t, program.hasProbed.Load())
	assert.NotEmpty(t, finding.Where)

	long := failed
	long.Events = fewEvents + 1
	other := Program{Probed: program.Probed, Jobs: 1}
	sameFinding, sameRun, err := other.ExplainOne(t.Context(), long)
	require.NoError(t, err)
	assert.True(t, program.hasProbed.Load())
	assert.Equal(t, sameFinding, finding)
	assert.Equal(t, sameRun.Events, run.Events)
}

func TestCodeThatDoesNotBuildWithProbesStillRunsUnderRace(t *testing.T) {
	t.Parallel()
	program, _ := failUnderRace(t, "var raftlabProbe int\n")
	worker, err := program.Racing()
	require.NoError(t, err)
	assert.Nil(t, worker.Statements())
}
