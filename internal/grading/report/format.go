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
	// Column names the assignment in a gradebook, and Points, if set, is what it is worth.
	Column string
	Points Points
	write  func(Format, io.Writer, *Report) error
	// post is set for a gradebook.
	post func(Format, *Report) (*posting, error)
}

var formats = []Format{
	{Name: "text", write: plainly(writeText)},
	{Name: "json", write: plainly(writeJSON)},
	{Name: "csv", write: plainly(writeCSV)},
	{Name: "junit", write: plainly(writeJUnit)},
	{Name: "gradescope", ForStudent: true, write: plainly(writeGradescope)},
	{Name: "classroom50", ForStudent: true, write: plainly(writeClassroom50)},
	{Name: "canvas", write: Format.writeCanvas, post: Format.postToCanvas},
	{Name: "moodle", write: Format.writeMoodle, post: Format.postToMoodle},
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

// Fits says whether the format can hold a report, which need have no scores yet.
// Its notes say who will be left out.
func (f Format) Fits(r *Report) (notes []string, err error) {
	if f.ForStudent && len(r.Submissions) != 1 {
		return nil, fmt.Errorf("the format %s holds one submission, not %d", f.Name, len(r.Submissions))
	}
	if f.post == nil {
		return nil, nil
	}
	p, err := f.post(f, r)
	if err != nil {
		return nil, err
	}
	return p.notes, nil
}

// Write writes the report.
func (f Format) Write(w io.Writer, r *Report) error {
	if _, err := f.Fits(r); err != nil {
		return err
	}
	return f.write(f, w, r)
}
