package page_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/raftlab/raftlab/internal/grading/report"
	"github.com/raftlab/raftlab/internal/view/engine"
	"github.com/raftlab/raftlab/internal/view/page"
	"github.com/raftlab/raftlab/traces"
)

// withoutGo builds the engine on a machine that has no Go.
func withoutGo(t *testing.T) func() ([]byte, error) {
	return func() ([]byte, error) {
		path := os.Getenv("PATH")
		t.Setenv("PATH", t.TempDir())
		defer t.Setenv("PATH", path)
		return engine.Build(t.Context())
	}
}

func TestASiteWithoutGoHasASmallRecordingOfEveryLesson(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "site")
	lessons := traces.Lessons()
	site, err := page.SaveSite(folder, lessons, withoutGo(t))
	require.NoError(t, err)
	require.ErrorContains(t, site.Missing, "needs Go")
	index := site.Index
	listing, err := os.ReadFile(index)
	require.NoError(t, err)
	for _, lesson := range lessons {
		assert.Contains(t, string(listing), `href="`+lesson.Name+`.html"`)
		assert.Less(t, sizeOf(t, filepath.Join(folder, lesson.Name+".html")), int64(1_000_000))
	}

	assert.False(t, open(t, index, "", phone).scrollsSideways())
	second := open(t, filepath.Join(folder, lessons[1].Name+".html"), "", laptop)
	assert.Equal(t, "index.html,"+lessons[0].Name+".html,"+lessons[2].Name+".html",
		second.eval(`[...document.querySelectorAll("nav a")].map((a) => a.getAttribute("href"))`))
	assert.Contains(t, second.text("#missing"), "recordings only")
	second.press("1", kb.Enter)
	second.await(`document.querySelector("#status").textContent.includes("recordings only")`)
}

func TestAFolderIsWrittenAgainButNobodyElsesPageIsLost(t *testing.T) {
	folder, lessons := t.TempDir(), traces.Lessons()[:1]
	build := func() ([]byte, error) { return []byte(engine.Signature), nil }
	_, err := page.SaveSite(folder, lessons, build)
	require.NoError(t, err)
	site, err := page.SaveSite(folder, lessons, build)
	require.NoError(t, err)
	index := site.Index

	require.NoError(t, os.WriteFile(filepath.Join(folder, "engine.js"), []byte("// mine"), 0o600))
	_, err = page.SaveSite(folder, lessons, build)
	require.ErrorContains(t, err, "engine.js was not written by raftlab")

	require.NoError(t, os.WriteFile(index, []byte("my course"), 0o600))
	_, err = page.SaveSite(folder, lessons, build)
	require.ErrorContains(t, err, "index.html was not written by raftlab")
	_, err = page.NewClass(folder)
	require.ErrorContains(t, err, "index.html was not written by raftlab")
	assert.EqualValues(t, len("my course"), sizeOf(t, index))
}

func submission(name string, tests ...report.Test) report.Submission {
	stage := report.Stage{Name: "elections", Status: report.Pass, Score: report.Points(15 - 5*len(tests)), MaxScore: 15}
	for _, test := range tests {
		stage.Status = report.Worse(stage.Status, test.Status)
	}
	return report.Submission{Name: name, Tests: tests, Stages: []report.Stage{stage, {Name: "snapshots", Status: report.Skipped}}}
}

func TestTheClassPageCountsCausesAndLinksToEachFailure(t *testing.T) {
	broke := func(name, rule string) report.Test {
		return report.Test{Name: name, Status: report.Fail, Rule: rule, Cause: rule + ": <img src=x>"}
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
	assert.Len(t, files, 6, "five failures and the index")

	p := open(t, index, "", phone)
	assert.Equal(t, "elections1 of 5mean 8.0/15", p.text("#stages tr"))
	assert.Equal(t, "✓ 15/15|✕ 0/15|✕ 10/15|✕ 10/15|✕ 5/15", p.text("#grades .status"))
	assert.Equal(t, "✕ fail, unscored", p.text("#submission-4 summary .status"))
	assert.Equal(t, "2|Election Safety|1|Liveness|1|Election Safety (unscored)|1|Did not build, or was refused", p.text("#causes :is(.count, b)"))
	assert.Contains(t, p.text("#submission-5 summary"), "and 1 more")
	assert.False(t, p.has("img"))
	assert.False(t, p.scrollsSideways())

	href := p.eval(`document.querySelector("#submission-4 summary a").getAttribute("href")`)
	assert.Contains(t, open(t, filepath.Join(folder, href), "", laptop).text("header"), "李四")
}
