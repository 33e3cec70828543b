package report

import (
	"cmp"
	"errors"
	"fmt"
	"html"
	"io"
	"math"
	"slices"
	"strings"
	"time"
)

// Assignment is what a course site's export says of one of its columns of grades.
type Assignment struct {
	// Heading is "Lab 3 (81)" in Canvas. Moodle's worksheet has one assignment, with no heading.
	Heading string `json:"heading,omitempty"`
	Points  Points `json:"points,omitempty"`
	// Excused and Graded are the ids of the students whose cell is not empty.
	Excused []string `json:"excused,omitempty"`
	Graded  []string `json:"graded,omitempty"`
}

// Gradebook is the assignments of the roster.
type Gradebook []Assignment

// Named returns the assignments that a column could be: all of them if none is named.
func (g Gradebook) Named(column string) Gradebook {
	return slices.DeleteFunc(slices.Clone(g), func(a Assignment) bool {
		title, _ := CutAssignmentID(a.Heading)
		isNamed := func(name string) bool { return strings.EqualFold(name, strings.TrimSpace(column)) }
		return column != "" && a.Heading != "" && !isNamed(a.Heading) && !isNamed(title)
	})
}

// CutAssignmentID takes the "(81)" from "Lab 3 (81)", by which Canvas knows an assignment.
func CutAssignmentID(heading string) (title string, found bool) {
	rest, isClosed := strings.CutSuffix(heading, ")")
	numbered := strings.TrimRight(rest, "0123456789")
	if title, isOpened := strings.CutSuffix(numbered, " ("); isClosed && isOpened && numbered != rest {
		return title, true
	}
	return heading, false
}

// points is what all the assignments are worth, or 0 if they differ.
func (g Gradebook) points() Points {
	if len(g) == 0 || slices.ContainsFunc(g, func(a Assignment) bool { return a.Points != g[0].Points }) {
		return 0
	}
	return g[0].Points
}

// posting is the grades that go to a gradebook. A site takes a blank cell for
// an order to erase a grade, so a student with no sure grade has no row.
type posting struct {
	Assignment
	grades []grade
	// notes says, among other things, who has no row and why.
	notes []string
}

type grade struct {
	Student
	*Submission
}

func (p *posting) fill(r *Report) {
	excused, graded := setOf(p.Excused), setOf(p.Graded)
	for i := range r.Submissions {
		s := &r.Submissions[i]
		for _, student := range s.people() {
			why := s.whyNoScore()
			switch {
			case s.Stranger:
				why = "the submission does not match exactly one student of the roster"
			case s.isSetByHand():
			case s.Provisional:
				why = "the score is provisional"
			case s.MaxScore == 0 && s.HandedIn():
				why = "the submission has none of the stages that the rubric scores"
			case excused[student.ID]:
				why = IsExcused
			case graded[student.ID] && s.Status == Missing:
				why = HasAGrade
			}
			if why == "" {
				p.grades = append(p.grades, grade{student, s})
			} else {
				p.notes = append(p.notes, fmt.Sprintf("the gradebook gets no row for %s: %s", student.Name, why))
			}
		}
	}
	usual := r.usualMaxScore()
	if i := slices.IndexFunc(p.grades, func(g grade) bool { return g.MaxScore != usual && g.Layout != "" }); i >= 0 {
		p.notes = append(p.notes, fmt.Sprintf("most scores are out of %v, but some are not: that of %s is out of %v. Each is scaled from its own maximum. "+
			"To grade all on the same stages, name the layout in the rubric", usual, p.grades[i].Submission.Name, p.grades[i].MaxScore))
	}
}

func setOf(ids []string) map[string]bool {
	set := map[string]bool{}
	for _, id := range ids {
		set[id] = true
	}
	return set
}

// outOf scales the score to an assignment's points.
func (s *Submission) outOf(points Points) Points {
	if s.MaxScore == 0 {
		return s.Score
	}
	return Points(math.Round(float64(s.Score/s.MaxScore*points)*100) / 100)
}

