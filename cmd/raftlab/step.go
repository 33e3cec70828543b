package main

import (
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/raftlab/raftlab/internal/view/stepper"
)

func traceStepCommand() *cobra.Command {
	var on onFlag
	step := &cobra.Command{
		Use:   "step NAME|FILE",
		Short: "Go through a lesson, a script or a saved record, one step at a time",
		Long: `Go through a lesson, a script or a saved record, one step at a time.

You can also change a script at any step, to see what would happen then. The screen
lists the keys to press. If the output is not a terminal, every step is printed as
plain text. The exit status is 0 even if the run fails.

See docs/reference/stepper.md for more.`,
		Example: `  raftlab trace step balance-110-115
  raftlab trace step records/elections-first-leader-1.jsonl
  raftlab trace step figure-8 > steps.txt`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: completeLesson,
		RunE: func(cmd *cobra.Command, args []string) error {
			played, err := on.load(cmd, args[0])
			if err != nil {
				return err
			}
			in, _ := cmd.InOrStdin().(*os.File)
			out, _ := cmd.OutOrStdout().(*os.File)
			if isTerminal(in) && isTerminal(out) && os.Getenv("TERM") != "dumb" {
				return stepper.Run(cmd.Context(), played, in, out)
			}
			return stepper.Print(cmd.OutOrStdout(), played)
		},
	}
	on.addTo(step)
	return step
}

func isTerminal(file *os.File) bool { return file != nil && term.IsTerminal(int(file.Fd())) }
