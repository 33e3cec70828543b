package starter_test

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/raftlab/raftlab/internal/dev/gallery"
	"github.com/raftlab/raftlab/internal/dev/slow"
	"github.com/raftlab/raftlab/internal/starter"
	"github.com/raftlab/raftlab/lab/record"
)

// goIn runs the go command as a student would, and reports whether it succeeded.
func goIn(t *testing.T, dir string, args ...string) (string, bool) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "go", args...)
	// With -trimpath the build cache serves every folder that a test makes.
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "GOFLAGS=-trimpath", "GOWORK=off")
	output, err := cmd.CombinedOutput()
	return string(output), err == nil
}

func TestANewStarterPointsAtTheFirstThingToWrite(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "my raft")
	require.NoError(t, starter.Create(dir))
	output, ok := goIn(t, dir, "vet", "-tags=kvsrv,shards", "./...")
	require.True(t, ok, output)

	output, ok = goIn(t, dir, "test", "./raft", "-run", "elections")
	assert.False(t, ok)
	assert.Contains(t, output, "no candidate")
	assert.Contains(t, output, "elections, step 1 of")
	assert.Contains(t, output, "Next, run:\n  go test ./raft -run elections-1\n")
	assert.NotContains(t, output, "replication/")

	saved, err := os.Open(filepath.Join(dir, "records", "elections-any-leader-1.jsonl"))
	require.NoError(t, err)
	defer saved.Close()
	r, err := record.Read(saved)
	require.NoError(t, err)
	assert.False(t, r.Cut)

	output, ok = goIn(t, dir, "test", "./...", "-seeds", "20")
	assert.False(t, ok)
	assert.Equal(t, 1, strings.Count(output, "Next, run:"), output)
	assert.Contains(t, output, "Next, run:\n  go test ./raft -run elections-1\n")
	assert.NotContains(t, output, "kv/basic")
	assert.NotContains(t, output, "flag provided but not defined")

	for command, want := range map[string]string{
		"./raft -run electoins":  "Did you mean elections?",
		"./raft -run zzz":        "persistence-2",
		"./raft -run membership": "the method ProposeMembers",
		"./raft -run kv/basic":   "go test ./kvraft -run kv/basic",
		"./raft -run scripts":    "no .trace file",
		"./raft -seed soon":      "a whole number from 0 to",
		"./kvsrv":                "make NotStarted false",
		"./mytests":              "Add -own",
		"./mytests -own":         "record: records/mytests-TestStrandedLeader-1.jsonl",
	} {
		output, ok = goIn(t, dir, append([]string{"test"}, strings.Fields(command)...)...)
		assert.False(t, ok, command)
		assert.Contains(t, output, want)
	}
	assert.FileExists(t, filepath.Join(dir, "records", "mytests-TestStrandedLeader-1.jsonl"))

	output, _ = goIn(t, dir, "test", "./raft", "-run", "elections-3", "-failfast")
	assert.Equal(t, 1, strings.Count(output, "--- FAIL: TestElections/"), output)

	solved, err := gallery.Reference().Starter(os.DirFS("../.."))
	require.NoError(t, err)
	require.NoError(t, solved.Write(dir))
	output, ok = goIn(t, dir, "test", "./raft", "-run", "elections", "-v")
	assert.True(t, ok, output)
	assert.Regexp(t, `done +elections\n`, output)
	assert.Contains(t, output, "Next, run:\n  go test ./raft -run replication-1\n")
	assert.NoFileExists(t, saved.Name())
	output, _ = goIn(t, dir, "test", "./raft", "-run", "replication-1", "-v")
	assert.Regexp(t, `(?s)done +elections\n.*current +replication, step 2`, output, "the earlier command is remembered")
}

