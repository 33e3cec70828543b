package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
)

// checkers returns this tree's binary and the released one, which make bench builds.
func checkers(b *testing.B) (ours, released string) {
	b.Helper()
	if released = os.Getenv("RAFTLAB_RELEASED"); released == "" {
		b.Skip("set RAFTLAB_RELEASED to the released binary, or run make bench")
	}
	ours = filepath.Join(b.TempDir(), "raftlab")
	output, err := exec.Command("go", "build", "-o", ours, ".").CombinedOutput()
	require.NoError(b, err, "%s", output)
	return ours, released
}

// costOfCheck returns the mean processor time of some whole checks, and their peak memory.
func costOfCheck(b *testing.B, binary, path string, runs int, statuses ...int) (seconds, megabytes float64) {
	b.Helper()
	for range runs {
		cmd := exec.Command(binary, "check", path)
		output, err := cmd.CombinedOutput()
		require.Contains(b, statuses, cmd.ProcessState.ExitCode(), "%v: %s", err, output)
		seconds += (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds()
		megabytes = max(megabytes, float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)*1024/1e6)
	}
	return seconds / float64(runs), megabytes
}

func BenchmarkCheckAMillion(b *testing.B) {
	ours, released := checkers(b)
	path, _ := traffic{clients: 10, operations: 1_000_000, keys: 1000}.save(b)
	for b.Loop() {
		seconds, megabytes := costOfCheck(b, ours, path, 1, 0)
		oldSeconds, oldMegabytes := costOfCheck(b, released, path, 1, 0)
		b.ReportMetric(seconds, "cpu-s")
		b.ReportMetric(megabytes, "peak-MB")
		b.ReportMetric(oldSeconds/seconds, "times-faster")
		b.ReportMetric(megabytes/oldMegabytes, "memory/released")
	}
}

func BenchmarkCheckABusyKey(b *testing.B) {
	ours, released := checkers(b)
	short, _ := traffic{clients: 40, operations: 5000, keys: 1, oneStaleRead: true}.save(b)
	long, _ := traffic{clients: 40, operations: 50_000, keys: 1, oneStaleRead: true}.save(b)
	for b.Loop() {
		seconds, _ := costOfCheck(b, ours, short, 10, 1)
		longSeconds, _ := costOfCheck(b, ours, long, 3, 1)
		oldSeconds, _ := costOfCheck(b, released, short, 1, 1, 3) // if it gives up, the ratio is a lower bound
		b.ReportMetric(seconds, "cpu-s")
		b.ReportMetric(oldSeconds/seconds, "times-faster")
		b.ReportMetric(longSeconds/seconds, "long/short")
	}
}
