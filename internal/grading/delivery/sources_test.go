package delivery

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestSourcesReplaceOnlyWhatAnEarlierGradeWrote(t *testing.T) {
	folder := t.TempDir()
	sources := Sources(folder)
	require.NoError(t, sources.Claim())
	require.NoError(t, sources.Keep("ada", map[string][]byte{"raft/old.go": nil}))
	require.NoError(t, sources.Claim())
	require.NoError(t, sources.Keep("ada", map[string][]byte{"raft/new.go": nil}))
	written, err := filepath.Glob(filepath.Join(folder, "*/*/*"))
	require.NoError(t, err)
	assert.Equal(t, []string{filepath.Join(folder, "ada", "raft", "new.go")}, written)

	require.NoError(t, os.Remove(filepath.Join(folder, sourcesMark)))
	assert.ErrorContains(t, sources.Claim(), "is not empty")
}
