package gotest

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/raftlab/raftlab/internal/grading/report"
	"github.com/raftlab/raftlab/internal/lab/suite"
)

func newModule(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, os.DirFS("testdata/module")))
	return dir
}

func build(t *testing.T, dir string, packages ...string) (*Session, error) {
	t.Helper()
	return Build(t.Context(), Options{Dir: dir, Packages: packages, Seed: 1, Seeds: 1, Jobs: 2, Timeout: DefaultTimeout}, t.TempDir())
}

// only narrows a session, which saves building again.
func only(s *Session, prefix string, seed uint64, seeds int) *Session {
	narrow := *s
	narrow.Seed, narrow.Seeds = seed, seeds
	narrow.tests = slices.DeleteFunc(slices.Clone(s.tests), func(t test) bool { return !strings.HasPrefix(t.name, prefix) })
	return &narrow
}

func tested(t *testing.T, s *Session) *Report {
	t.Helper()
	r, err := s.Test(t.Context(), func() {})
	require.NoError(t, err)
	return r
}

func TestAModulesOwnTests(t *testing.T) {
	t.Parallel()
	dir := newModule(t)
	s, err := build(t, dir, "./...")
	require.NoError(t, err)

	t.Run("a rare failure is grouped, and repeats with a print added", func(t *testing.T) {
		r := tested(t, only(s, "TestLostUpdate", 1, 24))
		require.Len(t, r.Failures, 1)
		f := r.Failures[0]
		assert.Positive(t, r.Passed)
		assert.Greater(t, len(f.Seeds), 1)
		assert.Equal(t, "counter_test.go:29", f.Place)
		assert.Contains(t, f.Message, "counted ")
		assert.Contains(t, f.Replay, "raftlab test ./counter --run '^TestLostUpdate$' --seed ")

		noisy := newModule(t)
		source, err := os.ReadFile(filepath.Join(noisy, "counter/counter.go"))
		require.NoError(t, err)
		edited := strings.NewReplacer(`import "sync"`, `import ("sync"; "log")`, "// PRINT", `log.Print("read ", map[int]int{n: n})`).Replace(string(source))
		require.NoError(t, os.WriteFile(filepath.Join(noisy, "counter/counter.go"), []byte(edited), 0o600))
		again, err := build(t, noisy, "./counter")
		require.NoError(t, err)
		repeated := tested(t, only(again, "TestLostUpdate", 1, 24)).Failures[0]
		assert.Equal(t, f.Seeds, repeated.Seeds)
		assert.Equal(t, f.Message, repeated.Message)

		var prints bytes.Buffer
		again.Prints = &prints
		tested(t, only(again, "TestLostUpdate", f.Seed, 1))
		assert.Contains(t, prints.String(), " read map[0:0]\n")
		assert.Regexp(t, ` 60\.0\d\ds  all are done\n`, prints.String())
	})

	t.Run("work takes time, and the folder is not changed", func(t *testing.T) {
		r := tested(t, only(s, "TestBusyClient", 1, 1))
		assert.Equal(t, 1, r.Passed)
		assert.InDelta(t, 1, r.Runs[0].Simulated, 0.01)
		assert.NoFileExists(t, filepath.Join(dir, "counter/output.log"))
		assert.Equal(t, 1, tested(t, only(s, "TestSkip", 1, 1)).Skipped)
	})

	t.Run("each way to end has its message and its line", func(t *testing.T) {
		var text bytes.Buffer
		require.NoError(t, tested(t, only(s, "TestEnd", 1, 1)).WriteText(&text))
		for _, want := range []string{
			"0 passed, 4 failed",
			"TestEndWrapped (seed 1): Fatal: no leader in term 3\n",
			"TestEndHang (seed 1): it has not finished after 10m0s of virtual time\n  at counter/counter.go:12 in (*Counter).Get",
			"1 × [sync.Mutex.Lock] counter/counter.go:12",
			"TestEndPanic (seed 1): panic: runtime error: invalid memory address or nil pointer dereference\n  at counter/counter.go:12",
			"TestEndExit (seed 1): it exits after printing: apply error\n  at counter/counter_test.go:55",
		} {
			assert.Contains(t, text.String(), want)
		}
	})

	t.Run("sockets and child processes are refused", func(t *testing.T) {
		for name, need := range map[string]string{"TestSocket": "a socket", "TestChild": "a child process"} {
			_, err := only(s, name, 1, 1).Test(t.Context(), func() {})
			require.ErrorContains(t, err, name+" needs "+need)
			assert.ErrorContains(t, err, "raftlab grade")
		}
	})

	t.Run("shards make each run once", func(t *testing.T) {
		var shared []job
		for index := 1; index <= 3; index++ {
			share := only(s, "Test", 5, 4)
			share.Shard = report.Shard{Index: index, Count: 3}
			shared = append(shared, share.jobs()...)
		}
		assert.ElementsMatch(t, only(s, "Test", 5, 4).jobs(), shared)
	})
}

func TestLayoutsWithNoGoMod(t *testing.T) {
	t.Parallel()
	for _, imported := range []string{"counter", "../counter"} {
		dir := filepath.Join(t.TempDir(), "src")
		require.NoError(t, os.CopyFS(filepath.Join(dir, "counter"), os.DirFS("testdata/module/counter")))
		require.NoError(t, os.Mkdir(filepath.Join(dir, "user"), 0o700))
		source := "package user\nimport (\"testing\"; \"" + imported + "\")\nfunc TestHang(*testing.T) { new(counter.Counter).Stick() }\n"
		require.NoError(t, os.WriteFile(filepath.Join(dir, "user/user_test.go"), []byte(source), 0o600))

		s, err := build(t, filepath.Join(dir, "user"), ".")
		require.NoError(t, err, imported)
		r := tested(t, s)
		require.Len(t, r.Failures, 1)
		assert.Equal(t, "../counter/counter.go:12 in (*Counter).Get", r.Failures[0].Place)
	}
}

func TestATimerStopsALongSearchInADependency(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	for _, name := range []string{"go.mod", "go.sum"} { // ours, so that nothing is downloaded
		text, err := os.ReadFile("../../" + name)
		require.NoError(t, err)
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), text, 0o600))
	}
	require.NoError(t, os.WriteFile(filepath.Join(dir, "search_test.go"), []byte(`package search
		import ("testing"; "time"; "github.com/anishathalye/porcupine")
		func TestSearch(t *testing.T) {
			history := make([]porcupine.Operation, 60)
			for i := range history { history[i] = porcupine.Operation{Input: i, Return: 1} }
			model := porcupine.Model{Init: func() any { return 0 }, Step: func(state, input, _ any) (bool, any) { return input != 0, state }}
			if result := porcupine.CheckOperationsTimeout(model, history, 10*time.Millisecond); result != porcupine.Unknown { t.Fatal(result) }
		}`), 0o600))
	s, err := build(t, dir, ".")
	require.NoError(t, err)
	assert.Empty(t, tested(t, s).Failures)
}

func TestWhatCannotRunSaysWhy(t *testing.T) {
	t.Parallel()
	dir := newModule(t)
	_, err := build(t, dir, "./absent")
	require.ErrorContains(t, err, "absent")

	require.NoError(t, os.WriteFile(filepath.Join(dir, "counter/broken.go"), []byte("package counter\nvar n int = oops\n"), 0o600))
	_, err = build(t, dir, "./counter")
	var refused *suite.BuildError
	require.ErrorAs(t, err, &refused)
	assert.Contains(t, refused.Output, "broken.go:2:13: undefined: oops")
}
