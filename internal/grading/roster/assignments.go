package roster

import (
	"cmp"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/raftlab/raftlab/internal/grading/report"
)

// assignments has the columns of grades, by their places in the sheet.
type assignments struct {
	canvas []canvasColumn
	moodle report.Assignment
}

type canvasColumn struct {
	place int
	report.Assignment
}

func findAssignments(t *table) *assignments {
	a := new(assignments)
	for i, heading := range t.header.cells {
		heading = norm.NFKC.String(heading)
		if _, found := report.CutAssignmentID(heading); found {
			a.canvas = append(a.canvas, canvasColumn{i, report.Assignment{Heading: heading}})
		}
	}
	return a
}

func (a *assignments) notePoints(r row) {
	for i := range a.canvas {
		a.canvas[i].Points = asPoints(r.cell(a.canvas[i].place))
	}
}

func (a *assignments) noteGrades(r row, c map[string]string, id string) {
	note := func(in *report.Assignment, cell string) {
		switch {
		case id == "" || cell == "" || cell == "-":
		case strings.EqualFold(cell, "EX") || strings.EqualFold(cell, "excused"):
			in.Excused = append(in.Excused, id)
		case asPoints(cell) != 0 || !strings.Contains(cell, "0"): // a 0 is no sign of any work
			in.Graded = append(in.Graded, id)
		}
	}
	for i := range a.canvas {
		note(&a.canvas[i].Assignment, r.cell(a.canvas[i].place))
	}
	note(&a.moodle, c["grade"])
	a.moodle.Points = cmp.Or(a.moodle.Points, asPoints(c["maximum"]))
}

func (a *assignments) gradebook() (all report.Gradebook) {
	if a.moodle.Points > 0 {
		return report.Gradebook{a.moodle}
	}
	for _, column := range a.canvas {
		all = append(all, column.Assignment)
	}
	return all
}

// asPoints reads a number as a site writes it, with two decimals: "1,000.00" or "1.000,00". Anything else is 0.
func asPoints(cell string) report.Points {
	cell = strings.TrimSuffix(cell, "%")
	if point := strings.LastIndexAny(cell, ".,"); point >= 0 {
		cell = strings.NewReplacer(".", "", ",", "").Replace(cell[:point]) + "." + cell[point+1:]
	}
	if number, err := strconv.ParseFloat(cell, 64); err == nil && number > -1e9 && number < 1e9 {
		return report.Points(number)
	}
	return 0
}
