package labtest

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/raftlab/raftlab/internal/lab/progress"
	"github.com/raftlab/raftlab/lab/scenario"
)

func TestAFailureIsRememberedUntilItsOwnSeedPasses(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "raft")
	require.NoError(t, os.Mkdir(folder, 0o700))
	t.Chdir(folder)
	s, err := scenario.Find("replication/basic")
	require.NoError(t, err)
	after := func(command func(*memory)) progress.Result {
		m := recall("raft")
		command(m)
		require.NoError(t, m.save())
		result, known := recall("raft").result(s)
		require.True(t, known)
		return result
	}
	const saved = "../records/replication-basic-7.jsonl"

	after(func(m *memory) { m.failed(s.Name, failedRun{Seed: 7}) })
	require.NoError(t, os.WriteFile(saved, nil, 0o600))
	assert.Equal(t, progress.Result{Age: progress.SameCode, Replay: command(s) + " -seed 7"},
		after(func(m *memory) { m.passed(s.Name, 1) }))
	assert.FileExists(t, saved)

	assert.Equal(t, progress.Result{Age: progress.SameCode, Passed: true}, after(func(m *memory) { m.passed(s.Name, 7) }))
	assert.NoFileExists(t, saved)

	require.NoError(t, os.WriteFile("raft.go", []byte("an edit"), 0o600))
	assert.Equal(t, progress.Result{Age: progress.OlderCode, Passed: true}, after(func(*memory) {}))

	for _, damaged := range []string{"{", `{"version": 2}`, `{"version": 1, "tests": {"replication/basic": null}}`} {
		require.NoError(t, os.WriteFile(memoryFile("raft"), []byte(damaged), 0o600))
		_, known := recall("raft").result(s)
		assert.False(t, known, damaged)
	}
}
