package page_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/raftlab/raftlab/internal/dev/browser"
	"github.com/raftlab/raftlab/internal/view/page"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/traces"
)

var (
	laptop = browser.Screen{Width: 1366, Height: 768}
	phone  = browser.Screen{Width: 390, Height: 844, Dark: true}
)

// running is the one browser that the tests share, once any has needed it.
var running *browser.Browser

var start = sync.OnceValue(func() error {
	path, err := browser.Find()
	if err == nil {
		running, err = browser.Start(context.Background(), path)
	}
	return err
})

func TestMain(m *testing.M) {
	m.Run()
	if running != nil {
		if err := running.Close(); err != nil {
			fmt.Println("closing the browser:", err)
		}
	}
}

func needBrowser(t testing.TB) {
	t.Helper()
	_, err := browser.Find()
	if errors.Is(err, browser.ErrNotFound) && os.Getenv("RAFTLAB_REQUIRE_BROWSER") != "1" {
		t.Skip("SKIPPED the tests of the HTML pages in a browser:", err)
	}
	require.NoError(t, err)
}

// TestABrowserIsInstalled starts none, so the README's test command can afford to run it again with -v, and show a skip.
func TestABrowserIsInstalled(t *testing.T) { needBrowser(t) }

// tab fails its test on any error. At the end it checks that the page has kept
// the console clean, and has asked for nothing but itself.
type tab struct {
	*browser.Tab
	t testing.TB
}

func open(t testing.TB, file, fragment string, screen browser.Screen) tab {
	t.Helper()
	needBrowser(t)
	require.NoError(t, start())
	opened, err := running.Open(file, fragment, screen)
	require.NoError(t, err)
	t.Cleanup(func() {
		require.NoError(t, opened.Close())
		assert.Empty(t, opened.Complaints)
		assert.Len(t, opened.Requests, 1)
	})
	return tab{opened, t}
}

func (p tab) eval(expression string) string {
	p.t.Helper()
	value, err := p.Eval(expression)
	require.NoError(p.t, err)
	return value
}

func (p tab) press(keys ...string) {
	p.t.Helper()
	require.NoError(p.t, p.Press(keys...))
}

// text gives what the matching elements say, with a bar between two.
func (p tab) text(selector string) string {
	p.t.Helper()
	return p.eval(fmt.Sprintf(`[...document.querySelectorAll(%q)].map((e) => e.textContent).join("|")`, selector))
}

func (p tab) has(selector string) bool {
	p.t.Helper()
	return p.eval(fmt.Sprintf(`document.querySelector(%q) !== null`, selector)) == "true"
}

func (p tab) scrollsSideways() bool {
	return p.eval(`document.documentElement.scrollWidth > innerWidth`) == "true"
}

func play(t testing.TB, script string) *record.Record {
	t.Helper()
	played, err := traces.Play("test", []byte(script))
	require.NoError(t, err)
	return played
}

func lesson(t testing.TB, name string) *record.Record {
	t.Helper()
	found, err := traces.Find(name)
	require.NoError(t, err)
	return play(t, string(found.Script))
}

func saved(t testing.TB, r *record.Record) string {
	t.Helper()
	file := filepath.Join(t.TempDir(), "run.html")
	require.NoError(t, page.Save(file, r))
	return file
}

func sizeOf(t testing.TB, file string) int64 {
	t.Helper()
	info, err := os.Stat(file)
	require.NoError(t, err)
	return info.Size()
}
