package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// The benchmarks in this file do the same thing with this tree's binary and with the released one.

// cost is what a command took, with all that it started.
type cost struct {
	wall, cpu time.Duration
	output    []byte
}

// timed runs a command that may well report failures, and so exit with 1.
func timed(b *testing.B, dir string, env []string, command ...string) cost {
	b.Helper()
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), env...)
	began := time.Now()
	output, err := cmd.Output()
	require.Contains(b, []int{0, 1}, cmd.ProcessState.ExitCode(), "%v: %s", err, output)
	return cost{time.Since(began), cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime(), output}
}

// sideBySide reports ours divided by the release's.
func sideBySide(b *testing.B, measure func(binary string) float64) {
	b.Helper()
	ours, released := checkers(b)
	for b.Loop() {
		now, then := measure(ours), measure(released)
		b.ReportMetric(now, "ours")
		b.ReportMetric(now/then, "ours/released")
	}
}

func newStarter(b *testing.B, binary string) string {
	b.Helper()
	dir := b.TempDir()
	timed(b, dir, nil, binary, "new", ".")
	return dir
}

// solution is a correct Raft and service of 2024, or the folder that RAFTLAB_SOLUTION names.
func solution(b *testing.B) string {
	b.Helper()
	dir := b.TempDir()
	if given := os.Getenv("RAFTLAB_SOLUTION"); given != "" {
		require.NoError(b, os.CopyFS(dir, os.DirFS(given)))
		return dir
	}
	const testdata = "../../internal/grading/grade/testdata/"
	require.NoError(b, os.CopyFS(dir, os.DirFS(testdata+"classic")))
	require.NoError(b, os.CopyFS(filepath.Join(dir, "raft"), os.DirFS(testdata+"raft")))
	return dir
}

// edit changes a package as a student's edit does, so that it is compiled and linked again.
func edit(b *testing.B, folder, name string) {
	b.Helper()
	text := fmt.Appendf(nil, "package %s\nvar Edit int\nfunc init() { Edit = %d }\n", name, time.Now().UnixNano())
	require.NoError(b, os.WriteFile(filepath.Join(folder, "edit.go"), text, 0o600))
}

func emptyCache(b *testing.B) []string { return []string{"GOCACHE=" + b.TempDir()} }

var firstTest = []string{"go", "test", "-race", "./raft", "-run", "elections"}

func BenchmarkFirstTest(b *testing.B) {
	sideBySide(b, func(binary string) float64 {
		return timed(b, newStarter(b, binary), emptyCache(b), firstTest...).wall.Seconds()
	})
}

func BenchmarkFirstGrade(b *testing.B) {
	sideBySide(b, func(binary string) float64 {
		return timed(b, solution(b), emptyCache(b), binary, "grade", ".").wall.Seconds()
	})
}

func BenchmarkEditThenTest(b *testing.B) {
	sideBySide(b, func(binary string) float64 {
		dir := newStarter(b, binary)
		timed(b, dir, nil, firstTest...)
		edit(b, filepath.Join(dir, "raft"), "raft")
		return timed(b, dir, nil, firstTest...).wall.Seconds()
	})
}

// coreRubric has the stages of Raft and its service that the release has too.
const coreRubric = "[weights]\nelections=1\nreplication=1\npersistence=1\nsnapshots=1\nrsm=1\nkv=1\nkv-snapshots=1\n"

func warmGrade(b *testing.B, binary string, flags ...string) cost {
	b.Helper()
	rubric := filepath.Join(b.TempDir(), "rubric.toml")
	require.NoError(b, os.WriteFile(rubric, []byte(coreRubric), 0o600))
	timed(b, solution(b), nil, binary, "grade", ".", "--rubric", rubric)
	dir := solution(b)
	for _, pattern := range []string{"raft*", "*/raft*", "*/*/raft*"} {
		folders, _ := filepath.Glob(filepath.Join(dir, pattern, "raft.go"))
		for _, file := range folders {
			edit(b, filepath.Dir(file), "raft")
		}
	}
	return timed(b, dir, nil, append([]string{binary, "grade", ".", "--rubric", rubric}, flags...)...)
}

func BenchmarkWarmGrade(b *testing.B) {
	sideBySide(b, func(binary string) float64 { return warmGrade(b, binary).wall.Seconds() })
}

// BenchmarkHuntRate counts virtual seconds, as the release does not report its events.
func BenchmarkHuntRate(b *testing.B) {
	ours, released := checkers(b)
	for b.Loop() {
		seeded := warmGrade(b, released, "--seeds", "5", "--format", "json")
		var graded struct {
			Submissions []struct {
				Seconds float64 `json:"simulated_seconds"`
			}
		}
		require.NoError(b, json.Unmarshal(seeded.output, &graded))
		hunted := timed(b, solution(b), nil, ours, "hunt", ".", "--fresh", "--keep-going", "--runs", "2000")
		minutes, err := strconv.ParseFloat(string(regexp.MustCompile(`(\d+) virtual minutes`).FindSubmatch(hunted.output)[1]), 64)
		require.NoError(b, err)
		b.ReportMetric(60*minutes/hunted.cpu.Seconds()/(graded.Submissions[0].Seconds/seeded.cpu.Seconds()), "ours/released")
	}
}
