package roster

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/raftlab/raftlab/internal/grading/report"
)

// sheet returns a file with this text, or the file of testdata that it names.
func sheet(t *testing.T, text string) string {
	t.Helper()
	if strings.HasSuffix(text, ".csv") {
		return filepath.Join("testdata", text)
	}
	file := filepath.Join(t.TempDir(), "sheet.csv")
	require.NoError(t, os.WriteFile(file, []byte(text), 0o600))
	return file
}

// class has a submission for each student. One with only a name is a plain folder.
func class(site report.Site, students ...report.Student) *report.Report {
	r := new(report.Report)
	for i, student := range students {
		s := report.Submission{Name: student.Name, Site: site, Status: report.Pass, Score: report.Points(80 - 20*i), MaxScore: 90, Layout: "any"}
		if student != (report.Student{Name: student.Name}) {
			s.Students = []report.Student{student}
		}
		r.Submissions = append(r.Submissions, s)
	}
	return r
}

func folders(names ...string) *report.Report {
	var students []report.Student
	for _, name := range names {
		students = append(students, report.Student{Name: name})
	}
	return class("", students...)
}

func upload(name, id string) report.Student { return report.Student{Name: name, ID: id} }

func rows(r *report.Report) []string {
	var lines []string
	for _, s := range r.Submissions {
		lines = append(lines, strings.TrimSpace(fmt.Sprintf("%s %s %s %s", s.Title(), s.Status, s.Result(), strings.Join(s.Marks(), " "))))
	}
	return lines
}

func apply(t *testing.T, text string, graded *report.Report, column string) {
	t.Helper()
	roster, err := Load(sheet(t, text))
	require.NoError(t, err)
	roster.Apply(graded, column)
}

const canvas = "Student,ID,SIS User ID,SIS Login ID,Section,Lab 2 (6),Lab 3 (7)\n,,,,,,Manual Posting\n    Points Possible,,,,,10.00,\"45,00\"\n"

func TestARosterShowsWhoIsMissing(t *testing.T) {
	picked := folders("ann")
	picked.Picked = true
	unread := folders("ann")
	unread.PassedOver = []report.PassedOver{{Name: "Bo.rar"}, {Name: "README.md"}}
	for name, c := range map[string]struct {
		sheet  string
		graded *report.Report
		want   []string
	}{
		"Canvas, where a namesake has dropped the course": {
			canvas + "\"Lee, Ann\",11,s1,ann,A,,\n\"Wu, Di\",12,s2,di,A,EX,0.00\n\"Student, Test\",13,,f00d,A,,\n",
			class(report.Canvas, upload("leeann", "11"), upload("wudi", "99")),
			[]string{"Wu, Di missing 0/90", "leeann (Lee, Ann) pass 80/90", "wudi pass 60/90"},
		},
		"Canvas, with an excused student and one who has a grade": {
			canvas + "\"Lée, Ann\",11,s1,ann,A,,\n\"Wu, Di\",12,s2,di,A,,EX\n\"Li, Bo\",13,s3,bo,A,,40\n\"Ng, Al\",14,s4,al,A,9,\n",
			class(report.Canvas, upload("leann", "11")),
			[]string{"Li, Bo unknown no score", "Ng, Al missing 0/90", "Wu, Di excused no score", "leann (Lée, Ann) pass 80/90"},
		},
		"Canvas's teams": {
			"canvas-groups.csv", class(report.Canvas, upload("team1", "101"), upload("4musketeers", "103")),
			[]string{"4musketeers (Cole, Cy) pass 60/90", "Bell, Bob unknown no score", "Doe, Jane unknown no score", "Dunn, Di excused no score", "team1 (Ames, Ann) pass 80/90"},
		},
		"Moodle's worksheet": {
			"\ufeffIdentifier,\"Full name\",\"Email address\",Status\r\n\"Participant 11\",\"Ann Lee\",a@x.edu,\"Submitted for grading - 2 hours late\"\r\n" +
				"Participant 12,Bo Li,b@x.edu,No submission\r\nParticipant 13,Cy Ng,c@x.edu,Submitted for grading\r\n",
			class(report.Moodle, upload("Ann Lee", "11")), []string{"Ann Lee pass 80/90 late", "Bo Li missing 0/90", "Cy Ng unknown no score"},
		},
		"Moodle's teams": {
			"moodle-groups.csv", class(report.Moodle, upload("Team Red", "12"), upload("Team Blue", "13")),
			[]string{"Team Blue (Cy Cole; Di Dunn) pass 60/90", "Team Red (Ann Ames; Bob Bell) pass 80/90"},
		},
		"Moodle's teams, and a roster that has none": {
			"id,name\n12,Cy Cole\n", class(report.Moodle, upload("Team Red", "12")), []string{"Cy Cole unknown no score", "Team Red pass 80/90"},
		},
		"Gradescope": {
			"First Name,Last Name,SID,Email,Lateness (H:M:S)\nAnn,Lee,7.0,,00:00:00\nBo,Li,8,bo@x.edu,00:10:00\n",
			class("", report.Student{Name: "A", SID: "7"}, report.Student{Name: "B", Email: "Bo@x.edu"}), []string{"A (Ann Lee) pass 80/90", "B (Bo Li) pass 60/90 late"},
		},
		"folders named anyhow, and a sheet with a title": {
			"Spring term\n\nNAME;E-mail\nZoë Ng;zn@x.edu\nAl Bo;ab1@x.edu\nAl Bo;ab2@x.edu\n;;\n", folders("ab2", "ngzoe"),
			[]string{"Al Bo missing 0/90", "ab2 (Al Bo) pass 80/90", "ngzoe (Zoë Ng) pass 60/90"},
		},
		"a name that two students have": {
			"name,sid\nAl Bo,1\nAl Bo,2\n", folders("al_bo"), []string{"Al Bo unknown no score", "Al Bo (2) unknown no score", "al_bo pass 80/90"},
		},
		"a row for each section":    {"roster-two-sections.csv", folders("101"), []string{"101 (Wei Wang) pass 80/90", "Wei Wang missing 0/90"}},
		"Excel's plain CSV":         {"roster-windows-1252.csv", folders("101"), []string{"101 (Renée O’Hara) pass 80/90"}},
		"an accent after much text": {"name,id,notes\nAl,1," + strings.Repeat("x", 5000) + "\nZoë,2,\n", folders("1", "2"), []string{"1 (Al) pass 80/90", "2 (Zoë) pass 60/90"}},
		"a title that begins Name":  {"Name,Distributed Systems\n\nid,name\n1,Al\n", folders("1"), []string{"1 (Al) pass 80/90"}},
		"the same, and one column":  {"Name,Distributed Systems\nname\nAl\n", folders("Al"), []string{"Al pass 80/90"}},
		"one student, graded again": {"login\nann\nbo\n", picked, []string{"ann pass 80/90", "bo unknown no score"}},
		"a file that was not read":  {"login\nann\nbo\ncy\n", unread, []string{"ann pass 80/90", "bo unknown no score", "cy missing 0/90"}},
	} {
		t.Run(name, func(t *testing.T) {
			for range 2 { // as when a saved report meets it again
				apply(t, c.sheet, c.graded, "lab 3")
				assert.Equal(t, c.want, rows(c.graded))
			}
		})
	}
}

