package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/raftlab/raftlab/internal/fileio"
	"github.com/raftlab/raftlab/internal/grading/grade"
	"github.com/raftlab/raftlab/internal/grading/report"
	"github.com/raftlab/raftlab/internal/grading/rubric"
	"github.com/raftlab/raftlab/internal/grading/submission"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/lab/scenario"
)

const (
	maxSeeds   = 10_000
	finalSeeds = 5
)

type gradeFlags struct {
	reportFlags
	options                 grade.Options
	as, shard, records, due string
	final                   bool
	deadline                time.Duration
	jobs                    int
	html                    classFlag
}

func gradeCommand() *cobra.Command {
	var flags gradeFlags
	cmd := &cobra.Command{
		Use:   "grade PATH...",
		Short: "Grade one submission or a whole class",
		Long: `Grade one submission or a whole class.

A PATH is a folder, a .zip or a .tar.gz, in the layout of raftlab new or of MIT's
labs from 2018 to 2026, or a class of those: a folder, or a download from Canvas,
Moodle or Gradescope. It is never changed. The same code gets the same grade, and
each failure comes with a command that repeats it.
An interrupted class resumes when the same command is given again.

Exit status: 0 all passed, 1 something failed or did not build, 2 bad usage,
unreadable input or a fault of this machine, 3 inconclusive. docs/grading.md has the rest.`,
		Example: `  raftlab grade .
  raftlab grade lab3-handin.tar.gz --part raft
  raftlab grade submissions --rubric rubric.toml --format csv --output grades.csv
  raftlab grade download.zip --final --roster gradebook.csv --format json --output grades.json
  raftlab grade submissions --html pages`,
		Args: atLeastOne("grade takes the PATH of a submission or a class"),
		RunE: flags.run,
	}
	flags.addTo(cmd)
	flags.html.addTo(cmd)
	set := cmd.Flags()
	set.StringVar(&flags.options.Part, "part", "", "grade only raft, kv, kvsrv or shards; the last two score only if named here or in a rubric")
	set.Uint64Var(&flags.options.Seed, "seed", 1, "the first seed")
	set.IntVar(&flags.options.Seeds, "seeds", 1, "run each test on `N` times its usual number of seeds")
	set.BoolVar(&flags.final, "final", false, fmt.Sprintf("for the grade that counts: --seeds %d, so that a rare fault is seldom missed", finalSeeds))
	set.DurationVar(&flags.deadline, "deadline", 0, "stop after this `long`, such as 8m, and mark the tests that are left as not run")
	set.StringVar(&flags.due, "due", "", "mark as late what Gradescope's export has from after this `time`, such as 2026-03-01T23:59:00-05:00")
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
	if err := f.complete(cmd); err != nil {
		return err
	}
	if err := f.prepare(paths...); err != nil {
		return err
	}
	if err := f.prepareFolders(paths); err != nil {
		return err
	}
	earlier, _ := report.Read(f.earlierReport()) // there is most often none
	f.options.Rubric, f.options.Progress = cmp.Or(f.rubric, rubric.Default()), newProgress(cmd.ErrOrStderr())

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
	if err := cmp.Or(f.passOverOwnFolders(class), f.rehearse(class)); err != nil {
		return err
	}
	graded, err := grader.Grade(cmd.Context(), class.Sources, f.options)
	if err != nil {
		return err
	}
	graded.PassedOver, graded.Picked = class.PassedOver, !class.HasClass
	if earlier != nil && earlier.WasScoredPerFault() {
		printRescored(cmd, earlier.Scores(), graded.Report)
	}
	if err := cmp.Or(f.joinSheets(graded.Report), f.overrides.CheckRange(graded.Report)); err != nil {
		return err
	}
	f.printNotes(cmd, graded.Report, grader.Caveats())
	if err := errors.Join(f.deliver(cmd, graded.Report), f.html.saveIndex(cmd, graded.Report)); err != nil {
		return err
	}
	return cmp.Or(graded.Delivered(), graded.Obstacle(), exitFor(graded.Status()))
}

// passOverOwnFolders keeps what the TA has put among the submissions from being graded.
func (f *gradeFlags) passOverOwnFolders(class *submission.Found) error {
	class.PassOver(append(f.rubricFiles(), f.feedback, f.records, f.html.folder)...)
	// A file that is there already may be a student's, unless an earlier grade has marked its folder.
	if _, err := os.Lstat(f.output); errors.Is(err, fs.ErrNotExist) && class.PassOver(f.output) {
		return fileio.MarkOutput(filepath.Dir(f.output))
	}
	return nil
}

// rehearse finds, from the names alone, what would keep the report from being written.
func (f *gradeFlags) rehearse(class *submission.Found) error {
	var blank report.Report
	for _, source := range class.Sources {
		// Whatever a class's students have handed in is theirs, even if it looks like a report.
		if err := fileio.Spare(f.output, nil, source.Places()...); err != nil && class.HasClass {
			return err
		}
		blank.Submissions = append(blank.Submissions, report.Submission{Name: source.Name, Students: slices.Clone(source.Students), Site: source.Site})
	}
	if err := f.joinSheets(&blank); err != nil {
		return err
	}
	_, err := f.format.Fits(&blank)
	return err
}

// prepareFolders makes the folders for records and pages, and has the grader fill them.
func (f *gradeFlags) prepareFolders(paths []string) error {
	if f.records != "" {
		f.options.OnFailure, f.options.Keeping = f.keepRecord, f.records
		if err := fileio.Spare(f.records, nil, paths...); err != nil {
			return err
		}
		if err := fileio.MarkOutput(f.records); err != nil {
			return err
		}
	}
	return f.html.attach(&f.options)
}

// earlierReport is the file that the report will replace, or "".
func (f *gradeFlags) earlierReport() string {
	if info, err := os.Stat(f.output); err == nil && info.Mode().IsRegular() && f.format.Name == "json" {
		return f.output
	}
	return ""
}

// complete checks the flags, and fills in the options from them.
func (f *gradeFlags) complete(cmd *cobra.Command) (err error) {
	f.options.Part, f.as = strings.ToLower(f.options.Part), strings.ToLower(f.as)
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

func (f *gradeFlags) keepRecord(name string, test *report.Test, run *record.Record) error {
	folder := filepath.Join(f.records, fileio.FileName(name))
	if err := os.MkdirAll(folder, 0o750); err != nil {
		return err
	}
	test.Record = filepath.Join(folder, fmt.Sprintf("%s-%d.jsonl", fileio.FileName(strings.ReplaceAll(test.Name, "/", "-")), test.Seed))
	return saveRecord(test.Record, run)
}

var recordEndings = []string{".jsonl"}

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