func TestTheLaterLabsAreOffUntilTheyAreBegun(t *testing.T) {
	slow.Test(t)
	files, err := starter.New()
	require.NoError(t, err)
	dir := t.TempDir()
	writeLongAgo(t, files, dir)
	output, ok := goIn(t, dir, "test", "./kvsrv", "./mytests")
	assert.True(t, ok, output)
	assert.Contains(t, output, "[no tests to run]")
	output, ok = goIn(t, dir, "test", "./kvsrv", "-run", "kvsrv")
	assert.False(t, ok)
	assert.Contains(t, output, "make NotStarted false in ./kvsrv/server.go")

	files["kvsrv/server.go"] = bytes.Replace(files["kvsrv/server.go"], []byte("NotStarted = true"), []byte("NotStarted = false"), 1)
	files["raft/raft.go"] = []byte("the warm-up needs no Raft")
	writeLongAgo(t, files, dir)
	output, ok = goIn(t, dir, "test", "./kvsrv")
	assert.False(t, ok)
	assert.Contains(t, output, "go test ./kvsrv -run kvsrv-1")
}

// writeLongAgo is for tests of the cache: Go keeps no result that depends on a file of the last few seconds.
func writeLongAgo(t *testing.T, files starter.Files, dir string) {
	t.Helper()
	require.NoError(t, files.Write(dir))
	anHourAgo := time.Now().Add(-time.Hour)
	require.NoError(t, filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		return errors.Join(err, os.Chtimes(path, anHourAgo, anHourAgo))
	}))
}

func TestTheReferencePassesEveryStageInAStarter(t *testing.T) {
	slow.Test(t)
	files, err := gallery.Reference().Starter(os.DirFS("../.."))
	require.NoError(t, err)
	dir := t.TempDir()
	require.NoError(t, files.Write(dir))
	output, ok := goIn(t, dir, "test", "-v", "./raft", "./kvraft")
	assert.True(t, ok, output)
	assert.Contains(t, output, "--- PASS: TestWindows/table")
	assert.NotContains(t, output, "SKIP")
	assert.NotContains(t, output, "overlay")

	output, ok = goIn(t, dir, "test", "-v", "./kvsrv", "./shardkv", "-run", "basic")
	assert.True(t, ok, output)
	for _, stage := range []string{"KVSrv", "Controller", "ShardKV"} {
		assert.Contains(t, output, "--- PASS: Test"+stage+"/basic")
	}
}

func TestGosOwnToolsAndTheHuntWorkInAStarter(t *testing.T) {
	slow.Test(t)
	files, err := gallery.Reference().Starter(os.DirFS("../.."))
	require.NoError(t, err)
	dir := t.TempDir()
	require.NoError(t, files.Write(dir))

	output, ok := goIn(t, dir, "test", "./raft", "-run", "first-leader", "-coverprofile", "cover.out")
	require.True(t, ok, output)
	assert.NotContains(t, output, "coverage: 0.0%")
	output, _ = goIn(t, dir, "tool", "cover", "-func", "cover.out")
	assert.Regexp(t, `GetState\s+100.0%`, output)
	assert.Regexp(t, `Start\s+0.0%`, output)

	output, ok = goIn(t, dir, "test", "./raft", "-run", "replication", "-exhaustive", "1", "-v")
	assert.True(t, ok, output)
	assert.Contains(t, output, "replication passed all 1 with 0, all 120 with 1")
	output, ok = goIn(t, dir, "test", "./mytests", "-own", "-v")
	assert.True(t, ok, output)
	assert.Contains(t, output, "--- PASS: TestStrandedLeader")
}

