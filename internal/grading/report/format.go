package report

import (
	"fmt"
	"io"
	"slices"
	"strings"
)

// Format is a way to write a report.
type Format struct {
	Name string
	// ForStudent formats are for a site that grades one student at a time, and shows them the result.
	ForStudent bool
	// Column names the assignment in a gradebook.
	Column string
	write  func(Format, io.Writer, *Report) error
}

var formats = []Format{
	{Name: "text", write: plainly(writeText)},
	{Name: "json", write: plainly(writeJSON)},
	{Name: "csv", write: plainly(writeCSV)},
	{Name: "junit", write: plainly(writeJUnit)},
	{Name: "gradescope", ForStudent: true, write: plainly(writeGradescope)},
	{Name: "classroom50", ForStudent: true, write: plainly(writeClassroom50)},
	{Name: "canvas", write: Format.writeCanvas},
	{Name: "moodle", write: plainly(writeMoodle)},
}

func plainly(write func(io.Writer, *Report) error) func(Format, io.Writer, *Report) error {
	return func(_ Format, w io.Writer, r *Report) error { return write(w, r) }
}

// FormatNames lists the formats.
func FormatNames() []string {
	var names []string
	for _, f := range formats {
		names = append(names, f.Name)
	}
	return names
}

// FindFormat returns the format with this name.
func FindFormat(name string) (Format, error) {
	i := slices.IndexFunc(formats, func(f Format) bool { return strings.EqualFold(f.Name, name) })
	if i < 0 {
		return Format{}, fmt.Errorf("there is no format %q; there are %s", name, strings.Join(FormatNames(), ", "))
	}
	return formats[i], nil
}

// Fits says whether the format can hold so many submissions. Ask before grading them.
func (f Format) Fits(submissions int) error {
	if f.ForStudent && submissions != 1 {
		return fmt.Errorf("the format %s holds one submission, not %d", f.Name, submissions)
	}
	return nil
}

// Write writes the report.
func (f Format) Write(w io.Writer, r *Report) error {
	if err := f.Fits(len(r.Submissions)); err != nil {
		return err
	}
	return f.write(f, w, r)
}