func (f Format) postToCanvas(r *Report) (*posting, error) {
	if slices.ContainsFunc(r.Submissions, func(s Submission) bool { return s.Site == AnonymousCanvas }) {
		return nil, errors.New("the download is anonymous, and Canvas imports grades only by student. Use --format csv, " +
			"and enter each grade under its code; or download the submissions again once the names are shown")
	}
	p := &posting{Assignment: Assignment{Heading: cmp.Or(f.Column, "raftlab")}}
	_, exists := CutAssignmentID(f.Column)
	switch named := r.Gradebook.Named(f.Column); {
	case f.Column == "": // a new column, which its importer may yet match to an old one
		p.Points = cmp.Or(named.points(), r.usualMaxScore())
	case len(named) == 1:
		p.Assignment, p.Heading = named[0], cmp.Or(named[0].Heading, f.Column)
	case len(named) > 1, exists && len(r.Gradebook) > 0:
		var headings []string
		for _, a := range r.Gradebook {
			headings = append(headings, fmt.Sprintf("%q", a.Heading))
		}
		return nil, fmt.Errorf("--column %q does not name exactly one assignment of the roster; it has %s", f.Column, strings.Join(headings, ", "))
	case !exists:
		p.Points = r.usualMaxScore()
	}
	p.Points = cmp.Or(f.Points, p.Points)
	p.fill(r)
	return p, nil
}

// writeCanvas writes what Canvas's gradebook imports. Where the assignment's
// points are not known it writes percentages, which Canvas scales.
func (f Format) writeCanvas(w io.Writer, r *Report) error {
	p, err := f.postToCanvas(r)
	if err != nil {
		return err
	}
	rows := [][]string{{"Student", "ID", "SIS User ID", "SIS Login ID", "Section", p.Heading}}
	if p.Points > 0 {
		rows = append(rows, []string{"Points Possible", "", "", "", "", p.Points.String()})
	}
	for _, g := range p.grades {
		cell := g.outOf(p.Points).String()
		if p.Points == 0 {
			cell = g.outOf(100).String() + "%"
		}
		rows = append(rows, []string{g.Student.Name, g.ID, g.SID, g.Login, g.Section, cell})
	}
	return writeRows(w, rows)
}

func (f Format) postToMoodle(r *Report) (*posting, error) {
	const useTheWorksheet = "give the assignment's grading worksheet as --roster"
	p := new(posting)
	if len(r.Gradebook) == 1 {
		p.Assignment = r.Gradebook[0]
	}
	switch p.Points = cmp.Or(f.Points, p.Points); {
	case !r.HasRoster && slices.ContainsFunc(r.Submissions, func(s Submission) bool { return s.Site == Moodle }):
		return nil, errors.New("a folder of Moodle's download may be a student's or a team's, and its name does not say which: " + useTheWorksheet)
	case p.Points == 0:
		return nil, errors.New("the scores must be scaled to the assignment's maximum grade: " + useTheWorksheet + ", or give that grade as --points")
	}
	p.fill(r)
	for _, g := range p.grades {
		if g.Score < 0 || g.Score > g.MaxScore {
			p.notes = append(p.notes, fmt.Sprintf("Moodle will skip the grade of %s, which is not between 0 and %v", g.Student.Name, p.Points))
		}
	}
	return p, nil
}

// writeMoodle writes an assignment's grading worksheet, which Moodle matches by
// Identifier. Its gradebook imports the same file by the email address.
func (f Format) writeMoodle(w io.Writer, r *Report) error {
	p, err := f.postToMoodle(r)
	if err != nil {
		return err
	}
	// Moodle keeps a grade that is newer than this time, and takes a blank for 1970.
	now := time.Now().UTC().Format(time.RFC3339)
	rows := [][]string{{"Identifier", "Full name", "Email address", "Grade", "Last modified (grade)", "Feedback comments"}}
	for _, g := range p.grades {
		comment := string(g.Status) + ", " + g.Result()
		if g.Only != "" {
			comment += ", only " + g.Only
		}
		for _, line := range g.ForStudent().Account() {
			comment += "; " + strings.Join(strings.Fields(line), " ")
		}
		identifier := ""
		if g.ID != "" {
			identifier = "Participant " + g.ID
		}
		// Moodle shows a comment as HTML.
		rows = append(rows, []string{identifier, g.Student.Name, g.Email, g.outOf(p.Points).String(), now, html.EscapeString(comment)})
	}
	return writeRows(w, rows)
}
