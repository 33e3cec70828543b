package starter_test

import (
	"bytes"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/raftlab/raftlab/internal/dev/slow"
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

const ourModule = "github.com/raftlab/raftlab"

// created returns the files of a new starter, with its list of them.
func created(t *testing.T) starter.Files {
	t.Helper()
	dir := t.TempDir()
	require.NoError(t, starter.Create(dir))
	return readAll(t, dir)
}

// updated returns the starter's files afterwards, but for the copies that were kept.
func updated(t *testing.T, older starter.Files) (done starter.Updated, files starter.Files) {
	t.Helper()
	dir := t.TempDir()
	require.NoError(t, older.Write(dir))
	done, err := starter.Update(dir)
	require.NoError(t, err)
	again, err := starter.Update(dir)
	require.NoError(t, err)
	assert.Equal(t, "The lab's files are up to date.", again.Lines()[0])

	files = readAll(t, dir)
	maps.DeleteFunc(files, func(name string, _ []byte) bool { return strings.HasPrefix(name, ".replaced/") })
	return done, files
}

func TestAnUpdateAddsTheLabsAndLosesNothing(t *testing.T) {
	latest := created(t)
	own := starter.Files{
		"raft/raft.go": []byte("mine"), "raft/lab_test.go": []byte("mine"), "kvsrv/store.go": []byte("mine"), "lab/notes.txt": []byte("mine"),
		"raft/raftapi/mine.go": []byte("mine"), "lab/mine/mine.go": []byte("mine"), "lab/mine_test.go": []byte("mine"),
		"lab/life.go": []byte("mine, though another release has such a file"),
		"go.mod":      append(bytes.Clone(latest["go.mod"]), "// mine\n"...),
		"lab/run.go":  bytes.ReplaceAll(latest["lab/run.go"], []byte("\n"), []byte("\r\n")),
	}
	replaced := starter.Files{
		"lab/cluster.go": []byte("with my prints"), "HANDOUT.md": []byte("with my notes"), "lab/gone.go": []byte("old"), "lab/was/here/gone.go": []byte("old"), "lab/gone2.go": []byte("old, with my prints"),
	}
	older := maps.Clone(latest)
	maps.DeleteFunc(older, func(name string, _ []byte) bool {
		return strings.HasPrefix(name, "kvsrv/") || strings.HasPrefix(name, "shardkv/") || name == "lab/sharding.go"
	})
	maps.Copy(older, own)
	maps.Copy(older, replaced)
	const hashOfOld = "cba06b5736fa"
	older[".raftlab-files"] = slices.Concat(older[".raftlab-files"], []byte(hashOfOld+" lab/gone.go\r\n"+hashOfOld+" lab/gone2.go\n"+hashOfOld+" lab/was/here/gone.go\n"))

	done, got := updated(t, older)
	assert.Equal(t, []string{"shardkv"}, done.Labs)
	assert.Equal(t, replaced, readAll(t, done.KeptIn))
	assert.Equal(t, []string{"HANDOUT.md", "lab/cluster.go", "lab/gone2.go"}, done.Edited)
	assert.Equal(t, []string{"lab/life.go", "lab/mine/mine.go", "raft/raftapi/mine.go"}, done.Strays)
	assert.NotContains(t, done.Lines(), "Your own files are as they were.")
	assert.Contains(t, done.Lines(), "  lab/gone2.go")
	assert.NoDirExists(t, filepath.Join(done.KeptIn, "..", "..", "lab", "was"))
	want := maps.Clone(latest)
	maps.Copy(want, own)
	delete(want, "kvsrv/server.go")
	delete(want, "kvsrv/clerk.go")
	assert.True(t, maps.EqualFunc(want, got, bytes.Equal))
}

func TestAnUpdateDeclaresNoTestTwice(t *testing.T) {
	older := created(t)
	const membership = "func TestMembership(t *testing.T)  { labtest.Run(t, scenario.Membership) }"
	older["raft/raft_test.go"] = bytes.Replace(older["raft/lab_test.go"], []byte(membership), []byte("// mine"), 1)
	older["kvraft/kv_test.go"], older["mytests/my_test.go"] = older["kvraft/lab_test.go"], slices.Concat(older["mytests/scenario_test.go"], []byte("// mine"))
	older["kvsrv/main_test.go"] = []byte("package kvsrv\n\nfunc TestMain(m *testing.M) { half written")
	for _, name := range []string{"raft/lab_test.go", "kvraft/lab_test.go", "kvsrv/lab_test.go", "mytests/scenario_test.go"} {
		delete(older, name)
	}
	done, got := updated(t, older)
	assert.True(t, maps.EqualFunc(older, got, bytes.Equal))
	assert.Equal(t, []string{membership}, done.MissingTests["raft"])
	assert.Equal(t, []string{"kvsrv", "raft"}, slices.Sorted(maps.Keys(done.MissingTests)))
}

func TestARenamedModuleIsUpdatedUnderItsName(t *testing.T) {
	slow.Test(t)
	older := created(t)
	maps.DeleteFunc(older, func(name string, _ []byte) bool { return strings.HasPrefix(name, "shardkv/") })
	for name, content := range older {
		if name != "kvraft/clerk.go" && !strings.HasPrefix(name, "labrpc/") {
			older[name] = bytes.ReplaceAll(content, []byte(ourModule), []byte("raft"))
		}
	}
	done, got := updated(t, older)
	assert.Empty(t, done.Edited)
	assert.Equal(t, []string{"kvraft/clerk.go"}, done.OldImports)
	assert.Contains(t, string(got["shardkv/server.go"]), `"raft/labrpc"`)
	for name, content := range got {
		assert.Equal(t, name == "kvraft/clerk.go", bytes.Contains(content, []byte(ourModule)), name)
	}

	got["kvraft/clerk.go"] = bytes.ReplaceAll(got["kvraft/clerk.go"], []byte(ourModule), []byte("raft"))
	dir := t.TempDir()
	require.NoError(t, got.Write(dir))
	output, ok := goIn(t, dir, "build", "-tags=kvsrv,shards", "./...")
	assert.True(t, ok, output)
}

// The first release wrote no list of its files, and its tests lack a stage.
func TestAnUntouchedFileOfAReleaseIsKnownUnderAnyName(t *testing.T) {
	latest, err := starter.New()
	require.NoError(t, err)
	older := maps.Clone(latest)
	older["raft/raft_test.go"], err = os.ReadFile("testdata/first_lab_test.go.txt")
	require.NoError(t, err)
	delete(older, "raft/lab_test.go")
	done, got := updated(t, older)
	assert.Equal(t, []string{"raft/raft_test.go"}, done.Replaced)
	assert.Contains(t, done.Lines(), "Your own files are as they were.")
	assert.Equal(t, latest["raft/lab_test.go"], got["raft/raft_test.go"])
	assert.NotContains(t, got, "raft/lab_test.go")
}

func TestAStarterOfALaterReleaseIsLeftAlone(t *testing.T) {
	files, dir := created(t), t.TempDir()
	files[".raftlab-files"] = []byte("raftlab-files 2\n")
	require.NoError(t, files.Write(dir))
	_, err := starter.Update(dir)
	assert.ErrorContains(t, err, "use a newer raftlab")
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
