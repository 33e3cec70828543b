package suite

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"syscall"
	"time"
)

// ErrDisturbed means that something outside spoiled every try at a run.
var ErrDisturbed = errors.New("the machine did not let the run finish")

// maxTries is how often a run is made before its disturbances are reported.
const maxTries = 3

// awakeTimeout is context.WithTimeout that does not count the time in which
// this process is suspended. A ticker drops the ticks that nobody reads.
func awakeTimeout(ctx context.Context, limit time.Duration) (context.Context, context.CancelFunc) {
	const ticks = 100
	limited, cancel := context.WithCancel(ctx)
	go func() {
		defer cancel()
		ticker := time.NewTicker(max(1, limit/ticks))
		defer ticker.Stop()
		for range ticks {
			select {
			case <-ticker.C:
			case <-limited.Done():
				return
			}
		}
	}()
	return limited, cancel
}

// dumpedOnSignal is how Go takes these signals. Its own faults read otherwise.
var dumpedOnSignal = regexp.MustCompile(`(?m)^(SIGQUIT: quit|SIGABRT: abort)\nPC=`)

// disturbance says what from outside ended a worker that gave no verdict, or is nil.
func disturbance(waited error, state *os.ProcessState, stderr string) error {
	if errors.Is(waited, exec.ErrWaitDelay) {
		return fmt.Errorf("%w: its output was not read in time", ErrDisturbed)
	}
	status, _ := state.Sys().(syscall.WaitStatus)
	if status.Signaled() && slices.Contains([]syscall.Signal{syscall.SIGKILL, syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP}, status.Signal()) {
		return fmt.Errorf("%w: it was stopped from outside (%v), as when memory runs short", ErrDisturbed, state)
	}
	if match := dumpedOnSignal.FindStringSubmatch(stderr); match != nil {
		return fmt.Errorf("%w: it was stopped from outside (%s)", ErrDisturbed, match[1])
	}
	return nil
}
