package page_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/raftlab/raftlab/internal/grading/report"
	"github.com/raftlab/raftlab/internal/view/page"
	"github.com/raftlab/raftlab/lab/record"
)

func submission(name string, tests ...report.Test) report.Submission {
	stage := report.Stage{Name: "elections", Status: report.Pass, Score: report.Points(15 - 5*len(tests)), MaxScore: 15}
	for _, test := range tests {
		stage.Status = report.Worse(stage.Status, test.Status)
	}
	return report.Submission{Name: name, Tests: tests, Stages: []report.Stage{stage, {Name: "snapshots", Status: report.Skipped}}}
}

func TestTheClassPageGroupsByMistakeAndLinksToEachFailure(t *testing.T) {
	broke := func(name, rule string) report.Test {
		return report.Test{Name: name, Stage: "elections", Status: report.Fail, Rule: rule, Cause: rule + ": <img src=x>"}
	}
	unbuilt := report.Test{Name: "elections/a", Status: report.Error, Cause: "syntax error"}
	graded := &report.Report{Submissions: []report.Submission{
		submission("ada"),
		submission("../<img src=x>", broke("elections/a", "Liveness"), broke("elections/b", "Liveness"), broke("elections/c", "Election Safety")),
		submission("张三", broke("elections/c", "Election Safety")),
		submission("李四", broke("elections/c", "Election Safety")),
		submission("eve", unbuilt, unbuilt),
	}}
	graded.Submissions[3].Tests[0].Unscored, graded.Submissions[4].Tests[0].Unscored = true, true
	graded.Submissions[3].Stages[0].Score = 15
	miscounts := record.Finding{Kind: "leads without a majority", Certainty: record.WrongStep, Lesson: "split-vote", Where: []record.Place{{File: "<b>.go", Line: 7}}}
	graded.Submissions[1].Findings = []report.Finding{{Finding: miscounts, Tests: []string{"elections/c", "elections/a"}}}
	miscounts.Certainty = record.Guess
	graded.Submissions[2].Findings = []report.Finding{{Finding: miscounts, Tests: []string{"elections/c"}}}
	folder := t.TempDir()
	class, err := page.NewClass(folder)
	require.NoError(t, err)
	for _, s := range graded.Submissions[:4] {
		for _, test := range s.Tests {
			require.NoError(t, class.SaveFailure(s.Name, &test, studentsFailure(10)))
		}
	}
	index, err := class.SaveIndex(graded)
	require.NoError(t, err)
	files, err := os.ReadDir(folder)
	require.NoError(t, err)
	assert.Len(t, files, 7, "five failures, a lesson and the index")

	p := open(t, index, "", phone)
	assert.Equal(t, "elections1 of 5mean 9.0/15", p.text("#stages tr"))
	assert.Equal(t, "2 students let a candidate lead without a majority of votes|1 student failed a test by Liveness|"+
		"1 student failed a test by Election Safety|1 student handed in code that did not build, or was refused", p.text("#mistakes h3"))
	assert.Equal(t, "../<img src=x>|张三 (a guess)", p.text("#mistakes article:first-of-type .names > span"))
	assert.FileExists(t, filepath.Join(folder, p.eval(`document.querySelector("#mistakes .lesson").getAttribute("href")`)))
	assert.Equal(t, "leads without a majority|Liveness", p.text("#grades tr:nth-child(3) td:first-of-type span"))
	assert.Equal(t, "15/15 ✕ 1 failed", p.text("#grades tr:nth-child(5) td:last-child"), "a failure that costs nothing")
	assert.Regexp(t, `^leads without a majority <b>.go:7\sin elections/c and 1 more\|Liveness\sin elections/b$`, p.text("#submission-2 summary"))
	assert.Contains(t, p.text("#submission-4 summary"), "(unscored)")
	assert.Contains(t, p.text("#submission-5 summary"), "and 1 more")
	assert.False(t, p.has("img"))
	assert.False(t, p.scrollsSideways())

	href := p.eval(`document.querySelector("#submission-4 summary a").getAttribute("href")`)
	assert.Contains(t, open(t, filepath.Join(folder, href), "", laptop).text("header"), "李四")
}
