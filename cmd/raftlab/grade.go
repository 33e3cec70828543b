package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/raftlab/raftlab/internal/grading/delivery"
	"github.com/raftlab/raftlab/internal/grading/grade"
	"github.com/raftlab/raftlab/internal/grading/report"
	"github.com/raftlab/raftlab/internal/grading/submission"
	"github.com/raftlab/raftlab/lab/scenario"
)

const (
	maxSeeds   = 10_000
	finalSeeds = 5
)

type gradeFlags struct {
	delivery         delivery.Options
	options          grade.Options
	as, shard, due   string
	records, sources string
	final            bool
	deadline         time.Duration
	jobs             int
	html             classFlag
}

func gradeCommand() *cobra.Command {
	var flags gradeFlags
	cmd := &cobra.Command{
		Use:   "grade PATH...",
		Short: "Grade one submission or a whole class",
		Long: `Grade one submission or a whole class.

A submission is a folder, a .zip or a .tar.gz. It can be a starter from raftlab new,
or MIT's labs of any year up to 2026. A class is a folder of submissions, or a
download from Canvas, Moodle or Gradescope. Nothing in PATH is changed.

The same code always gets the same grade, and each failure comes with a command that
repeats it. For one submission, the report ends with the stages that are done and
the command to run next. If the grading of a class is interrupted, run the same
command again, and it continues where it stopped.

Exit status:
  0  all tests passed
  1  a test failed, or some code did not build
  2  the command is wrong, the input cannot be read, or this machine had a problem
  3  the lab could not decide whether some test passes

See docs/reference/grading.md for more.`,
		Example: `  raftlab grade .
  raftlab grade . --test 3B
  raftlab grade lab3-handin.tar.gz --part raft
  raftlab grade submissions --rubric rubric.toml --format csv --output grades.csv
  raftlab grade download.zip --final --roster gradebook.csv --format json --output grades.json
  raftlab grade submissions --html pages`,
		Args: atLeastOne("grade takes the PATH of a submission or a class"),
		RunE: flags.run,
	}
	addDeliveryFlags(cmd, &flags.delivery)
	flags.html.addTo(cmd)
	set := cmd.Flags()
	set.StringVar(&flags.options.Part, "part", "", "grade only raft, kv, kvsrv or shards; kvsrv and shards earn points only if you name them here or in a rubric")
	set.StringVar(&flags.options.Test, "test", "", "grade only this `name`: a part of the course's labs such as 3B, a stage, a step or a test")
	set.Uint64Var(&flags.options.Seed, "seed", 1, "the first seed")
	set.IntVar(&flags.options.Seeds, "seeds", 1, "run each test on `N` times its usual number of seeds")
	set.BoolVar(&flags.final, "final", false, fmt.Sprintf("use --seeds %d, which finds more rare bugs; meant for the grade that counts", finalSeeds))
	set.DurationVar(&flags.deadline, "deadline", 0, "stop after this `duration`, such as 8m, and mark the remaining tests as not run")
	set.StringVar(&flags.due, "due", "", "in a Gradescope export, mark as late each submission made after this `time`, such as 2026-03-01T23:59:00-05:00")
	set.StringVar(&flags.as, "as", string(submission.Auto), "whether each PATH is one submission or a class: auto, submission or class")
	set.IntVar(&flags.jobs, "jobs", runtime.GOMAXPROCS(0), "how many builds and runs to make at the same time")
	set.StringVar(&flags.shard, "shard", "", "split the class into N parts, and grade only part `I/N`; raftlab merge joins the reports")
	set.BoolVar(&flags.options.Fresh, "fresh", false, "grade an interrupted class again from the start")
	set.StringVar(&flags.records, "records", "", "keep each failure's record in this `folder`")
	set.StringVar(&flags.sources, "sources", "", "write each student's own Go files into this `folder`, for a similarity checker such as JPlag, Dolos or Moss")
	return cmd
}

func atLeastOne(complaint string) cobra.PositionalArgs {
	return func(_ *cobra.Command, args []string) error {
		if len(args) == 0 {
			return errors.New(complaint)
		}
		return nil
	}
}

