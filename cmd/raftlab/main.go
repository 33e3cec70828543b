// Command raftlab plays lessons, writes a starter, runs tests, grades submissions and
// judges histories. It holds flags and wiring only.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"

	"github.com/spf13/cobra"
)

// exitStatus is the error of a command that has already printed its result.
// Any other error is bad usage or unreadable input, and exits 2.
type exitStatus int

const (
	exitFailed       exitStatus = 1
	exitBadInput     exitStatus = 2
	exitInconclusive exitStatus = 3
)

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), interrupts()...)
	status := run(ctx, os.Args[1:], os.Stdin, os.Stdout, os.Stderr)
	stop()
	os.Exit(status)
}

// run executes one command line and returns its exit status.
func run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	root := rootCommand()
	root.SetArgs(args)
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)
	addBuiltins(root)

	err := root.ExecuteContext(ctx)
	if err == nil {
		return 0
	}
	if status, ok := errors.AsType[exitStatus](err); ok {
		return int(status)
	}
	fmt.Fprintln(stderr, "raftlab:", err)
	return int(exitBadInput)
}

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:           "raftlab",
		Short:         "A Raft teaching lab: lessons, coursework, a grader and a history checker",
		Example:       "  raftlab trace run balance-110-115    # play a lesson\n  raftlab new my-raft                  # start the labs\n  raftlab grade .                      # grade your work, and see what to do next",
		Version:       version(),
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.AddCommand(newCommand(), testCommand(), traceCommand(), checkCommand(), gradeCommand(), replayCommand(), huntCommand(), mergeCommand(), bundleCommand())
	return root
}