func TestARosterThatIsNotClearIsRefused(t *testing.T) {
	for text, want := range map[string]string{
		"name,section\nAl,A\nAl,B\n":        "sheet.csv:3: Al is on line 2 too",
		"name,id\nAl,1\nBo,1\n":             "sheet.csv:3: Bo has the same id as Al",
		"Name,Spring\nnotes,email\nx,a@x\n": "sheet.csv:2: this line and line 1 could each be the header",
		"name,id\nLee, Ann,1\n":             "sheet.csv:2: the row has more cells",
	} {
		_, err := Load(sheet(t, text))
		assert.ErrorContains(t, err, want)
	}
}

func written(t *testing.T, graded *report.Report, name, column string) string {
	t.Helper()
	format, err := report.FindFormat(name)
	require.NoError(t, err)
	format.Column = column
	var out strings.Builder
	require.NoError(t, format.Write(&out, graded))
	return out.String()
}

func TestAGradebookGetsOnlySureGradesOutOfItsOwnPoints(t *testing.T) {
	teams := class(report.Canvas, upload("team1", "101"), upload("4musketeers", "103"))
	apply(t, "canvas-groups.csv", teams, "")
	assert.Equal(t, `Student,ID,SIS User ID,SIS Login ID,Section,Lab 3 (81)
Points Possible,,,,,100
"Cole, Cy",103,s3,cy,A,66.67
"Ames, Ann",101,s1,ann,A,88.89
`, written(t, teams, "canvas", "Lab 3"))

	// The column is named only later, when the saved report is merged.
	saved := class(report.Canvas, upload("leeann", "11"), upload("wudi", "12"))
	apply(t, canvas+"\"Lee, Ann\",11,,,,,\n\"Wu, Di\",12,,,,,EX\n\"Li, Bo\",13,,,,,40\n\"Ng, Al\",14,,,,9,\n", saved, "")
	assert.Contains(t, written(t, saved, "canvas", "Lab 3 (7)"), "Points Possible,,,,,45\n\"Ng, Al\",14,,,,0\n\"Lee, Ann\",11,,,,40\n")
	assert.NotContains(t, written(t, saved, "canvas", "Lab 3 (7)"), "Wu")

	teams = class(report.Moodle, upload("Team Red", "12"), upload("Team Blue", "13"))
	apply(t, "moodle-groups.csv", teams, "")
	assert.Regexp(t, `^Identifier,.*
Participant 12,Cy Cole,cy@x.edu,66.67,20\d\d-.*
Participant 14,Di Dunn,di@x.edu,66.67,.*
Participant 10,Ann Ames,ann@x.edu,88.89,.*
Participant 11,Bob Bell,bob@x.edu,88.89,.*
$`, written(t, teams, "moodle", ""))
}