func (f *gradeFlags) run(cmd *cobra.Command, paths []string) (err error) {
	if err := f.complete(cmd); err != nil {
		return err
	}
	to, err := delivery.Prepare(f.delivery, cmd.OutOrStdout(), cmd.ErrOrStderr(), paths...)
	if err != nil {
		return err
	}
	if err := f.prepareFolders(paths); err != nil {
		return err
	}
	f.options.Rubric, f.options.Progress = to.Rubric(), newProgress(cmd.ErrOrStderr())

	defer outliveReader()()
	grader, err := newGrader(cmd, f.jobs)
	if err != nil {
		return err
	}
	defer closeGrader(cmd, grader, &err)
	class, err := grader.Find(paths, submission.Kind(f.as))
	if err != nil {
		return err
	}
	if err := to.Admit(class, f.records, f.sources, f.html.folder); err != nil {
		return err
	}
	graded, err := grader.Grade(cmd.Context(), class.Sources, f.options)
	if err != nil {
		return err
	}
	graded.PassedOver, graded.Picked = class.PassedOver, !class.HasClass
	to.NoteRegraded(graded.Report)
	if err := to.Join(graded.Report); err != nil {
		return err
	}
	if err := errors.Join(to.Deliver(graded.Report, grader.Caveats()), f.html.saveIndex(cmd, graded.Report)); err != nil {
		return err
	}
	return cmp.Or(graded.Delivered(), graded.Obstacle(), exitFor(graded.Status()))
}

// prepareFolders makes the folders for records, sources and pages, and has the grader fill them.
func (f *gradeFlags) prepareFolders(paths []string) error {
	if records := delivery.Records(f.records); records != "" {
		f.options.OnFailure, f.options.Keeping = records.Keep, f.records
		if err := records.Claim(paths...); err != nil {
			return err
		}
	}
	if sources := delivery.Sources(f.sources); sources != "" {
		f.options.OnSources = sources.Keep
		if err := sources.Claim(paths...); err != nil {
			return err
		}
	}
	return f.html.attach(&f.options)
}

// complete checks the flags, and fills in the options from them.
func (f *gradeFlags) complete(cmd *cobra.Command) (err error) {
	f.options.Part, f.options.Test, f.as = strings.ToLower(f.options.Part), strings.TrimSpace(f.options.Test), strings.ToLower(f.as)
	switch {
	case f.options.Part != "" && !slices.Contains(scenario.Parts(), f.options.Part):
		return fmt.Errorf("there is no part %q; there are raft, kv, kvsrv and shards", f.options.Part)
	case !slices.Contains([]submission.Kind{submission.Auto, submission.One, submission.Class}, submission.Kind(f.as)):
		return fmt.Errorf("--as cannot be %q; it can be auto, submission or class", f.as)
	case f.options.Seeds < 1 || f.options.Seeds > maxSeeds:
		return fmt.Errorf("--seeds must be from 1 to %d", maxSeeds)
	case f.jobs < 1:
		return errors.New("--jobs must be at least 1")
	case f.deadline < 0:
		return errors.New("--deadline cannot be negative")
	}
	if f.final && !cmd.Flags().Changed("seeds") {
		f.options.Seeds = finalSeeds
	}
	if f.deadline > 0 {
		f.options.Deadline = time.Now().Add(f.deadline)
	}
	if f.due != "" {
		if f.options.Due, err = time.Parse(time.RFC3339, f.due); err != nil {
			return fmt.Errorf("--due cannot be %q; it needs a date, a time and a zone, such as 2026-03-01T23:59:00-05:00", f.due)
		}
	}
	if f.shard != "" {
		if f.options.Shard, err = report.ParseShard(f.shard); err != nil {
			return err
		}
	}
	if cache, err := os.UserCacheDir(); err == nil {
		f.options.Resume = filepath.Join(cache, "raftlab", "resume")
	}
	return nil
}

// closeGrader says what the grader could not do, and clears its scratch folder.
func closeGrader(cmd *cobra.Command, grader *grade.Grader, err *error) {
	for _, caveat := range grader.Caveats() {
		cmd.PrintErrln("raftlab: note:", caveat)
	}
	if leftover := grader.Close(); leftover != nil {
		cmd.PrintErrln("raftlab: note:", leftover)
	}
	if *err != nil && cmd.Context().Err() != nil {
		*err = errors.New("interrupted")
	}
}
