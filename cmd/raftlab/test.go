package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/spf13/cobra"

	"github.com/raftlab/raftlab/internal/fileio"
	"github.com/raftlab/raftlab/internal/gotest"
	"github.com/raftlab/raftlab/internal/grading/delivery"
	"github.com/raftlab/raftlab/internal/grading/report"
	"github.com/raftlab/raftlab/internal/lab/suite"
)

type testFlags struct {
	options               gotest.Options
	shard, format, record string
	html                  pageFlag
}

func testCommand() *cobra.Command {
	var flags testFlags
	cmd := &cobra.Command{
		Use:   "test [PACKAGES]",
		Short: "Run your course's own Go tests in virtual time, on many seeds",
		Long: `Run your course's own Go tests in virtual time, on many seeds.

Give it the packages that you would give to go test. In virtual time, a test that
sleeps for a minute takes about a second. The seed decides every random choice, so
the same seed gives the same run every time. If you choose one test and one seed,
you see everything that the test prints. Your folder is not changed.

Exit status:
  0  all tests passed
  1  a test failed, or the code did not build
  2  the command is wrong, or the tests need sockets or child processes

See docs/reference/test.md for more.`,
		Example: `  raftlab test ./raft
  raftlab test ./raft --run Figure8Unreliable --seeds 500
  raftlab test ./raft --run '^TestFigure8Unreliable3C$' --seed 212 --html run.html`,
		RunE: flags.run,
	}
	set, o := cmd.Flags(), &flags.options
	set.StringVar(&o.Run, "run", "", "run only the tests that match this `pattern`, as go test -run does")
	set.Uint64Var(&o.Seed, "seed", 1, "the first seed")
	set.IntVar(&o.Seeds, "seeds", 1, "run each test on `N` seeds")
	set.BoolVar(&o.Race, "race", false, "use the race detector")
	set.DurationVar(&o.Timeout, "timeout", gotest.DefaultTimeout, "fail a test that takes longer than this `duration`, in virtual time")
	set.IntVar(&o.Jobs, "jobs", runtime.GOMAXPROCS(0), "how many runs to make at the same time")
	set.StringVar(&flags.shard, "shard", "", "split the runs into N parts, and make only part `I/N`")
	set.StringVar(&flags.format, "format", "text", "text or json")
	set.BoolVar(&o.Debug, "debug", false, "build one run for Delve, and print the command that starts it")
	set.StringVar(&flags.record, "record", "", "save the first failing run in this `file`, for raftlab trace step")
	flags.html.addTo(cmd)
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
	o.Tap, o.OnSlowBuild = f.record != "" || f.html.file != "", tellTerminal(cmd)
	o.Dir, err = os.Getwd()
	return cmp.Or(err, fileio.Spare(f.record, recordEndings), f.html.spares(f.record))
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
	if refused, ok := errors.AsType[*suite.BuildError](err); ok {
		cmd.PrintErrln(fileio.PrintableText(refused.Output))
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
	if err := write(cmd.OutOrStdout()); err != nil {
		return err
	}
	if err := f.draw(cmd, session, tested); err != nil || tested.Failed == 0 {
		return err
	}
	return exitFailed
}

// draw saves the first run that failed, or else the first of all.
func (f *testFlags) draw(cmd *cobra.Command, session *gotest.Session, tested *gotest.Report) error {
	if !f.options.Tap || len(tested.Runs) == 0 {
		return nil
	}
	run := tested.Runs[0]
	if tested.Failed > 0 {
		run = tested.Failures[0].Run
	}
	recorded, err := session.Record(cmd.Context(), run)
	if err == nil && f.record != "" {
		err = delivery.SaveRecord(f.record, recorded)
	}
	if err == nil {
		err = f.html.save(recorded)
	}
	if err == nil {
		cmd.PrintErrf("\nraftlab: %s (seed %d) is in %s\n", run.Test, run.Seed, fileio.PrintableLine(cmp.Or(f.html.file, f.record)))
	}
	return err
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
