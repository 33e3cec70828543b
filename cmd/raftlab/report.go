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
	"github.com/raftlab/raftlab/internal/grading/rubric"
)

// reportFlags says what grade and merge add to a report, and how and where they write it.
type reportFlags struct {
	formatName, column, output, feedback string
	rubricFile, rosterFile               string
	overrideFiles                        []string
	points                               float64

	format    report.Format
	rubric    *rubric.Rubric // nil unless one is named
	roster    *roster.Roster
	overrides roster.Overrides
}

func (f *reportFlags) addTo(cmd *cobra.Command) {
	set := cmd.Flags()
	set.StringVar(&f.formatName, "format", "text", strings.Join(report.FormatNames(), ", "))
	set.StringVar(&f.column, "column", "", "for canvas, the assignment's `heading` in the gradebook, such as \"Lab 3 (4711)\"")
	set.Float64Var(&f.points, "points", 0, "for canvas and moodle, what the assignment is worth, if the roster does not say")
	set.StringVarP(&f.output, "output", "o", "", "write the report to this `file`, whole or not at all")
	set.StringVar(&f.feedback, "feedback", "", "write a text for each student into this `folder`")
	set.StringVar(&f.rubricFile, "rubric", "", "score by this `file` (raftlab bundle rubric writes the default)")
	set.StringVar(&f.rosterFile, "roster", "", "give a row to each student in this CSV `file`, such as a gradebook's export")
	set.StringArrayVar(&f.overrideFiles, "overrides", nil, "change scores by hand, from a CSV `file` of student, points and reason; may be repeated")
}

// prepare reads the sheets, and tries the places to write, so that a mistake in
// one does not cost an hour's grading.
func (f *reportFlags) prepare(inputs ...string) (err error) {
	if f.format, err = report.FindFormat(f.formatName); err != nil {
		return err
	}
	if isInRange := 0 <= f.points && f.points <= 1e6; !isInRange {
		return errors.New("--points must be from 0 to 1000000")
	}
	f.format.Column, f.format.Points = f.column, report.Points(f.points)
	if f.rubricFile != "" {
		if f.rubric, err = rubric.Load(f.rubricFile); err != nil {
			return err
		}
	}
	if f.rosterFile != "" {
		if f.roster, err = roster.Load(f.rosterFile); err != nil {
			return err
		}
	}
	if f.overrides, err = roster.LoadOverrides(f.overrideFiles...); err != nil {
		return err
	}
	if err := fileio.Spare(f.output, reportEndings, slices.Concat(inputs, f.rubricFiles(), f.overrideFiles, []string{f.rosterFile})...); err != nil {
		return err
	}
	if f.feedback != "" {
		if err := report.ClaimFeedback(f.feedback); err != nil {
			return err
		}
	}
	return tryWriting(f.output)
}

var reportEndings = []string{".json", ".csv", ".xml", ".txt"}

// rubricFiles lists the rubric and its scripts.
func (f *reportFlags) rubricFiles() []string {
	files := []string{f.rubricFile}
	if f.rubric != nil {
		for _, script := range f.rubric.Hidden() {
			files = append(files, script.File)
		}
	}
	return files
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
		f.roster.Apply(graded, f.column)
	}
	return f.overrides.Apply(graded)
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
			var changes []string
			for _, c := range s.Changes() {
				changes = append(changes, c.Amount()+", "+c.Reason)
			}
			cmd.PrintErrln("raftlab: override:", fileio.PrintableLine(fmt.Sprintf("%s has %s in place of %v (%s)", s.Title(), s.Result(), s.Graded(), strings.Join(changes, "; "))))
		}
	}
	leftOut, _ := f.format.Fits(graded) // writing the report gives any error
	for _, caveat := range slices.Concat(graded.Caveats, leftOut) {
		if !slices.Contains(told, caveat) {
			cmd.PrintErrln("raftlab: note:", fileio.PrintableLine(caveat))
		}
	}
}

// printRescored names each score that differs from the one that was stored under per-fault credit.
func printRescored(cmd *cobra.Command, stored map[string]string, graded *report.Report) {
	scores := graded.Scores()
	for _, s := range graded.Submissions {
		if was, now := stored[s.Name], scores[s.Name]; was != "" && now != "" && was != now {
			cmd.PrintErrf("raftlab: changed: %s has %s; the score that was stored under per-fault credit is %s\n", fileio.PrintableLine(s.Name), now, was)
		}
	}
}

func exitFor(status report.Status) error {
	switch status {
	case report.Fail, report.Error, report.Missing:
		return exitFailed
	case report.Inconclusive, report.Unknown:
		return exitInconclusive
	default:
		return nil
	}
}
