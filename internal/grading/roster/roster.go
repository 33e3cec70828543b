// Package roster joins a report with the two sheets that a TA keeps: who is in
// the class, and whose score has been set by hand.
package roster

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/raftlab/raftlab/internal/grading/report"
)

// Roster is the students of a class.
type Roster struct{ entries []entry }

type entry struct {
	report.Student
	late bool
}

// rosterColumns covers the gradebooks of Canvas, Moodle and Gradescope, and Moodle's grading worksheet.
var rosterColumns = columns{
	"name": "name", "student": "name", "fullname": "name", "studentname": "name",
	"firstname": "first", "givenname": "first", "lastname": "last", "surname": "last", "familyname": "last",
	"id": "id", "identifier": "id", "userid": "id",
	"sid": "sid", "sisuserid": "sid", "idnumber": "sid", "studentid": "sid", "studentnumber": "sid",
	"login": "login", "sisloginid": "login", "username": "login", "netid": "login",
	"email": "email", "emailaddress": "email", "section": "section", "sections": "section",
	"status": "status", "latenesshms": "lateness",
}

// Load reads a roster.
func Load(file string) (*Roster, error) {
	t, err := readTable(file, rosterColumns, func(names []string) bool {
		return slices.ContainsFunc(names, func(name string) bool {
			return slices.Contains([]string{"name", "last", "id", "sid", "login", "email"}, name)
		})
	}, "a column such as name, id, login or email")
	if err != nil {
		return nil, err
	}
	roster, lines := new(Roster), map[report.Student]int{}
	for _, r := range t.rows {
		c := r.cells
		student := report.Student{
			Name: cmp.Or(c["name"], strings.TrimSpace(c["first"]+" "+c["last"])), ID: asID(c["id"]),
			SID: asID(c["sid"]), Login: c["login"], Email: c["email"], Section: c["section"],
		}
		student.Name = cmp.Or(student.Name, student.Login, student.Email, student.SID, student.ID)
		// Canvas has rows of its own below the header.
		if fold(student.Name) == "" || fold(student.Name) == "pointspossible" {
			continue
		}
		if strings.Join(r.surplus, "") != "" {
			return nil, t.errorAt(r, "the row has more cells than the header; put a name with a comma in double quotes")
		}
		if line, twice := lines[student]; twice {
			return nil, t.errorAt(r, "%s is on line %d too; if they are two people, give each an id", student.Name, line)
		}
		lines[student] = r.line
		roster.entries = append(roster.entries, entry{student, isLate.MatchString(c["status"]) || strings.ContainsAny(c["lateness"], "123456789")})
	}
	if len(roster.entries) == 0 {
		return nil, fmt.Errorf("the roster %s has no students", file)
	}
	return roster, nil
}

// asID undoes what Moodle, and a program that takes an id for a number, do to it.
func asID(cell string) string {
	return strings.TrimSuffix(strings.TrimPrefix(cell, "Participant "), ".0")
}

var isLate = regexp.MustCompile(`(?i)\blate\b`)

// Apply tells each submission's students what the roster knows of them, and
// gives a row to those who handed in nothing. A shard cannot tell who they are.
func (r *Roster) Apply(graded *report.Report) {
	graded.Submissions = slices.DeleteFunc(graded.Submissions, func(s report.Submission) bool { return s.Status == report.Missing })
	graded.Caveats = slices.DeleteFunc(graded.Caveats, func(caveat string) bool { return strings.HasPrefix(caveat, strangersNote) })
	var authors []author
	for i := range graded.Submissions {
		s := &graded.Submissions[i]
		for j := range max(1, len(s.Students)) {
			authors = append(authors, author{s, j})
		}
	}

	matched := r.match(authors)
	var strangers []string
	isPresent := make([]bool, len(r.entries))
	for _, a := range authors {
		if i, ok := matched[a]; ok {
			isPresent[i] = true
			a.become(r.entries[i])
		} else {
			strangers = append(strangers, a.student().Name)
		}
	}
	if graded.Shard.Count > 0 {
		return
	}
	if strangers != nil {
		graded.Caveats = append(graded.Caveats, strangersNote+strings.Join(strangers, "; "))
	}
	for i, e := range r.entries {
		if isPresent[i] {
			continue
		}
		name := e.Name
		for n := 2; slices.ContainsFunc(graded.Submissions, func(s report.Submission) bool { return s.Name == name }); n++ {
			name = fmt.Sprintf("%s (%d)", e.Name, n)
		}
		graded.Submissions = append(graded.Submissions, report.Submission{
			Name: name, Status: report.Missing, Findings: []report.Finding{}, Cause: "no submission was found", Students: []report.Student{e.Student},
			Stages: []report.Stage{}, Tests: []report.Test{},
		})
	}
	slices.SortStableFunc(graded.Submissions, func(a, b report.Submission) int { return strings.Compare(a.Name, b.Name) })
	graded.FillMissing()
}

const strangersNote = "these were graded, and match no one student of the roster: "
