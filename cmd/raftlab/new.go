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
			"release's tests and handouts. Your code stays as it is, and each file that is\n" +
			"replaced is kept under DIR/.replaced.",
		Example: "  raftlab new my-raft && cd my-raft && go test -race ./raft -run elections\n  raftlab new --update my-raft",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if update {
				return updateStarter(cmd.OutOrStdout(), args[0])
			}
			if err := starter.Create(args[0]); err != nil {
				return err
			}
			_, err := fmt.Fprintf(cmd.OutOrStdout(), "Wrote a starter in %s. Read HANDOUT.md there, then run\n  go test -race ./raft -run elections\n",
				fileio.PrintableLine(args[0]))
			return err
		},
	}
	command.Flags().BoolVar(&update, "update", false, "bring an older starter up to date, and keep the work in it")
	return command
}

func updateStarter(out io.Writer, dir string) error {
	done, err := starter.Update(dir)
	var lines []string
	if done.Replaced > 0 {
		lines = append(lines, fmt.Sprintf("Replaced %d of the lab's files. The old ones are in %s", done.Replaced, done.KeptIn))
	}
	switch {
	case err != nil:
	case done.Added+done.Replaced == 0:
		lines = append(lines, "The starter is up to date.")
	default:
		for _, lab := range done.Labs {
			lines = append(lines, "Added the skeleton of "+lab+".")
		}
		lines = append(lines, "The starter is updated. Your own files are as they were. HANDOUT.md lists the labs.")
	}
	for _, line := range lines {
		fmt.Fprintln(out, fileio.PrintableLine(line))
	}
	return err
}
