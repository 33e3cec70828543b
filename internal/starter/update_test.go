package starter_test

import (
	"bytes"
	"io/fs"
	"maps"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/raftlab/raftlab/internal/starter"
)

func readAll(t *testing.T, dir string) starter.Files {
	t.Helper()
	files, tree := starter.Files{}, os.DirFS(dir)
	require.NoError(t, fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[name], err = fs.ReadFile(tree, name)
		}
		return err
	}))
	return files
}

func TestAnUpdateAddsTheLabsAndLosesNothing(t *testing.T) {
	latest, err := starter.New()
	require.NoError(t, err)
	own := starter.Files{
		"raft/raft.go": []byte("mine"), "raft/lab_test.go": []byte("mine"), "kvsrv/store.go": []byte("mine"), "lab/notes.txt": []byte("mine"),
		"go.mod":     append(bytes.Clone(latest["go.mod"]), "// mine\n"...),
		"lab/run.go": bytes.ReplaceAll(latest["lab/run.go"], []byte("\n"), []byte("\r\n")),
	}
	replaced := starter.Files{"lab/cluster.go": []byte("with my prints"), "lab/gone.go": []byte("old"), "HANDOUT.md": []byte("with my notes")}
	older := maps.Clone(latest)
	maps.DeleteFunc(older, func(name string, _ []byte) bool {
		return strings.HasPrefix(name, "kvsrv/") || strings.HasPrefix(name, "shardkv/") || name == "lab/sharding.go"
	})
	maps.Copy(older, own)
	maps.Copy(older, replaced)
	dir := t.TempDir()
	require.NoError(t, older.Write(dir))

	done, err := starter.Update(dir)
	require.NoError(t, err)
	assert.Equal(t, []string{"shardkv"}, done.Labs)
	assert.Equal(t, replaced, readAll(t, done.KeptIn))
	want, got := maps.Clone(latest), readAll(t, dir)
	maps.Copy(want, own)
	delete(want, "kvsrv/server.go")
	delete(want, "kvsrv/clerk.go")
	maps.DeleteFunc(got, func(name string, _ []byte) bool { return strings.HasPrefix(name, ".replaced/") })
	assert.True(t, maps.EqualFunc(want, got, bytes.Equal))

	done, err = starter.Update(dir)
	require.NoError(t, err)
	assert.Zero(t, done)
}

func TestOnlyAStarterIsUpdated(t *testing.T) {
	latest, err := starter.New()
	require.NoError(t, err)
	for _, files := range []starter.Files{
		{}, {"go.mod": latest["go.mod"], "lab/run.go": nil}, {"go.mod": []byte("module 6.5840"), "lab/adapter/main.go": nil},
	} {
		dir := t.TempDir()
		require.NoError(t, files.Write(dir))
		_, err := starter.Update(dir)
		require.ErrorContains(t, err, "is not a starter")
		assert.Len(t, readAll(t, dir), len(files))
	}
}
