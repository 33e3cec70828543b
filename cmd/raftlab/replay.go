package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"

	"github.com/spf13/cobra"

	"github.com/raftlab/raftlab/internal/fileio"
	"github.com/raftlab/raftlab/internal/grading/grade"
	"github.com/raftlab/raftlab/lab/record"
)

type replayFlags struct {
	submissionFlags
	run           grade.Run
	record        string
	shrink, quiet bool
	html          pageFlag
}

func replayCommand() *cobra.Command {
	var flags replayFlags
	cmd := &cobra.Command{
		Use:   "replay PATH --test NAME --seed N",
		Short: "Repeat one run exactly, with all that the student's code prints",
		Long: `Repeat one run exactly, with all that the student's code prints.

raftlab grade prints this command beside each failure. Add prints to the code and
give it again: the run stays the same. Each line comes after its virtual time and its
server. The code sees no environment variables but those of --env. A seed holds for
one release of Go.

Exit status: 0 the run passes, 1 it fails or the code does not build, 2 bad usage
or unreadable input, 3 inconclusive.`,
		Example: `  raftlab replay . --test elections/first-leader --seed 1 --env VERBOSE=1
  raftlab replay . --test replication/random --seed 7 --shrink --html run.html`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 || flags.run.Test == "" {
				return errors.New("replay takes one PATH and --test NAME, as raftlab grade prints them")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error { return flags.replay(cmd, args[0]) },
	}
	set := cmd.Flags()
	set.StringVar(&flags.run.Test, "test", "", "the `name` of the test")
	set.Uint64Var(&flags.run.Seed, "seed", 1, "the run's seed")
	set.BoolVar(&flags.run.Race, "race", false, "also look for data races")
	set.Var(&flags.run.Skip, "skip", "leave out these faults and operations, as --shrink prints them")
	set.BoolVar(&flags.shrink, "shrink", false, "first cut the run down to few moves that break the same rule")
	set.StringArrayVar(&flags.run.Env, "env", nil, "set a variable for the student's code, as `NAME=value`; may be repeated")
	flags.addTo(cmd, "PATH")
	set.StringVar(&flags.record, "record", "", "save the run's record in this `file`")
	set.BoolVar(&flags.quiet, "quiet", false, "leave out what the student's code prints")
	flags.html.addTo(cmd)
	return cmd
}

func (f *replayFlags) replay(cmd *cobra.Command, path string) (err error) {
	if err := cmp.Or(fileio.Spare(f.record, recordEndings, path), f.html.spares(path, f.record)); err != nil {
		return err
	}
	defer outliveReader()()
	grader, err := newGrader(cmd, runtime.GOMAXPROCS(0))
	if err != nil {
		return err
	}
	defer closeGrader(cmd, grader, &err)
	source, err := f.find(grader, path)
	if err != nil {
		return err
	}
	out := cmd.OutOrStdout()
	var prints io.Writer
	if !f.quiet {
		prints = printableWriter{out}
	}
	replayed, err := grader.Replay(cmd.Context(), source, f.run, f.shrink, prints)
	if err != nil {
		return err
	}

	fmt.Fprint(out, "\n", replayed.Test.TextWith(replayed.Finding))
	if replayed.Record != nil {
		describeReplay(out, replayed)
		if err := f.html.save(replayed.Record); err != nil {
			return err
		}
		if f.record != "" {
			if err := saveRecord(f.record, replayed.Record); err != nil {
				return err
			}
		}
	}
	return exitFor(replayed.Test.Status)
}

func describeReplay(out io.Writer, replayed *grade.Replayed) {
	if replayed.Test.Digest != "" {
		fmt.Fprintf(out, "  digest %s, with %s\n", replayed.Test.Digest, replayed.Record.Header.Go)
	}
	if replayed.Moves == 0 {
		return
	}
	fmt.Fprintf(out, "\nShrunk to %d of %d moves, this is what the test does:\n", replayed.Kept, replayed.Moves)
	for _, event := range replayed.Record.Events {
		if event.Kind == record.Checked && event.Check.Status == record.Fail {
			break // later moves only tidy up
		}
		if slices.Contains(testsDoings, event.Kind) {
			fmt.Fprintf(out, "%10s  %s\n", record.Clock(event.At), fileio.PrintableLine(event.Sentence().String()))
		}
	}
}

// testsDoings are what a test does to the cluster. The other events follow from these.
var testsDoings = []record.Kind{record.Step, record.Note, record.Move, record.Start, record.Call}

// printableWriter keeps a student's output from driving the terminal.
type printableWriter struct{ io.Writer }

func (w printableWriter) Write(text []byte) (int, error) {
	_, err := io.WriteString(w.Writer, fileio.PrintableText(string(text)))
	return len(text), err
}
