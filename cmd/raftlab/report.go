package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/raftlab/raftlab/internal/fileio"
	"github.com/raftlab/raftlab/internal/grading/report"
	"github.com/raftlab/raftlab/internal/grading/roster"
)

// reportFlags says what grade and merge add to a report, and how and where they write it.
type reportFlags struct {
	formatName, column, output, feedback  string
	rubricFile, rosterFile, overridesFile string

	format    report.Format
	roster    *roster.Roster
	overrides *roster.Overrides
}

func (f *reportFlags) addTo(cmd *cobra.Command) {
	set := cmd.Flags()
	set.StringVar(&f.formatName, "format", "text", strings.Join(report.FormatNames(), ", "))
	set.StringVar(&f.column, "column", "", "for canvas, the assignment's `heading` in the gradebook, such as \"Lab 3 (4711)\"")
	set.StringVarP(&f.output, "output", "o", "", "write the report to this `file`, whole or not at all")
	set.StringVar(&f.feedback, "feedback", "", "write a text for each student into this `folder`")
	set.StringVar(&f.rubricFile, "rubric", "", "score by this `file` (raftlab bundle rubric writes the default)")
	set.StringVar(&f.rosterFile, "roster", "", "give a row to each student in this CSV `file`, such as a gradebook's export")
	set.StringVar(&f.overridesFile, "overrides", "", "set scores by hand, from a CSV `file` of student, points and reason")
}

// prepare reads the sheets, and tries the places to write, so that a mistake in
// one does not cost an hour's grading.
func (f *reportFlags) prepare(inputs ...string) (err error) {
	if f.format, err = report.FindFormat(f.formatName); err != nil {
		return err
	}
	f.format.Column = f.column
	if f.rosterFile != "" {
		if f.roster, err = roster.Load(f.rosterFile); err != nil {
			return err
		}
	}
	if f.overridesFile != "" {
		if f.overrides, err = roster.LoadOverrides(f.overridesFile); err != nil {
			return err
		}
	}
	if err := f.spares(append(inputs, f.rubricFile, f.rosterFile, f.overridesFile)...); err != nil {
		return err
	}
	if f.feedback != "" {
		if err := report.ClaimFeedback(f.feedback); err != nil {
			return err
		}
	}
	return tryWriting(f.output)
}

func (f *reportFlags) spares(inputs ...string) error {
	if slices.ContainsFunc(inputs, func(input string) bool { return fileio.SameFile(input, f.output) }) {
		return fmt.Errorf("--output %s would overwrite an input", f.output)
	}
	return nil
}

func tryWriting(file string) error {
	// Closing a pipe would end its reader.
	if info, err := os.Stat(file); file == "" || err == nil && !info.Mode().IsRegular() && !info.IsDir() {
		return nil
	}
	onlyTrying := errors.New("only trying")
	if err := fileio.Write(filepath.Clean(file), func(io.Writer) error { return onlyTrying }); !errors.Is(err, onlyTrying) {
		return err
	}
	return nil
}

// joinSheets applies the roster and the overrides.
func (f *reportFlags) joinSheets(graded *report.Report) error {
	if f.roster != nil {
		f.roster.Apply(graded)
	}
	if f.overrides != nil {
		return f.overrides.Apply(graded)
	}
	return nil
}

// deliver writes the report, and each student's feedback.
func (f *reportFlags) deliver(cmd *cobra.Command, graded *report.Report) error {
	if err := f.write(cmd, func(w io.Writer) error { return f.format.Write(w, graded) }); err != nil {
		return err
	}
	if f.feedback != "" {
		return graded.SaveFeedback(f.feedback)
	}
	return nil
}

func (f *reportFlags) write(cmd *cobra.Command, fill func(io.Writer) error) error {
	if f.output == "" {
		return fill(cmd.OutOrStdout())
	}
	return fileio.Write(f.output, fill)
}

// printNotes says on standard error what a sheet of grades has no place for.
func (f *reportFlags) printNotes(cmd *cobra.Command, graded *report.Report, told []string) {
	if f.format.Name == "text" && f.output == "" {
		return
	}
	for _, entry := range graded.PassedOver {
		cmd.PrintErrln("raftlab: passed over", fileio.PrintableLine(entry.Name+": "+entry.Reason))
	}
	for _, s := range graded.Submissions {
		if s.Override != nil {
			cmd.PrintErrf("raftlab: override: %s has %v in place of %v\n", fileio.PrintableLine(s.Name), s.Score, s.Graded())
		}
	}
	for _, caveat := range graded.Caveats {
		if !slices.Contains(told, caveat) {
			cmd.PrintErrln("raftlab: note:", fileio.PrintableLine(caveat))
		}
	}
}

func exitFor(status report.Status) error {
	switch status {
	case report.Fail, report.Error, report.Missing:
		return exitFailed
	case report.Inconclusive:
		return exitInconclusive
	default:
		return nil
	}
}
