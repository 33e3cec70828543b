package page_test

import (
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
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
	beamer = browser.Screen{Width: 1280, Height: 600}
	phone  = browser.Screen{Width: 390, Height: 844, Dark: true}
)

// stopBrowser ends the one browser that the tests share, once any has needed it.
var stopBrowser = func() {}

var sharedBrowser = sync.OnceValues(func() (browser.Browser, error) {
	started, err := browser.Start()
	if err == nil {
		stopBrowser = started.Close
	}
	return started, err
})

func TestMain(m *testing.M) {
	m.Run()
	stopBrowser()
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

// tab fails its test on any error. At the end it checks that the page has kept the
// console clean, and has asked for nothing but itself, a site's engine, or its own server.
type tab struct {
	browser.Tab
	t testing.TB
}

// open takes a file or an http address.
func open(t testing.TB, file, fragment string, screen browser.Screen) tab {
	t.Helper()
	needBrowser(t)
	shared, err := sharedBrowser()
	require.NoError(t, err)
	opened, err := shared.NewTab(screen)
	require.NoError(t, err)
	t.Cleanup(opened.Close)
	p := tab{opened, t}
	allowed := `file:.*/(` + regexp.QuoteMeta(filepath.Base(file)) + `|engine\.js)(#|$)`
	if address, err := url.Parse(file); err == nil && address.Scheme == "http" {
		allowed = regexp.QuoteMeta("http://" + address.Host + "/")
	}
	t.Cleanup(func() {
		p.eval("0") // its answer comes after every earlier event
		console, requests := p.Heard()
		assert.Empty(t, console)
		for _, request := range requests {
			assert.Regexp(t, `^(blob:|about:blank|`+allowed+`)`, request)
		}
	})
	require.NoError(t, browser.Show(p, file, fragment))
	return p
}

// eval returns the value of a JavaScript expression, as a string.
func (p tab) eval(expression string) string {
	p.t.Helper()
	value, err := p.Eval(expression)
	require.NoError(p.t, err)
	return value
}

func (p tab) await(condition string) {
	p.t.Helper()
	require.NoError(p.t, browser.Await(p, condition))
}

func (p tab) reload() {
	p.t.Helper()
	require.NoError(p.t, p.Reload())
	p.await("document.body.dataset.ready")
}

func (p tab) press(keys ...string) {
	p.t.Helper()
	require.NoError(p.t, p.Press(strings.Join(keys, "")))
}

// middle scrolls to the first matching element if it is out of view, and gives its centre.
func (p tab) middle(selector string) (at browser.Point) {
	p.t.Helper()
	_, err := fmt.Sscan(p.eval(fmt.Sprintf(`(async (find) => {
		const laidOut = () => new Promise((done) => { setTimeout(done, 2000); requestAnimationFrame(() => requestAnimationFrame(done)); });
		await laidOut();
		find().scrollIntoView({ block: "nearest", inline: "nearest" });
		await laidOut();
		const box = find().getBoundingClientRect();
		return (box.x + box.width / 2) + " " + (box.y + box.height / 2);
	})(() => document.querySelector(%q))`, selector)), &at.X, &at.Y)
	require.NoError(p.t, err)
	return at
}

func (p tab) clickAt(x, y float64) {
	p.t.Helper()
	require.NoError(p.t, p.Click(browser.Point{X: x, Y: y}))
}

// click uses the mouse, so it misses an element that another one covers.
func (p tab) click(selector string) {
	p.t.Helper()
	require.NoError(p.t, p.Click(p.middle(selector)))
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
