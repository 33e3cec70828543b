package main

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/raftlab/raftlab/internal/fileio"
	"github.com/raftlab/raftlab/internal/starter"
)

func newCommand() *cobra.Command {
	var update bool
	command := &cobra.Command{
		Use:   "new DIR",
		Short: "Write a starter, the folder in which a student does the labs",
		Long: `Write a starter: the folder in which a student does the labs.

It holds the code to complete, the tests and the handouts. The tests need only Go.
DIR must be a new folder, or an empty one.

With --update, DIR is a starter that you already have. It gets this release's tests
and handouts, and any lab that it does not have yet. Your own code is not changed.
A copy of each file that is replaced is kept under DIR/.replaced.`,
		Example: "  raftlab new my-raft && cd my-raft && go test ./raft -run elections-1\n  raftlab new --update my-raft",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if update {
				return updateStarter(cmd.OutOrStdout(), args[0])
			}
			if err := starter.Create(args[0]); err != nil {
				return err
			}
			_, err := fmt.Fprintf(cmd.OutOrStdout(), "Wrote a starter in %s. Read HANDOUT.md there, then run\n  go test ./raft -run elections-1\n",
				fileio.PrintableLine(args[0]))
			return err
		},
	}
	command.Flags().BoolVar(&update, "update", false, "bring an older starter up to date, and keep the work in it")
	return command
}

func updateStarter(out io.Writer, dir string) error {
	done, err := starter.Update(dir)
	if err != nil && done.KeptIn != "" {
		return fmt.Errorf("%w\nThe update is not finished. The files that it may have replaced are in %s. Fix the cause, and run it again", err, done.KeptIn)
	}
	if err != nil {
		return err
	}
	for _, line := range done.Lines() {
		fmt.Fprintln(out, fileio.PrintableLine(line))
	}
	return nil
}
