package main

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/raftlab/raftlab/internal/fileio"
	"github.com/raftlab/raftlab/internal/grading/report"
	"github.com/raftlab/raftlab/internal/lab/search"
	"github.com/raftlab/raftlab/lab/scenario"
)

const defaultHunt = 2 * time.Minute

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
		Short: "Search one submission for a failure that the default grade does not show",
		Long: `Search one submission for a failure that the default grade does not show.

The hunt keeps each run that reaches new code or a new state of the cluster, replays
its start, and goes on differently. It stops at the first failure, which it cuts down
and diagnoses, or after two minutes. The next hunt of the same PATH goes on from
there, and first tries the old failures again. docs/hunt.md has the rest.

Exit status: 0 nothing was found, 1 a failure was or the code does not build, 2 bad
usage or unreadable input.`,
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
	set.DurationVar(&flags.config.Time, "time", 0, "stop after this `long`; 2m unless --runs or --exhaustive is given")
	set.IntVar(&flags.config.Runs, "runs", 0, "stop after `N` runs; with --fresh, the same code then gets the same runs")
	set.IntVar(&flags.config.Exhaustive, "exhaustive", 0, "try every placement of up to `K` faults in a short run")
	set.BoolVar(&flags.config.KeepGoing, "keep-going", false, "after a failure, look for ones that break other rules")
	set.BoolVar(&flags.race, "race", false, "also look for data races; that is slower, and gives no coverage")
	set.StringVar(&flags.part, "part", "", "hunt only in this part, as in raftlab grade")
	set.StringVar(&flags.test, "test", "", "hunt only in the tests that match this `pattern`, such as a stage's name")
	set.Uint64Var(&flags.config.Seed, "seed", 1, "the hunt's seed")
	set.StringVar(&flags.shard, "shard", "", "be share `I/N` of a hunt on several machines")
	set.IntVar(&flags.config.Jobs, "jobs", runtime.GOMAXPROCS(0), "how many runs go on at once")
	set.StringVar(&flags.config.Memory, "resume", "", "the `file` that a hunt goes on from and writes; by default one in your cache folder")
	set.BoolVar(&flags.fresh, "fresh", false, "neither read nor write that file")
	flags.addTo(cmd, "PATH")
	return cmd
}

func (f *huntFlags) hunt(cmd *cobra.Command, path string) (err error) {
	if err := f.complete(path); err != nil {
		return err
	}
	defer outliveReader()()
	grader, err := newGrader(cmd, f.config.Jobs)
	if err != nil {
		return err
	}
	defer closeGrader(cmd, grader, &err)
	source, err := f.find(grader, path)
	if err != nil {
		return err
	}
	f.config.Progress = huntProgress(cmd.ErrOrStderr())
	hunted, err := grader.Hunt(cmd.Context(), source, f.config, f.race)
	if err != nil {
		return err
	}

	out := cmd.OutOrStdout()
	if hunted.Untestable != "" {
		fmt.Fprintln(out, fileio.PrintableText(hunted.Untestable))
	}
	fmt.Fprint(out, fileio.PrintableText(hunted.String()))
	for _, shrunk := range hunted.Shrunk {
		fmt.Fprint(out, "\n", shrunk.Test.TextWith(shrunk.Finding))
		describeReplay(out, shrunk)
	}
	switch {
	case len(hunted.Failures) > 0 || len(hunted.Unready) > 0 && len(hunted.Stages) == 0 || hunted.Untestable != "" && len(hunted.Stages) == 0:
		return exitFor(report.Fail)
	case len(hunted.Stages) == 0:
		return errors.New("the submission attempts none of the chosen stages")
	}
	return nil
}

func (f *huntFlags) complete(path string) (err error) {
	config := &f.config
	switch {
	case config.Time < 0 || config.Runs < 0 || config.Jobs < 1:
		return errors.New("--time, --runs and --jobs must be above 0")
	case config.Exhaustive < 0 || config.Exhaustive > search.MaxExhaustive:
		return fmt.Errorf("--exhaustive must be from 1 to %d", search.MaxExhaustive)
	case f.fresh && config.Memory != "":
		return errors.New("give --fresh or --resume, not both")
	case config.Time == 0 && config.Runs == 0 && config.Exhaustive == 0:
		config.Time = defaultHunt
	}
	if f.shard != "" {
		shard, err := report.ParseShard(f.shard)
		if err != nil {
			return err
		}
		config.Shard, config.Shards = shard.Index, shard.Count
	}
	pattern, err := regexp.Compile("(?i)" + f.test)
	if err != nil {
		return fmt.Errorf("--test: %w", err)
	}
	isStage := slices.Contains(scenario.Stages(), scenario.Stage(f.test))
	config.Scenarios = slices.DeleteFunc(scenario.All(), func(s scenario.Scenario) bool {
		return f.part != "" && s.Stage.Part() != f.part || !pattern.MatchString(s.Name) || isStage && string(s.Stage) != f.test
	})
	if len(config.Scenarios) == 0 {
		return fmt.Errorf("--part %q with --test %q matches no test; the stages are %s", f.part, f.test, scenario.Stages())
	}
	if !f.fresh && config.Memory == "" {
		config.Memory, err = defaultMemory(path, f.member, f.shard)
	}
	return err
}

func defaultMemory(path, member, shard string) (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("%w; give --resume FILE or --fresh", err)
	}
	absolute, err := filepath.Abs(path)
	name := sha256.Sum256(fmt.Appendf(nil, "%q %q %q", absolute, member, shard))
	return filepath.Join(cache, "raftlab", "hunts", fmt.Sprintf("%x.json", name[:8])), err
}

// huntProgress prints a line after 1, 2 and 4 seconds, and so on up to one a minute.
func huntProgress(out io.Writer) func(*search.Report) {
	var began time.Time
	next := time.Second
	return func(r *search.Report) {
		if began.IsZero() {
			began = time.Now()
		}
		if elapsed := time.Since(began); elapsed >= next {
			fmt.Fprintf(out, "%6v  %s\n", elapsed.Round(time.Second), r.Progress())
			next += min(next, time.Minute)
		}
	}
}
