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
	write      func(io.Writer, *Report) error
}

var formats = []Format{
	{"text", false, writeText},
	{"json", false, writeJSON},
	{"csv", false, writeCSV},
	{"junit", false, writeJUnit},
	{"gradescope", true, writeGradescope},
	{"classroom", true, writeClassroom},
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
	return f.write(w, r)
}
