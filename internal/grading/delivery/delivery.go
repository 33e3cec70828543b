// Package delivery takes a report to the people who need it. It joins the report
// with the roster and the overrides, and writes it with each student's feedback.
// Grade and merge both end here.
package delivery

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/raftlab/raftlab/internal/fileio"
	"github.com/raftlab/raftlab/internal/grading/report"
	"github.com/raftlab/raftlab/internal/grading/roster"
	"github.com/raftlab/raftlab/internal/grading/rubric"
)

// Options are the TA's choices, under the names of their flags. An empty file name means none.
type Options struct {
	Format, Column string
	Points         float64

	Rubric, Roster string
	Overrides      []string

	Output, Feedback string
}

// Delivery is ready to take a report.
type Delivery struct {
	options Options
	// The report goes to out unless there is a file for it. Remarks for the TA go to notes.
	out, notes io.Writer

	format    report.Format
	rubric    *rubric.Rubric // nil unless one is named
	roster    *roster.Roster
	overrides roster.Overrides
}

const maxPoints = 1_000_000

var reportEndings = []string{".json", ".csv", ".xml", ".txt"}

// Prepare reads the sheets, and tries the places to write, so that a mistake in
// one does not cost an hour's grading. Nothing will be written over the inputs.
func Prepare(o Options, out, notes io.Writer, inputs ...string) (d *Delivery, err error) {
	d = &Delivery{options: o, out: out, notes: notes}
	if d.format, err = report.FindFormat(o.Format); err != nil {
		return nil, err
	}
	if isInRange := 0 <= o.Points && o.Points <= maxPoints; !isInRange {
		return nil, fmt.Errorf("--points must be from 0 to %d", maxPoints)
	}
	d.format.Column, d.format.Points = o.Column, report.Points(o.Points)
	if err := d.readSheets(); err != nil {
		return nil, err
	}
	if err := fileio.Spare(o.Output, reportEndings, slices.Concat(inputs, d.rubricFiles(), o.Overrides, []string{o.Roster})...); err != nil {
		return nil, err
	}
	if o.Feedback != "" {
		if err := report.ClaimFeedback(o.Feedback); err != nil {
			return nil, err
		}
	}
	return d, tryWriting(o.Output)
}

func (d *Delivery) readSheets() (err error) {
	if d.options.Rubric != "" {
		if d.rubric, err = rubric.Load(d.options.Rubric); err != nil {
			return err
		}
	}
	if d.options.Roster != "" {
		if d.roster, err = roster.Load(d.options.Roster); err != nil {
			return err
		}
	}
	d.overrides, err = roster.LoadOverrides(d.options.Overrides...)
	return err
}

// Rubric returns the one to grade by.
func (d *Delivery) Rubric() *rubric.Rubric { return cmp.Or(d.rubric, rubric.Default()) }

// rubricFiles lists the rubric and its scripts.
func (d *Delivery) rubricFiles() []string {
	files := []string{d.options.Rubric}
	for _, script := range d.Rubric().Hidden() {
		files = append(files, script.File)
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

// Join applies the roster and the overrides to a report that has its scores.
func (d *Delivery) Join(graded *report.Report) error {
	return cmp.Or(d.applySheets(graded), d.overrides.CheckRange(graded))
}

func (d *Delivery) applySheets(graded *report.Report) error {
	if d.roster != nil {
		d.roster.Apply(graded, d.options.Column)
	}
	return d.overrides.Apply(graded)
}

// Deliver writes the report, and each student's feedback. The caller tells the caveats in told.
func (d *Delivery) Deliver(graded *report.Report, told []string) error {
	if d.format.Name != "text" || d.options.Output != "" {
		d.noteTheRest(graded, told)
	}
	if err := d.write(func(w io.Writer) error { return d.format.Write(w, graded) }); err != nil {
		return err
	}
	if d.options.Feedback != "" {
		return graded.SaveFeedback(d.options.Feedback)
	}
	return nil
}

// Compare writes, in place of the report, what has changed since the one in a file.
func (d *Delivery) Compare(file string, later *report.Report) (differ bool, err error) {
	earlier, err := report.Read(file)
	if err != nil {
		return false, err
	}
	err = d.write(func(w io.Writer) (err error) {
		differ, err = report.Compare(w, earlier, later)
		return err
	})
	return differ, err
}

func (d *Delivery) write(fill func(io.Writer) error) error {
	if d.options.Output == "" {
		return fill(d.out)
	}
	return fileio.Write(d.options.Output, fill)
}

// noteTheRest says what a sheet of grades has no place for.
func (d *Delivery) noteTheRest(graded *report.Report, told []string) {
	for _, entry := range graded.PassedOver {
		d.say("passed over %s: %s", entry.Name, entry.Reason)
	}
	for _, s := range graded.Submissions {
		if s.Override != nil {
			var changes []string
			for _, c := range s.Changes() {
				changes = append(changes, c.Amount()+", "+c.Reason)
			}
			d.say("override: %s has %s in place of %v (%s)", s.Title(), s.Result(), s.Graded(), strings.Join(changes, "; "))
		}
	}
	leftOut, _ := d.format.Fits(graded) // writing the report gives any error
	for _, caveat := range slices.Concat(graded.Caveats, leftOut) {
		if !slices.Contains(told, caveat) {
			d.say("note: %s", caveat)
		}
	}
}

func (d *Delivery) say(format string, args ...any) {
	fmt.Fprintln(d.notes, "raftlab:", fileio.PrintableLine(fmt.Sprintf(format, args...)))
}
