package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/spf13/cobra"

	"github.com/raftlab/raftlab/internal/fileio"
	"github.com/raftlab/raftlab/internal/gotest"
	"github.com/raftlab/raftlab/internal/grading/report"
)

type testFlags struct {
	options       gotest.Options
	shard, format string
}

func testCommand() *cobra.Command {
	var flags testFlags
	cmd := &cobra.Command{
		Use:   "test [PACKAGES]",
		Short: "Run your course's own Go tests in virtual time, on many seeds",
		Long: `Run your course's own Go tests in virtual time, on many seeds.

Give it the packages that you would give to go test. A test that sleeps for a minute
takes about a second, and the same seed gives the same run every time. With one
test and one seed, it shows all that the test prints. Your folder is not changed.

Exit status: 0 all passed, 1 a test failed or the code did not build, 2 bad usage,
or tests that need sockets or child processes. docs/test.md has the rest.`,
		Example: `  raftlab test ./raft
  raftlab test ./raft --run Figure8Unreliable --seeds 500
  raftlab test ./raft --run '^TestFigure8Unreliable3C$' --seed 212`,
		RunE: flags.run,
	}
	set, o := cmd.Flags(), &flags.options
	set.StringVar(&o.Run, "run", "", "run only the tests that match this `pattern`, as go test -run does")
	set.Uint64Var(&o.Seed, "seed", 1, "the first seed")
	set.IntVar(&o.Seeds, "seeds", 1, "run each test on `N` seeds")
	set.BoolVar(&o.Race, "race", false, "use the race detector")
	set.DurationVar(&o.Timeout, "timeout", gotest.DefaultTimeout, "fail a test that takes this `long`, in virtual time")
	set.IntVar(&o.Jobs, "jobs", runtime.GOMAXPROCS(0), "how many runs go on at once")
	set.StringVar(&flags.shard, "shard", "", "make only share `I/N` of the runs")
	set.StringVar(&flags.format, "format", "text", "text or json")
	set.BoolVar(&o.Debug, "debug", false, "build one run for Delve, and print the command that starts it")
	return cmd
}

func (f *testFlags) complete(cmd *cobra.Command, packages []string) (err error) {
	o := &f.options
	switch f.format = strings.ToLower(f.format); {
	case f.format != "text" && f.format != "json":
		return fmt.Errorf("unknown format %q: use text or json", f.format)
	case o.Seeds < 1 || o.Seeds > maxSeeds:
		return fmt.Errorf("--seeds must be from 1 to %d", maxSeeds)
	case o.Jobs < 1 || o.Timeout <= 0:
		return errors.New("--jobs and --timeout must be more than 0")
	case f.format == "text":
		o.Prints = cmd.OutOrStdout()
	}
	if o.Packages = packages; len(packages) == 0 {
		o.Packages = []string{"."}
	}
	if f.shard != "" {
		if o.Shard, err = report.ParseShard(f.shard); err != nil {
			return err
		}
	}
	o.Dir, err = os.Getwd()
	return err
}

func (f *testFlags) run(cmd *cobra.Command, packages []string) error {
	if err := f.complete(cmd, packages); err != nil {
		return err
	}
	scratch, err := os.MkdirTemp("", "raftlab-test-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	session, err := gotest.Build(cmd.Context(), f.options, scratch)
	if refused, ok := errors.AsType[*gotest.BuildError](err); ok {
		cmd.PrintErrln(fileio.PrintableText(refused.Error()))
		return exitFailed
	} else if err != nil {
		return err
	}
	if f.options.Debug {
		return debugTest(cmd, session)
	}

	bar := newBar(cmd.ErrOrStderr(), "testing", session.Count(), session.Count() > 1)
	tested, err := session.Test(cmd.Context(), func() { _ = bar.Add(1) })
	if _ = bar.Finish(); cmd.Context().Err() != nil {
		return errors.New("interrupted")
	} else if err != nil {
		return err
	}
	write := tested.WriteText
	if f.format == "json" {
		write = tested.WriteJSON
	}
	if err := write(cmd.OutOrStdout()); err != nil || tested.Failed == 0 {
		return err
	}
	return exitFailed
}

func debugTest(cmd *cobra.Command, session *gotest.Session) error {
	cache, err := os.UserCacheDir()
	if err != nil {
		return err
	}
	command, err := session.PrepareDebugging(filepath.Join(cache, "raftlab", "debug"))
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(cmd.OutOrStdout(), "Run\n\n  %s\n\nThen try \"break raft.go:40\" and \"continue\". "+
		"Virtual time stands still at a breakpoint, so the run stays the same.\n", fileio.PrintableLine(command))
	return err
}