func TestAHuntsFailureCanBeKeptAsATest(t *testing.T) {
	slow.Test(t)
	bugs := gallery.Bugs()
	files, err := bugs[slices.IndexFunc(bugs, func(e gallery.Exhibit) bool { return e.Name == "saves-when-length-changes" })].Starter(os.DirFS("../.."))
	require.NoError(t, err)
	dir := t.TempDir()
	require.NoError(t, files.Write(dir))
	hunted, ok := goIn(t, dir, "test", "./raft", "-run", "persistence/search", "-hunt", "10m")
	require.False(t, ok, hunted)
	saved := regexp.MustCompile(`replay: raftlab trace run (records/\S+) --on \.`).FindStringSubmatch(hunted)
	require.NotNil(t, saved, hunted)
	kept, err := os.ReadFile(filepath.Join(dir, saved[1]))
	require.NoError(t, err)

	require.NoError(t, starter.Files{
		"raft/testdata/My Bug.TRACE":   kept,
		"raft/testdata/typo.trace":     []byte("cluster 3\r\nelekt n1\r\n"),
		"raft/testdata/unjudged.trace": []byte("cluster 3\nelect n1\nexpect n1 term 1\n"),
		"raft/testdata/store.trace":    []byte("cluster 3\nelect n1\nregister a\n"),
		"raft/testdata/notes.txt":      []byte("no script"),
	}.Write(dir))
	output, ok := goIn(t, dir, "test", "./raft", "-run", "scripts")
	assert.False(t, ok)
	_, cause, _ := strings.Cut(hunted, "\nFAIL persistence/search")
	assert.Contains(t, output, "FAIL scripts/my_bug"+strings.Join(strings.Split(cause, "\n")[:4], "\n"), "the same failure, and the same finding")
	assert.Contains(t, output, "replay: go test ./raft -run scripts/my_bug\n")
	assert.Contains(t, output, "raft/testdata/typo.trace:2: ")
	assert.Contains(t, output, `raft/testdata/unjudged.trace:3: "expect n1 term 1" cannot be judged`)
	assert.Contains(t, output, "move it to ./kvraft/testdata")
	assert.NotContains(t, output, "notes")
}

func TestAnEditIsNeverAnsweredFromTheTestCache(t *testing.T) {
	slow.Test(t)
	files, err := gallery.Reference().Starter(os.DirFS("../.."))
	require.NoError(t, err)
	dir := t.TempDir()
	test := func() (string, bool) {
		writeLongAgo(t, files, dir)
		return goIn(t, dir, "test", "./raft", "-run", "first-leader")
	}
	output, ok := test()
	require.True(t, ok, output)

	files["raft/raft.go"] = bytes.Replace(files["raft/raft.go"], []byte("return rf\n"), []byte("_ = rf\npanic(`boom`)\n"), 1)
	output, ok = test()
	assert.False(t, ok)
	assert.Contains(t, output, "Panic: boom")
}

func TestPrintsOfARunThatPassesNeedNoVerboseFlag(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("elsewhere they go to the terminal")
	}
	files, err := gallery.Reference().Starter(os.DirFS("../.."))
	require.NoError(t, err)
	files["raft/raft.go"] = bytes.Replace(files["raft/raft.go"], []byte("return rf\n"), []byte("println(`made`)\nreturn rf\n"), 1)
	dir := t.TempDir()
	require.NoError(t, files.Write(dir))
	output, ok := goIn(t, dir, "test", "./raft", "-run", "first-leader", "-print")
	require.True(t, ok, output)
	assert.Equal(t, 1, strings.Count(output, "s n2  made\n"), output)
}

func TestAStarterHoldsNoPartOfTheReference(t *testing.T) {
	files, err := starter.New()
	require.NoError(t, err)
	var students []string
	for name := range files {
		top, _, _ := strings.Cut(name, "/")
		if slices.Contains([]string{"raft", "kvraft", "kvsrv", "shardkv"}, top) && !strings.Contains(name, "api/") {
			students = append(students, name)
			solution, _ := os.ReadFile(filepath.Join("../..", name))
			assert.NotEqual(t, string(solution), string(files[name]), name)
		}
		assert.NotContains(t, name, "testdata")
	}
	assert.ElementsMatch(t, []string{
		"raft/raft.go", "raft/lab_test.go", "kvraft/server.go", "kvraft/clerk.go", "kvraft/lab_test.go",
		"kvsrv/server.go", "kvsrv/clerk.go", "kvsrv/lab_test.go",
		"shardkv/controller.go", "shardkv/server.go", "shardkv/clerk.go", "shardkv/lab_test.go",
	}, students)
}

func TestAFolderThatIsNotEmptyIsLeftAlone(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, ".notes"), []byte("mine"), 0o600))
	require.ErrorContains(t, starter.Create(dir), "is not empty")
	entries, err := os.ReadDir(dir)
	require.NoError(t, err)
	assert.Len(t, entries, 1)
	require.Error(t, starter.Create(filepath.Join(dir, ".notes")), "a file is no folder")
}
