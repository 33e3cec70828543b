package report

import (
	"cmp"
	"fmt"
	"html"
	"io"
	"strings"
)

// grade is the score as a gradebook should have it. One that may yet change is left blank.
func (s *Submission) grade() string {
	if s.Provisional && s.Override == nil {
		return ""
	}
	return s.Score.String()
}

// writeCanvas writes what Canvas's gradebook imports.
func (f Format) writeCanvas(w io.Writer, r *Report) error {
	rows := [][]string{
		{"Student", "ID", "SIS User ID", "SIS Login ID", "Section", cmp.Or(f.Column, "raftlab")},
		{"Points Possible", "", "", "", "", r.usualMaxScore().String()},
	}
	for _, s := range r.Submissions {
		for _, student := range s.people() {
			rows = append(rows, []string{student.Name, student.ID, student.SID, student.Login, student.Section, s.grade()})
		}
	}
	return writeRows(w, rows)
}

// writeMoodle writes an assignment's grading worksheet, which Moodle matches by
// Identifier. Its gradebook imports the same file by the email address.
func writeMoodle(w io.Writer, r *Report) error {
	rows := [][]string{{"Identifier", "Full name", "Email address", "Grade", "Last modified (grade)", "Feedback comments"}}
	for _, s := range r.Submissions {
		comment := fmt.Sprintf("%s, %v/%v", s.Status, s.Score, s.MaxScore)
		for _, line := range s.ForStudent().Account() {
			comment += "; " + strings.Join(strings.Fields(line), " ")
		}
		for _, student := range s.people() {
			identifier := ""
			if student.ID != "" {
				identifier = "Participant " + student.ID
			}
			// Moodle shows a comment as HTML.
			rows = append(rows, []string{identifier, student.Name, student.Email, s.grade(), "", html.EscapeString(comment)})
		}
	}
	return writeRows(w, rows)
}
