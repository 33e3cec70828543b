package page_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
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

var sharedBrowser = sync.OnceValues(func() (context.Context, error) {
	ctx, stop, err := browser.Start()
	if err == nil {
		stopBrowser = stop
	}
	return ctx, err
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

// tab fails its test on any error. At the end it checks that the page has kept
// the console clean, and has asked for nothing but itself and a site's engine.
type tab struct {
	ctx context.Context
	t   testing.TB
}

func open(t testing.TB, file, fragment string, screen browser.Screen) tab {
	t.Helper()
	needBrowser(t)
	shared, err := sharedBrowser()
	require.NoError(t, err)
	ctx, closeTab := chromedp.NewContext(shared)
	t.Cleanup(closeTab)
	p, heard := tab{ctx, t}, &pageEvents{}
	require.NoError(t, chromedp.Listen(ctx, heard.add))
	t.Cleanup(func() {
		p.eval("0") // its answer comes after every earlier event
		heard.mu.Lock()
		defer heard.mu.Unlock()
		assert.Empty(t, heard.console)
		for _, request := range heard.requests {
			assert.Regexp(t, `^(blob:|about:blank|file:.*/(`+regexp.QuoteMeta(filepath.Base(file))+`|engine\.js)$)`, request)
		}
	})
	require.NoError(t, browser.Show(ctx, file, fragment, screen))
	return p
}

// pageEvents is all that a page has logged or thrown, and all that it has asked for, itself included.
type pageEvents struct {
	mu                sync.Mutex
	console, requests []string
}

func (p *pageEvents) add(event any) {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch event := event.(type) {
	case *runtime.EventConsoleAPICalled, *runtime.EventExceptionThrown, *log.EventEntryAdded:
		text, _ := json.Marshal(event) // it came as JSON
		p.console = append(p.console, string(text))
	case *network.EventRequestWillBeSent:
		if !strings.HasPrefix(event.Request.URL, "data:") {
			p.requests = append(p.requests, event.Request.URL)
		}
	}
}

func (p tab) do(action chromedp.Action[chromedp.Void]) {
	p.t.Helper()
	require.NoError(p.t, chromedp.Do(p.ctx, action))
}

// eval returns the value of a JavaScript expression, as a string.
func (p tab) eval(expression string) string {
	p.t.Helper()
	value, err := chromedp.Run(p.ctx, chromedp.Evaluate[string]("String("+expression+")"))
	require.NoError(p.t, err)
	return value
}

func (p tab) await(condition string) {
	p.t.Helper()
	p.do(chromedp.Poll[chromedp.Void](condition))
}

func (p tab) reload() {
	p.t.Helper()
	p.do(chromedp.Reload())
	p.await("document.body.dataset.ready")
}

func (p tab) press(keys ...string) {
	p.t.Helper()
	require.NoError(p.t, browser.Press(p.ctx, strings.Join(keys, "")))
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
