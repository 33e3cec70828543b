package roster

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/raftlab/raftlab/internal/grading/report"
)

func sheet(t *testing.T, text string) string {
	t.Helper()
	file := filepath.Join(t.TempDir(), "sheet.csv")
	require.NoError(t, os.WriteFile(file, []byte(text), 0o600))
	return file
}

func class(students ...report.Student) *report.Report {
	r := new(report.Report)
	for _, student := range students {
		s := report.Submission{Name: student.Name, Status: report.Pass, Score: 80, MaxScore: 90}
		if student != (report.Student{Name: student.Name}) {
			s.Students = []report.Student{student}
		}
		r.Submissions = append(r.Submissions, s)
	}
	return r
}

func rows(r *report.Report) []string {
	var lines []string
	for _, s := range r.Submissions {
		lines = append(lines, fmt.Sprintf("%s %s %v/%v %v", s.Title(), s.Status, s.Score, s.MaxScore, s.Marks()))
	}
	return lines
}

func TestARosterShowsWhoIsMissing(t *testing.T) {
	for name, c := range map[string]struct {
		sheet  string
		graded *report.Report
		want   []string
	}{
		"Canvas, where a namesake has dropped the course": {
			"Student,ID,SIS User ID,SIS Login ID,Section,Lab 3 (7)\n,,,,,Manual Posting\n    Points Possible,,,,,100\n\"Lee, Ann\",11,s1,ann,A,\n\"Wu, Di\",12,s2,di,A,\n",
			class(report.Student{Name: "annie", ID: "11"}, report.Student{Name: "wudi", ID: "99"}),
			[]string{"Wu, Di missing 0/90 []", "annie (Lee, Ann) pass 80/90 []", "wudi pass 80/90 []"},
		},
		"Moodle's worksheet": {
			"\ufeffIdentifier,\"Full name\",\"Email address\",Status\r\n\"Participant 11\",\"Ann Lee\",a@x.edu,\"Submitted for grading - 2 hours late\"\r\n",
			class(report.Student{Name: "Ann Lee", ID: "11"}), []string{"Ann Lee pass 80/90 [late]"},
		},
		"Gradescope": {
			"First Name,Last Name,SID,Email,Lateness (H:M:S)\nAnn,Lee,7.0,,00:00:00\nBo,Li,8,bo@x.edu,00:10:00\n",
			class(report.Student{Name: "A", SID: "7"}, report.Student{Name: "B", Email: "Bo@x.edu"}), []string{"A (Ann Lee) pass 80/90 []", "B (Bo Li) pass 80/90 [late]"},
		},
		"folders named anyhow, and a sheet with a title": {
			"Spring term\n\nNAME;E-mail\nZoë Ng;zn@x.edu\nAl Bo;ab1@x.edu\nAl Bo;ab2@x.edu\n;;\n",
			class(report.Student{Name: "ab2"}, report.Student{Name: "ngzoe"}),
			[]string{"Al Bo missing 0/90 []", "ab2 (Al Bo) pass 80/90 []", "ngzoe (Zoë Ng) pass 80/90 []"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			roster, err := Load(sheet(t, c.sheet))
			require.NoError(t, err)
			for range 2 { // as when a saved report meets it again
				roster.Apply(c.graded)
				assert.Equal(t, c.want, rows(c.graded))
			}
		})
	}
}

func TestANameThatTwoStudentsHaveMatchesNeither(t *testing.T) {
	roster, err := Load(sheet(t, "name,sid\nAl Bo,1\nAl Bo,2\n"))
	require.NoError(t, err)
	graded := class(report.Student{Name: "al_bo"})
	roster.Apply(graded)
	assert.Equal(t, []string{"Al Bo missing 0/90 []", "Al Bo (2) missing 0/90 []", "al_bo pass 80/90 []"}, rows(graded))
	assert.Equal(t, []string{strangersNote + "al_bo"}, graded.Caveats)
}

func TestOverrides(t *testing.T) {
	graded := class(report.Student{Name: "ann"}, report.Student{Name: "bo", ID: "12"}, report.Student{Name: "cy"})
	apply := func(text string) error {
		overrides, err := LoadOverrides(sheet(t, text))
		if err != nil {
			return err
		}
		return overrides.Apply(graded)
	}
	for range 2 {
		require.NoError(t, apply("Student;Points;Reason\r\nANN;85,5;appeal\r\n12;-10;late\r\n"))
		assert.Equal(t, []string{"ann pass 85.5/90 [overridden]", "bo pass 70/90 [overridden]", "cy pass 80/90 []"}, rows(graded))
	}
	require.NoError(t, apply("student,points,reason\ncy,+3,bonus"))
	assert.Equal(t, []string{"ann pass 80/90 []", "bo pass 80/90 []", "cy pass 83/90 [overridden]"}, rows(graded))

	const header = "student,points,reason\n"
	for text, want := range map[string]string{
		"ann,5,x":                   "sheet.csv:1: found no header",
		header + "anne,5,x":         `sheet.csv:2: no submission or student is named "anne"`,
		header + "bo,5,x\n12,6,y":   "sheet.csv:3: bo has an override on line 2 too",
		header + "bo,90%,x":         `sheet.csv:2: the points are "90%"`,
		header + "bo,85,5,x":        "sheet.csv:2: the row has more cells",
		header + "bo,5,":            "sheet.csv:2: the override has no reason",
		header + "bo,5,\"x\ncy,6,y": "sheet.csv:2: extraneous or missing",
		header + "b\xf6,5,x":        "sheet.csv:2: this is not UTF-8",
	} {
		assert.ErrorContains(t, apply(text), want)
	}
}
