package overlay

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestGobReadsAndWritesTheSameWithItsMemory(t *testing.T) {
	goCommand := func(args ...string) string {
		cmd := exec.CommandContext(t.Context(), "go", args...)
		cmd.Env = append(os.Environ(), "CGO_ENABLED=0")
		output, err := cmd.CombinedOutput()
		require.NoError(t, err, "%s", output)
		return strings.TrimSpace(string(output))
	}
	overlay, err := Write(goCommand("env", "GOROOT"), t.TempDir())
	require.NoError(t, err)
	// These are a worker's flags, so the patched library is in the build cache.
	patched := goCommand("run", "-overlay", overlay, "-trimpath", "-gcflags=all=-dwarf=false", "-exec", "env GOMAXPROCS=1", "testdata/gob.go")
	require.Equal(t, goCommand("run", "testdata/gob.go"), patched)
}
