package roster

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/raftlab/raftlab/internal/grading/report"
)

const header = "student,points,reason\n"

func overrule(t *testing.T, graded *report.Report, texts ...string) error {
	t.Helper()
	var files []string
	for _, text := range texts {
		files = append(files, sheet(t, text))
	}
	overrides, err := LoadOverrides(files...)
	if err != nil {
		return err
	}
	return cmp.Or(overrides.Apply(graded), overrides.CheckRange(graded))
}

func annAndBob() *report.Report { return class("", report.Student{Name: "ann"}, upload("bob", "12")) }

func TestOverridesAddUp(t *testing.T) {
	graded := annAndBob()
	scores := func() string { return graded.Submissions[0].Result() + " " + graded.Submissions[1].Result() }
	for range 2 { // a sheet that is given again counts once
		require.NoError(t, overrule(t, graded, "Student;Points;Reason\r\n12;-10%;late\r\nann;-5;late\r\n", header+"ANN,\"85,5\",appeal\nann,-5,late"))
		assert.Equal(t, "80.5/90 51/90", scores())
	}
	require.NoError(t, overrule(t, graded, "overrides-two-columns.csv"))
	assert.Equal(t, "80.5/90 54/90", scores(), "the saved ones stay, and the column named points counts")
	require.NoError(t, overrule(t, graded, header+"bob,+0,Late\nann,50%,second appeal"))
	assert.Equal(t, "40/90 63/90", scores(), "the same reason, or another new score, takes a saved one's place")
	require.NoError(t, overrule(t, graded, "student,points,reason,meant\nann,,,\nbob,+30,bonus,Yes"))
	assert.Equal(t, "40/90 93/90", scores())
}

func TestOverridesThatAreNotClearAreRefused(t *testing.T) {
	for text, want := range map[string]string{
		"ann,5,x":                                "sheet.csv:1: found no header",
		header + "anne,5,x":                      `sheet.csv:2: no submission or student is named "anne"`,
		header + "bob,5,x\n12,6,y":               "sheet.csv:3: the score of bob is set at",
		header + "bob,-5,x\nbob,-5,x":            "sheet.csv:3: line 2 is the same",
		header + "bob,850,x":                     "sheet.csv:2: bob would have 850 of 90 points",
		header + "ann,+1,x\nbob,-61,x":           "sheet.csv:3: bob would have -1 of 90 points",
		header + "bob,\"1,000\",x":               `sheet.csv:2: the points are "1,000"`,
		header + "bob,85,5,x":                    "sheet.csv:2: the row has more cells",
		header + "bob,5,":                        "sheet.csv:2: the override of bob has no reason",
		header + "bob,5,\"x\nann,6,y":            "sheet.csv:2: extraneous or missing",
		"name,points,Points,reason\nbob,1,2,x\n": `sheet.csv:2: two columns are headed "Points"`,
	} {
		assert.ErrorContains(t, overrule(t, annAndBob(), text), want)
	}
}

func TestTheOverrideOfAMissingStudentIsKept(t *testing.T) {
	graded := folders("ann")
	apply(t, "login\nann\nbo\ncy\n", graded, "")
	require.NoError(t, overrule(t, graded, header+"bo,50%,sent by email\ncy,+2,quiz"))
	apply(t, "login,name\nann,Ann\nbo,Bo Li\ncy,Cy\n", graded, "")
	assert.Equal(t, []string{"Bo Li missing 45/90 overridden", "Cy missing 2/90 overridden", "ann (Ann) pass 80/90"}, rows(graded))

	graded.Submissions = append(graded.Submissions, folders("cy").Submissions...)
	apply(t, "login\nann\ncy\n", graded, "")
	assert.Equal(t, []string{"Bo Li missing 45/90 overridden", "ann pass 80/90", "cy pass 82/90 overridden"}, rows(graded))
}

// BenchmarkOverrides should take ten times as long for ten times the class.
func BenchmarkOverrides(b *testing.B) {
	for _, size := range []int{500, 5000} {
		graded, overrides := new(report.Report), Overrides{}
		for i := range size {
			name := fmt.Sprint("Student Number ", i)
			graded.Submissions = append(graded.Submissions, report.Submission{Name: name, MaxScore: 90})
			if i%5 == 0 {
				overrides = append(overrides, override{Change: report.Change{Points: 1, Reason: "x"}, student: strings.ToLower(name)})
			}
		}
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			for b.Loop() {
				require.NoError(b, overrides.Apply(graded))
			}
		})
	}
}
