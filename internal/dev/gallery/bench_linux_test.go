package gallery_test

import (
	"os/exec"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/raftlab/raftlab/internal/dev/gallery"
	"github.com/raftlab/raftlab/internal/lab/suite"
	"github.com/raftlab/raftlab/lab/scenario"
)

// BenchmarkWorkerMemory finds the most memory that any scenario takes, at its
// dearest: under the race detector, and recorded.
func BenchmarkWorkerMemory(b *testing.B) {
	toolchain, err := suite.FindToolchain(b.Context(), b.TempDir())
	require.NoError(b, err)
	reference := gallery.Reference()
	reference.Race = true
	program, err := reference.Program(b.Context(), toolchain, checkout, b.TempDir())
	require.NoError(b, err)
	worker, err := program.Racing()
	require.NoError(b, err)

	var latest *exec.Cmd
	worker.Prepare = func(cmd *exec.Cmd) error { latest = cmd; return nil }
	var peakKB int64
	for b.Loop() {
		for _, s := range scenario.All() {
			_, err := worker.Run(b.Context(), suite.Job{Scenario: s.Name, Seed: 1, Record: true})
			require.NoError(b, err)
			peakKB = max(peakKB, latest.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)
		}
	}
	b.ReportMetric(float64(peakKB)/1024, "peak-MB")
}
