package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/raftlab/raftlab/internal/fileio"
	"github.com/raftlab/raftlab/internal/starter"
)

func newCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "new DIR",
		Short: "Write a student's starter module",
		Long: "Write a Go module with skeletons of raft and kvraft, the lab's tests and a handout.\n" +
			"It needs neither raftlab nor its source. DIR must be empty or absent.",
		Example: "  raftlab new my-raft && cd my-raft && go test -race ./raft -run elections",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := starter.Create(args[0]); err != nil {
				return err
			}
			_, err := fmt.Fprintf(cmd.OutOrStdout(), "Wrote a starter in %s. Read HANDOUT.md there, then run\n  go test -race ./raft -run elections\n",
				fileio.PrintableLine(args[0]))
			return err
		},
	}
}
