// Package roster joins a report with the two sheets that a TA keeps: who is in
// the class, and whose score has been set by hand.
package roster

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/raftlab/raftlab/internal/grading/report"
)

// Roster is the students of a class.
type Roster struct {
	entries   []entry
	gradebook report.Gradebook
}

type entry struct {
	report.Student
	group string
	// status is the words of the site's Status column, in lower case.
	status []string
	late   bool
	line   int
}

// rosterLayout covers the gradebooks of Canvas, Moodle and Gradescope, and Moodle's grading worksheet.
var rosterLayout = layout{
	columns: map[string]string{
		"name": "name", "student": "name", "fullname": "name", "studentname": "name",
		"firstname": "first", "givenname": "first", "lastname": "last", "surname": "last", "familyname": "last",
		"id": "id", "identifier": "id", "userid": "id",
		"sid": "sid", "sisuserid": "sid", "idnumber": "sid", "studentid": "sid", "studentnumber": "sid",
		"login": "login", "sisloginid": "login", "loginid": "login", "username": "login", "netid": "login",
		"email": "email", "emailaddress": "email", "section": "section", "sections": "section",
		"group": "group", "groupname": "group", "team": "group",
		"status": "status", "latenesshms": "lateness", "grade": "grade", "maximumgrade": "maximum",
	},
	isHeader: func(names []string) bool {
		return slices.ContainsFunc(names, func(name string) bool {
			return slices.Contains([]string{"name", "last", "id", "sid", "login", "email"}, name)
		})
	},
	wanted: "a column such as name, id, login or email",
}

// Load reads a roster.
func Load(file string) (*Roster, error) {
	t, err := readTable(file, rosterLayout)
	if err != nil {
		return nil, err
	}
	roster, places := new(Roster), map[string]int{}
	assignments := findAssignments(t)
	for _, r := range t.rows {
		c, err := t.values(r)
		if err != nil {
			return nil, err
		}
		e := newEntry(c, r.line)
		// Canvas has rows of its own below the header, and a test student at the end.
		if fold(e.Name) == "pointspossible" {
			assignments.notePoints(r)
			continue
		} else if fold(e.Name) == "" || e.Name == "Student, Test" && e.SID == "" {
			continue
		}
		assignments.noteGrades(r, c, e.ID)

		// A student may be listed once for each section.
		key := strings.ToLower(cmp.Or(e.ID, e.SID, e.Login, e.Email))
		switch i, twice := places[cmp.Or(key, e.Name)]; {
		case !twice:
			places[cmp.Or(key, e.Name)], roster.entries = len(roster.entries), append(roster.entries, e)
		case key == "":
			return nil, t.errorAt(r, "%s is on line %d too; give each row an id, to say whether they are one person or two", e.Name, roster.entries[i].line)
		case fold(roster.entries[i].Name) != fold(e.Name):
			return nil, t.errorAt(r, "%s has the same id as %s, on line %d", e.Name, roster.entries[i].Name, roster.entries[i].line)
		default:
			roster.entries[i].add(e)
		}
	}
	if len(roster.entries) == 0 {
		return nil, fmt.Errorf("the roster %s has no students", file)
	}
	roster.gradebook = assignments.gradebook()
	return roster, nil
}

func newEntry(c map[string]string, line int) entry {
	e := entry{line: line, group: c["group"], status: wordsOf(strings.ToLower(c["status"])), Student: report.Student{
		ID: asID(c["id"]), SID: asID(c["sid"]), Login: c["login"], Email: c["email"], Section: c["section"],
	}}
	e.Name = cmp.Or(c["name"], strings.TrimSpace(c["first"]+" "+c["last"]), e.Login, e.Email, e.SID, e.ID)
	e.late = slices.Contains(e.status, "late") || strings.ContainsAny(c["lateness"], "123456789")
	return e
}

// add takes in another row of the same student.
func (e *entry) add(other entry) {
	const and = " and " // as Canvas joins them
	if e.Section != "" && other.Section != "" && !slices.Contains(strings.Split(e.Section, and), other.Section) {
		e.Section += and + other.Section
	}
	e.SID, e.Login, e.Email = cmp.Or(e.SID, other.SID), cmp.Or(e.Login, other.Login), cmp.Or(e.Email, other.Email)
	e.Section, e.group, e.late = cmp.Or(e.Section, other.Section), cmp.Or(e.group, other.group), e.late || other.late
}

// asID undoes what Moodle, and a program that takes an id for a number, do to it.
func asID(cell string) string {
	return strings.TrimSuffix(strings.TrimPrefix(cell, "Participant "), ".0")
}
