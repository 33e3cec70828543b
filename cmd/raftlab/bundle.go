package main

import (
	"errors"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/raftlab/raftlab/internal/grading/bundle"
)

func bundleCommand() *cobra.Command {
	var order bundle.Order
	cmd := &cobra.Command{
		Use:   "bundle rubric|gradescope|classroom50|actions FILE",
		Short: "Write the default rubric, or what a course site needs to run the grader",
		Long: `Write the default rubric, or what a course site needs to run the grader.

  rubric       the default rubric, to edit
  gradescope   an autograder's zip, ready to upload
  classroom50  an autograder.py for Classroom 50
  actions      a workflow that grades a class in shards, and merges the reports

The last three include the rubric. They always grade with one seed, and with the
release of Go that is on this machine. The zip includes raftlab itself; the other
two download it or build it. FILE must not exist yet.
docs/reference/sites.md says what is safe to hand out.`,
		Example: `  raftlab bundle rubric rubric.toml
  raftlab bundle gradescope autograder.zip --rubric rubric.toml
  raftlab bundle classroom50 autograder.py --binary https://example.edu/course/raftlab
  raftlab bundle actions grade.yml --git https://example.edu/course/raftlab.git#v1`,
		ValidArgs: bundle.Kinds(),
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 2 {
				return errors.New("bundle takes one of rubric, gradescope, classroom50 and actions, and a FILE to write")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			if !cmd.Flags().Changed("seed") {
				order.Seed = bundle.DrawSeed()
			}
			order.Kind = strings.ToLower(args[0])
			order.Note = func(text string) { cmd.PrintErrln("raftlab: note:", text) }
			if err := order.Save(cmd.Context(), args[1]); err != nil || order.Kind == bundle.Rubric {
				return err
			}
			cmd.PrintErrf("raftlab: the bundle grades with --seed %d. Give that flag to raftlab grade or raftlab bundle to get the same grades again.\n", order.Seed)
			return nil
		},
	}
	cmd.Flags().StringVar(&order.RubricFile, "rubric", "", "include this rubric `file` in place of the default")
	cmd.Flags().StringVar(&order.Binary, "binary", "",
		"a raftlab for Linux on amd64. For gradescope it is a `file` (default: this program); for the others, a URL or a path in the repository")
	cmd.Flags().StringVar(&order.Git, "git", "", "for actions, build raftlab from this repository, given as `URL[#TAG]`")
	cmd.Flags().Uint64Var(&order.Seed, "seed", 0, "grade every submission on this first seed (default: a random one)")
	cmd.Flags().DurationVar(&order.Deadline, "deadline", 8*time.Minute, "for gradescope and classroom50, stop grading after this `duration`; keep it 2m below the site's limit")
	return cmd
}
