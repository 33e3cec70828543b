package main

import (
	"cmp"
	"errors"
	"fmt"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/raftlab/raftlab/internal/grading/grade"
	"github.com/raftlab/raftlab/internal/grading/report"
	"github.com/raftlab/raftlab/internal/grading/submission"
	"github.com/raftlab/raftlab/internal/lab/search"
)

type huntFlags struct {
	config search.Config
	submissionFlags
	part, test, shard string
	fresh, race       bool
}

func huntCommand() *cobra.Command {
	var flags huntFlags
	cmd := &cobra.Command{
		Use:   "hunt PATH",
		Short: "Search one submission for a bug that the usual tests miss",
		Long: `Search one submission for a bug that the usual tests miss.

The hunt makes many runs. When a run reaches new code or a new state of the cluster,
the hunt repeats the start of that run, and tries different endings. It stops at the
first failure, or after two minutes.

It then makes the failing run as short as it can, and explains it. If the run was
a search, it is saved as a script in your cache folder. The next hunt of the same
PATH first tries the old failures again, and then continues where this one stopped.

Exit status:
  0  no failure was found
  1  a failure was found, or the code does not build
  2  the command is wrong, or the input cannot be read

See docs/reference/hunt.md for more.`,
		Example: `  raftlab hunt .
  raftlab hunt . --part raft --time 10m --shard 2/4
  raftlab hunt . --test persistence --exhaustive 2`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 {
				return errors.New("hunt takes the PATH of one submission")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error { return flags.hunt(cmd, args[0]) },
	}
	set := cmd.Flags()
	set.DurationVar(&flags.config.Time, "time", 0, "stop after this `duration`; 2m unless --runs or --exhaustive is given")
	set.IntVar(&flags.config.Runs, "runs", 0, "stop after `N` runs; with --fresh, the same code then gets the same runs")
	set.IntVar(&flags.config.Exhaustive, "exhaustive", 0, "try every way to put up to `K` faults into a short run")
	set.BoolVar(&flags.config.KeepGoing, "keep-going", false, "after a failure, look for ones that break other rules")
	set.BoolVar(&flags.race, "race", false, "also look for data races; this is slower, and does not list the lines that never ran")
	set.StringVar(&flags.part, "part", "", "hunt only in this part, as in raftlab grade")
	set.StringVar(&flags.test, "test", "", "hunt only in the tests that match this `pattern`, such as a stage's name")
	set.Uint64Var(&flags.config.Seed, "seed", 1, "the hunt's seed")
	set.StringVar(&flags.shard, "shard", "", "split the hunt among N machines, and do part `I/N` here")
	set.IntVar(&flags.config.Jobs, "jobs", runtime.GOMAXPROCS(0), "how many runs to make at the same time")
	set.StringVar(&flags.config.Memory, "resume", "", "continue from this `file`, and save to it (default: a file in your cache folder)")
	set.BoolVar(&flags.fresh, "fresh", false, "start from nothing, and do not save the hunt")
	flags.addTo(cmd, "PATH")
	return cmd
}

func (f *huntFlags) hunt(cmd *cobra.Command, path string) error {
	if err := f.complete(path); err != nil {
		return err
	}
	f.config.Progress = search.PrintProgress(cmd.ErrOrStderr())
	return f.use(cmd, path, f.config.Jobs, func(grader *grade.Grader, source submission.Source) error {
		hunted, err := grader.Hunt(cmd.Context(), source, f.config, f.race)
		if err != nil {
			return err
		}
		fmt.Fprint(cmd.OutOrStdout(), hunted)
		status, err := hunted.Status()
		return cmp.Or(err, exitFor(status))
	})
}

func (f *huntFlags) complete(path string) (err error) {
	if f.shard != "" {
		shard, err := report.ParseShard(f.shard)
		if err != nil {
			return err
		}
		f.config.Shard, f.config.Shards = shard.Index, shard.Count
	}
	if f.config.Scenarios, err = grade.HuntingGround(f.part, f.test); err != nil {
		return err
	}
	switch {
	case f.fresh && f.config.Memory != "":
		return errors.New("give --fresh or --resume, not both")
	case !f.fresh && f.config.Memory == "":
		f.config.Memory, err = grade.HuntsMemory(path, f.member, f.shard)
	}
	return cmp.Or(err, f.config.Check())
}
