package main

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/raftlab/raftlab/internal/fileio"
	"github.com/raftlab/raftlab/internal/grading/delivery"
	"github.com/raftlab/raftlab/internal/lab/suite"
)

type replayFlags struct {
	submissionFlags
	job           suite.Job
	record        string
	shrink, quiet bool
	html          pageFlag
	debug         debugFlags
}

func replayCommand() *cobra.Command {
	var flags replayFlags
	cmd := &cobra.Command{
		Use:   "replay PATH --test NAME --seed N",
		Short: "Repeat one run exactly, with all that the student's code prints",
		Long: `Repeat one run exactly, and show everything that the student's code prints.

raftlab grade prints this command beside each failure. You can add prints to your
code and run the command again, because prints do not change the run. Each printed
line is shown with its virtual time and its server. Your code sees only the
environment variables that you give with --env. Another release of Go may give a
different run for the same seed.

With --debug, the run is made in the debugger Delve. It stops in your code at the
first wrong step. Add --event to stop at another event; the run's web page shows
the whole command for each event.

Exit status:
  0  the run passes
  1  it fails, or the code does not build
  2  the command is wrong, or the input cannot be read
  3  the lab could not decide whether the run passes`,
		Example: `  raftlab replay . --test elections/first-leader --seed 1 --env VERBOSE=1
  raftlab replay . --test replication/random --seed 7 --shrink --html run.html
  raftlab replay . --test replication/random --seed 7 --debug --event 340`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 || flags.job.Scenario == "" {
				return errors.New("replay takes one PATH and --test NAME; raftlab grade prints the whole command beside each failure")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error { return flags.run(cmd, args[0]) },
	}
	set := cmd.Flags()
	addTestFlags(cmd, &flags.job)
	set.BoolVar(&flags.shrink, "shrink", false, "first leave out every fault and operation that the failure does not need")
	addEnvFlag(cmd, &flags.job.Env)
	flags.addTo(cmd, "PATH")
	set.StringVar(&flags.record, "record", "", "save the run's record in this `file`")
	set.BoolVar(&flags.quiet, "quiet", false, "leave out what the student's code prints")
	flags.html.addTo(cmd)
	flags.debug.addTo(cmd, "shrink", "record", "html")
	return cmd
}

// addTestFlags adds those that name one run of a test.
func addTestFlags(cmd *cobra.Command, job *suite.Job) {
	set := cmd.Flags()
	set.StringVar(&job.Scenario, "test", "", "the `name` of the test")
	set.Uint64Var(&job.Seed, "seed", 1, "the run's seed")
	set.BoolVar(&job.Race, "race", false, "also look for data races")
	set.Var(&job.Skip, "without", "leave out these faults and operations, as --shrink prints them")
}

func (f *replayFlags) run(cmd *cobra.Command, path string) error {
	if f.debug.isWanted() {
		return f.debug.run(cmd, f.submissionFlags, path, f.job)
	}
	if err := cmp.Or(fileio.Spare(f.record, recordEndings, path), f.html.spares(path, f.record)); err != nil {
		return err
	}
	if !f.quiet {
		f.job.Output = cmd.OutOrStdout()
	}
	replayed, err := f.replay(cmd, path, f.job, f.shrink)
	if err != nil {
		return err
	}
	fmt.Fprint(cmd.OutOrStdout(), "\n", replayed)
	if replayed.Record != nil {
		if err := f.html.save(replayed.Record); err != nil {
			return err
		}
		if f.record != "" {
			if err := delivery.SaveRecord(f.record, replayed.Record); err != nil {
				return err
			}
		}
	}
	return exitFor(replayed.Test.Status)
}
