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
		Short: "Write a student's starter module",
		Long: "Write a Go module with skeletons of each lab, the lab's tests and the handouts.\n" +
			"It needs neither raftlab nor its source. DIR must be empty or absent.\n\n" +
			"With --update, DIR is an older starter. It gets the labs that it lacks, and this\n" +
			"release's tests and handouts. The files that you have added stay where they are.\n" +
			"Each file that is replaced is kept under DIR/.replaced, and is named if you had changed it.",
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
