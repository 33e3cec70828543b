package fileio

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestSpare(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, os.MkdirAll("ann/raft", 0o700))
	for _, file := range []string{"ann/raft/raft.go", "ann/grades.json", "rubric.toml", "other.go"} {
		require.NoError(t, os.WriteFile(file, nil, 0o600))
	}
	require.NoError(t, os.Symlink("ann/raft/raft.go", "link.json"))
	require.NoError(t, os.Symlink("ann", "alias"))
	for output, isRefused := range map[string]bool{
		"ann/raft/raft.go": true, "alias/raft/raft.go": true, "link.json": true, "./rubric.toml": true, "new.jsonl": true,
		"ann/grades.json": false, "ann/new.go": false, "other.go": false, "": false,
	} {
		assert.Equal(t, isRefused, Spare(output, []string{".json"}, "ann", "rubric.toml", "new.jsonl", "") != nil, output)
	}
}

func TestAnyTextMakesAFileNameOfItsOwn(t *testing.T) {
	folder, long := t.TempDir(), strings.Repeat("ศรีสวัสดิ์", 12)
	texts := []string{"Ann Lee", long, long + "ก", "..", "a/b", "a_b", "", " "}
	for _, text := range texts {
		require.NoError(t, os.Mkdir(filepath.Join(folder, FileName(text)), 0o700))
	}
	assert.Equal(t, "Ann Lee", FileName("Ann Lee"))
}
