package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/raftlab/raftlab/internal/fileio"
	"github.com/raftlab/raftlab/internal/grading/grade"
	"github.com/raftlab/raftlab/internal/grading/report"
	"github.com/raftlab/raftlab/internal/grading/rubric"
	"github.com/raftlab/raftlab/internal/grading/submission"
	"github.com/raftlab/raftlab/lab/record"
)

const maxSeeds = 10_000

type gradeFlags struct {
	reportFlags
	options                    grade.Options
	as, rubric, shard, records string
	jobs                       int
	html                       classFlag
}

func gradeCommand() *cobra.Command {
	var flags gradeFlags
	cmd := &cobra.Command{
		Use:   "grade PATH...",
		Short: "Grade one submission or a whole class",
		Long: `Grade one submission or a whole class.

A PATH is a folder, a .zip or a .tar.gz, in the layout of raftlab new or of MIT's
labs from 2018 to 2026, or a folder of those. It is never changed. The same code
gets the same grade, and each failure comes with a command that repeats it.
An interrupted class resumes when the same command is given again.

Exit status: 0 all passed, 1 something failed or did not build, 2 bad usage or
unreadable input, 3 inconclusive. docs/grading.md has the rest.`,
		Example: `  raftlab grade .
  raftlab grade lab3-handin.tar.gz --part raft
  raftlab grade submissions --rubric rubric.toml --format csv --output grades.csv
  raftlab grade submissions --html pages`,
		Args: atLeastOne("grade takes the PATH of a submission or a class"),
		RunE: flags.run,
	}
	flags.addTo(cmd)
	flags.html.addTo(cmd)
	set := cmd.Flags()
	set.StringVar(&flags.options.Part, "part", "", "grade only raft or kv")
	set.Uint64Var(&flags.options.Seed, "seed", 1, "the first seed")
	set.IntVar(&flags.options.Seeds, "seeds", 1, "run each test on `N` times its usual number of seeds")
	set.StringVar(&flags.rubric, "rubric", "", "score by this `file` (raftlab bundle rubric writes the default)")
	set.StringVar(&flags.as, "as", string(submission.Auto), "take each PATH as a submission or as a class")
	set.IntVar(&flags.jobs, "jobs", runtime.GOMAXPROCS(0), "how many builds and runs go on at once")
	set.StringVar(&flags.shard, "shard", "", "grade only share `I/N` of the class, for raftlab merge")
	set.BoolVar(&flags.options.Fresh, "fresh", false, "do not resume an interrupted class")
	set.StringVar(&flags.records, "records", "", "keep each failure's record in this `folder`")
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
	format, err := report.FindFormat(f.format)
	if err != nil {
		return err
	}
	if err := f.complete(); err != nil {
		return err
	}
	if err := f.html.attach(&f.options); err != nil {
		return err
	}
	f.options.Progress = newProgress(cmd.ErrOrStderr())

	grader, err := grade.New(cmd.Context(), f.jobs)
	if err != nil {
		return err
	}
	defer closeGrader(cmd, grader, &err)
	class, err := grader.Find(paths, submission.Kind(f.as))
	if err != nil {
		return err
	}
	if err := format.Fits(len(class)); err != nil {
		return err
	}
	inputs := []string{f.rubric}
	for _, source := range class {
		inputs = append(inputs, source.Path)
	}
	var graded *report.Report
	err = f.deliver(cmd, format, inputs, func() (_ *report.Report, err error) {
		grades, err := grader.Grade(cmd.Context(), class, f.options)
		if err != nil {
			return nil, err
		}
		graded = grades.Report
		return graded, nil
	})
	return cmp.Or(f.html.saveIndex(cmd, graded), err)
}

// complete checks the flags, and fills in the options from them.
func (f *gradeFlags) complete() (err error) {
	f.options.Part, f.as = strings.ToLower(f.options.Part), strings.ToLower(f.as)
	switch {
	case !slices.Contains([]string{"", "raft", "kv"}, f.options.Part):
		return fmt.Errorf("there is no part %q; there are raft and kv", f.options.Part)
	case !slices.Contains([]submission.Kind{submission.Auto, submission.One, submission.Class}, submission.Kind(f.as)):
		return fmt.Errorf("--as cannot be %q; it can be auto, submission or class", f.as)
	case f.options.Seeds < 1 || f.options.Seeds > maxSeeds:
		return fmt.Errorf("--seeds must be from 1 to %d", maxSeeds)
	case f.jobs < 1:
		return errors.New("--jobs must be at least 1")
	}
	if f.shard != "" {
		if f.options.Shard, err = report.ParseShard(f.shard); err != nil {
			return err
		}
	}
	if f.options.Rubric, err = loadRubric(f.rubric); err != nil {
		return err
	}
	if cache, err := os.UserCacheDir(); err == nil {
		f.options.Resume = filepath.Join(cache, "raftlab", "resume")
	}
	if f.records != "" {
		f.options.OnFailure, f.options.Keeping = f.keepRecord, f.records
		return os.MkdirAll(f.records, 0o750)
	}
	return nil
}

func loadRubric(file string) (*rubric.Rubric, error) {
	if file == "" {
		return rubric.Default(), nil
	}
	return rubric.Load(file)
}

func (f *gradeFlags) keepRecord(name string, test *report.Test, run *record.Record) error {
	folder := filepath.Join(f.records, url.PathEscape(name))
	if err := os.MkdirAll(folder, 0o750); err != nil {
		return err
	}
	test.Record = filepath.Join(folder, fmt.Sprintf("%s-%d.jsonl", strings.ReplaceAll(test.Name, "/", "-"), test.Seed))
	return saveRecord(test.Record, run)
}

func saveRecord(file string, run *record.Record) error {
	return fileio.Write(file, func(w io.Writer) error { return record.Write(w, run) })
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
