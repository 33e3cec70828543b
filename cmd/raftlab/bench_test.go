package main

import (
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

// BenchmarkLesson times the headline lesson from the start of the process to its exit.
func BenchmarkLesson(b *testing.B) {
	binary := filepath.Join(b.TempDir(), "raftlab.exe")
	output, err := exec.Command("go", "build", "-o", binary, ".").CombinedOutput()
	require.NoError(b, err, "%s", output)
	for b.Loop() {
		require.NoError(b, exec.Command(binary, "trace", "run", "balance-110-115").Run())
	}
	b.ReportMetric(b.Elapsed().Seconds()/float64(b.N), "s/lesson")
}
