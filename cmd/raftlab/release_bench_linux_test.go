package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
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

// sideBySide reports ours divided by the release's, and returns ours.
func sideBySide(b *testing.B, measure func(binary string) float64) (now float64) {
	b.Helper()
	ours, released := checkers(b)
	for b.Loop() {
		now = measure(ours)
		b.ReportMetric(now, "ours")
		b.ReportMetric(now/measure(released), "ours/released")
	}
	return now
}

func oursAndLatest(b *testing.B) (ours, latest string) {
	b.Helper()
	if latest = os.Getenv("RAFTLAB_LATEST"); latest == "" {
		b.Skip("set RAFTLAB_LATEST to the binary of the latest release, or run make bench")
	}
	ours, _ = checkers(b)
	return ours, latest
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

// unavoidable times go commands, from an empty cache, on a program that has only what any
// Raft and its tester need of Go's library.
func unavoidable(b *testing.B, commands ...[]string) (seconds float64) {
	b.Helper()
	dir, cache := b.TempDir(), emptyCache(b)
	for name, text := range map[string]string{
		"go.mod":  "module least\ngo 1.26",
		"main.go": `package main; import (_ "encoding/gob"; _ "encoding/json"; _ "log"; _ "math/rand"); func main() {}`,
	} {
		require.NoError(b, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	for _, command := range commands {
		seconds += timed(b, dir, cache, command...).wall.Seconds()
	}
	return seconds
}

// A worker's runtime is patched, so it shares no package with another program. Other flags have the same effect.
var (
	plainWorker  = []string{"go", "build", "-trimpath", "-gcflags=all=-dwarf=false"}
	racingWorker = append(slices.Clone(plainWorker), "-race")
)

func BenchmarkFirstGrade(b *testing.B) {
	ours := sideBySide(b, func(binary string) float64 {
		return timed(b, solution(b), emptyCache(b), binary, "grade", ".").wall.Seconds()
	})
	b.ReportMetric(ours/unavoidable(b, plainWorker, racingWorker), "ours/unavoidable")
}

// BenchmarkTestCommand runs each README's test command, with no result taken from Go's cache.
func BenchmarkTestCommand(b *testing.B) {
	_, released := checkers(b)
	run := func(checkout string, command ...string) float64 {
		timed(b, checkout, []string{"GOFLAGS=-run=^$"}, command...) // compiles the tests
		return timed(b, checkout, []string{"GOFLAGS=-count=1"}, command...).wall.Seconds()
	}
	for b.Loop() {
		ours := run("../..", "make", "test")
		b.ReportMetric(ours, "ours")
		b.ReportMetric(ours/run(released+".src", "go", "test", "-race", "./..."), "ours/released")
	}
}

// coreRubric has the stages of Raft and its service that the release has too.
const coreRubric = "[weights]\nelections=1\nreplication=1\npersistence=1\nsnapshots=1\nrsm=1\nkv=1\nkv-snapshots=1\n"

func warmGrade(b *testing.B, binary string) cost {
	b.Helper()
	rubric := filepath.Join(b.TempDir(), "rubric.toml")
	require.NoError(b, os.WriteFile(rubric, []byte(coreRubric), 0o600))
	timed(b, solution(b), nil, binary, "grade", ".", "--rubric", rubric)
	dir := solution(b)
	for _, folder := range foldersWith(dir, "raft*/raft.go") {
		edit(b, folder, "raft")
	}
	return timed(b, dir, nil, binary, "grade", ".", "--rubric", rubric)
}

func BenchmarkWarmGrade(b *testing.B) {
	sideBySide(b, func(binary string) float64 { return warmGrade(b, binary).wall.Seconds() })
}

// foldersWith finds the folders of the files that match, near the top of a solution.
func foldersWith(dir, pattern string) (folders []string) {
	for _, above := range []string{"", "*", "*/*"} {
		files, _ := filepath.Glob(filepath.Join(dir, above, pattern))
		for _, file := range files {
			folders = append(folders, filepath.Dir(file))
		}
	}
	return slices.Compact(folders)
}

// BenchmarkCourseSuites runs the tests that came with RAFTLAB_SOLUTION, for Raft and
// its service, with go test in real time. It compares a grade of the same code.
func BenchmarkCourseSuites(b *testing.B) {
	dir := solution(b)
	suites := slices.Concat(foldersWith(dir, "raft*/*_test.go"), foldersWith(dir, "kvraft*/*_test.go"), foldersWith(dir, "kvraft*/rsm/*_test.go"))
	if len(suites) == 0 {
		b.Skip("RAFTLAB_SOLUTION must name a solution that has the course's tests")
	}
	ours, _ := checkers(b)
	for b.Loop() {
		var course time.Duration
		for _, suite := range suites {
			timed(b, suite, nil, "go", "test", "-vet=off", "-run=^$") // compiles the tests
			ran := timed(b, suite, nil, "go", "test", "-vet=off", "-count=1", "-timeout=30m")
			require.Regexp(b, `(?m)^ok\s`, string(ran.output), "a suite that fails stops early, so its time says nothing")
			course += ran.wall
		}
		graded := warmGrade(b, ours).wall
		b.ReportMetric(course.Seconds(), "course-s")
		b.ReportMetric(graded.Seconds(), "grade-s")
	}
}

// huntRate is a hunt's events in a processor second. A hunt of one run shows what the build takes, which is left out.
func huntRate(b *testing.B, binary string) float64 {
	b.Helper()
	dir := solution(b)
	hunt := func(runs string) (events, seconds float64) {
		hunted := timed(b, dir, nil, binary, "hunt", ".", "--fresh", "--keep-going", "--runs", runs)
		events, err := strconv.ParseFloat(string(regexp.MustCompile(`(\d+) events`).FindSubmatch(hunted.output)[1]), 64)
		require.NoError(b, err)
		return events, hunted.cpu.Seconds()
	}
	hunt("1") // fills the build cache
	fewEvents, fewSeconds := hunt("1")
	events, seconds := hunt("1000")
	return (events - fewEvents) / (seconds - fewSeconds)
}

// BenchmarkHuntRate compares with the latest release, as the first has no hunt.
func BenchmarkHuntRate(b *testing.B) {
	ours, latest := oursAndLatest(b)
	for b.Loop() {
		rate := huntRate(b, ours)
		b.ReportMetric(rate, "ours")
		b.ReportMetric(rate/huntRate(b, latest), "ours/released")
	}
}
