package suite

import (
	"os/exec"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/raftlab/raftlab/lab/record"
)

// sabotaged is a worker whose first runs meet these signals in place of the program.
func sabotaged(t *testing.T, signals ...string) *Worker {
	t.Helper()
	built, err := plain()
	require.NoError(t, err)
	worker := *built
	worker.Prepare = func(cmd *exec.Cmd) error {
		if len(signals) > 0 {
			cmd.Path, cmd.Args, signals = "/bin/sh", []string{"sh", "-c", "kill -" + signals[0] + " $$"}, signals[1:]
		}
		return nil
	}
	return &worker
}

func TestARunThatIsStoppedFromOutsideIsMadeAgain(t *testing.T) {
	job := Job{Scenario: "elections/first-leader"}
	outcome, err := sabotaged(t, "KILL", "TERM").Run(t.Context(), job)
	require.NoError(t, err)
	assert.Equal(t, record.Pass, outcome.Status, outcome.Cause)

	_, err = sabotaged(t, "KILL", "KILL", "KILL").Run(t.Context(), job)
	require.ErrorIs(t, err, ErrDisturbed)
}

func TestOnlyASecondHangCounts(t *testing.T) {
	worker := sabotaged(t, "STOP")
	sabotage := worker.Prepare
	worker.Limits.CPU = time.Millisecond
	worker.Prepare = func(cmd *exec.Cmd) error {
		worker.Limits.CPU = time.Minute // for the next try
		return sabotage(cmd)
	}
	outcome, err := worker.Run(t.Context(), Job{})
	require.NoError(t, err)
	assert.Equal(t, record.Pass, outcome.Status, outcome.Cause)

	worker = sabotaged(t, "STOP", "STOP")
	worker.Limits.CPU = time.Millisecond
	outcome, err = worker.Run(t.Context(), Job{})
	require.NoError(t, err)
	assert.Equal(t, record.Hang, outcome.Cause.Rule)
}

func TestEndlessGoroutinesStayWithinTheLimit(t *testing.T) {
	built, err := plain()
	require.NoError(t, err)
	worker := *built
	var started *exec.Cmd
	worker.Prepare = func(cmd *exec.Cmd) error {
		started, cmd.Env = cmd, append(cmd.Env, "HABIT=spawn")
		return nil
	}
	outcome, err := worker.Run(t.Context(), Job{Scenario: "elections/first-leader"})
	require.NoError(t, err)
	assert.Equal(t, record.MemoryLimit, outcome.Cause.Rule)
	assert.Less(t, uint64(started.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)<<10, worker.Limits.Memory)
}
