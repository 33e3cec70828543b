package page_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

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
