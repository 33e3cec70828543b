package grade

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/raftlab/raftlab/internal/grading/submission"
	"github.com/raftlab/raftlab/internal/lab/search"
	"github.com/raftlab/raftlab/lab/scenario"
)

func TestAnExhaustiveHuntResumesOnlyOnTheSameCode(t *testing.T) {
	dealt, err := scenario.Find("replication/search")
	require.NoError(t, err)
	config := search.Config{Scenarios: []scenario.Scenario{dealt}, Seed: 1, Exhaustive: 1, Runs: 3, Memory: filepath.Join(t.TempDir(), "hunt.json")}
	// Each command has a grader, and so a scratch folder, of its own.
	hunted := func(code files) string {
		grader := newGrader(t)
		done, err := grader.Hunt(t.Context(), grader.find(t, code, submission.One)[0], config, false)
		require.NoError(t, err)
		return done.String()
	}
	code := classic(t)
	assert.Contains(t, hunted(code), "all 1 with 0, 2 of 120 with 1")
	assert.Contains(t, hunted(code), "all 1 with 0, 5 of 120 with 1")

	changed := hunted(code.with(files{"raft/more.go": "package raft\n\nvar more int\n\nfunc init() { more++ }\n"}))
	assert.Contains(t, changed, "all 1 with 0, 2 of 120 with 1")
	assert.Contains(t, changed, "It started from the beginning")
	assert.NotContains(t, changed, "earlier hunts")
}
