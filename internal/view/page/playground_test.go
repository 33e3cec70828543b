package page_test

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/raftlab/raftlab/internal/dev/browser"
	"github.com/raftlab/raftlab/internal/view/engine"
	"github.com/raftlab/raftlab/internal/view/page"
	"github.com/raftlab/raftlab/traces"
)

// sharedEngine is built once, and by no other package's tests: from an empty cache it costs half a minute.
var sharedEngine = sync.OnceValues(func() ([]byte, error) { return engine.Build(context.Background()) })

func siteOf(t testing.TB, lessons []traces.Lesson) string {
	t.Helper()
	needBrowser(t)
	folder := t.TempDir()
	site, err := page.SaveSite(folder, lessons, sharedEngine)
	require.NoError(t, err)
	require.NoError(t, site.Missing, "sources.go must embed every package that the engine imports")
	return folder
}

// act presses keys, and waits for the engine's answer to be on show.
func (p tab) act(keys ...string) {
	p.t.Helper()
	p.press(keys...)
	require.NoError(p.t, browser.AwaitEngine(p))
}

func (p tab) script() string { return p.eval("source.value") }

// download presses the button by keyboard, and returns the file.
func (p tab) download(name string) string {
	p.t.Helper()
	folder := p.t.TempDir()
	p.eval(`document.querySelector("#download").focus()`)
	require.NoError(p.t, p.Download(folder, func() { p.press(kb.Enter) }))
	content, err := os.ReadFile(filepath.Join(folder, name))
	require.NoError(p.t, err)
	return string(content)
}

func TestABranchWithoutDedupIsRejectedSharedAndDownloaded(t *testing.T) {
	folder := siteOf(t, traces.Lessons()[:1])
	assert.Less(t, sizeOf(t, filepath.Join(folder, "engine.js")), int64(4_000_000)*4/3, "4 MB, in base 64")
	p := open(t, filepath.Join(folder, "balance-110-115.html"), "line=32", beamer)
	assert.Equal(t, "undefined", p.eval("document.body.dataset.loaded"), "the recording comes first")
	assert.Contains(t, p.text("#servers"), "B=110")

	p.act("k", kb.Enter, strings.Repeat(kb.Tab, 5), kb.Enter) // clients, alice, past her form to Retry
	assert.True(t, strings.HasSuffix(p.script(), "restart n1\n\n# What if the run goes on like this instead?\nretry alice\n"), p.script())
	assert.Contains(t, p.text("#ring .client"), "gets 110")
	assert.Empty(t, p.text("#alarm"))

	p.press("o")
	p.eval(`document.querySelector('[value="flaw no-dedup"]').focus()`)
	assert.Empty(t, p.eval(faintText))
	p.act(" ")
	const rejected = "✕ Not linearizable: no order of the requests explains alice's add balance 10 → 120"
	assert.Equal(t, rejected, p.text("#alarm"))
	digest := p.text("#digest")

	p.reload()
	p.act("s")
	assert.Equal(t, rejected, p.text("#alarm"))
	assert.Equal(t, digest, p.text("#digest"))
	events := play(t, p.download("balance-110-115-what-if.trace")).Events
	assert.Equal(t, events[len(events)-1].Text, digest)

	p.act("u")
	assert.Equal(t, string(traces.Lessons()[0].Script), p.script())
	assert.NotContains(t, p.eval("location.hash"), "script=")
}

func TestAnEmptyClusterIsPlayedWith(t *testing.T) {
	p := open(t, filepath.Join(siteOf(t, nil), "playground.html"), "", laptop)
	p.act()
	assert.Equal(t, "5", p.eval(`document.querySelectorAll("#ring .timer").length`))

	p.act("2", kb.ArrowDown, kb.Enter) // time out n2
	p.act("EE", kb.ArrowDown, "m", kb.Enter)
	assert.Contains(t, p.script(), "interrupt 0ms campaign n2\nlose 1\n")
	p.act(kb.ArrowRight)
	assert.Equal(t, "n2", p.text("#ring .leader .title"))
	assert.NotContains(t, p.text(`[data-node="n1"]`), "voted")

	p.click("#ring .leader .body")
	p.act(kb.Enter)
	assert.Equal(t, "n2", p.text("#ring .down .title"))
	p.act(":campaign n2", kb.Enter)
	assert.Equal(t, "n2 is down", p.text("#status"))

	p.eval(`speed.value = 16`)
	p.press(kb.Escape, "r")
	p.await(`ring.querySelector(".leader")`)
	p.act(" ")
	assert.Regexp(t, `crash n2\nwait \d+s\n$`, p.script())

	p.eval(`(source.focus(), source.setSelectionRange(1e9, 1e9))`)
	p.press("wait 6m", kb.Escape)
	p.await(`document.querySelector("#rows .fault")`)
	assert.Contains(t, p.text("#rows .faulty"), "wait 6mthe time to wait must be from 1ms to 5m0s")
	p.act("1", kb.Enter)
	assert.Contains(t, p.script(), "wait 6m", "an action does not replace what has been typed")

	p.eval(`location.hash = "script=1.nonsense"`)
	p.await(`document.querySelector("#status").textContent.includes("cut short")`)
}

// BenchmarkAction times the first action on each lesson's page, from the key to the
// finished layout. It comes at the lesson's end, so the whole lesson is played again.
// It also times the page's start, until the engine has warmed up.
func BenchmarkAction(b *testing.B) {
	lessons := traces.Lessons()
	folder := siteOf(b, lessons)
	const timed = `(() => {
		const began = performance.now();
		new MutationObserver(() => {
			if (document.body.dataset.engine === "idle" && document.body.offsetHeight) window.took ??= performance.now() - began;
		}).observe(document.body, { attributes: true });
		Object.assign(document.querySelector("#what-if"), { value: "restart n1" }).dispatchEvent(new KeyboardEvent("keydown", { key: "Enter" }));
	})()`
	for b.Loop() {
		var times, starts []float64
		for _, lesson := range lessons {
			p := open(b, filepath.Join(folder, lesson.Name+".html"), "line=9999", laptop)
			p.act()
			start, err := strconv.ParseFloat(p.eval("performance.now()"), 64)
			require.NoError(b, err)
			starts = append(starts, start)
			p.eval(timed)
			p.await("window.took")
			require.True(b, strings.HasSuffix(p.script(), "\nrestart n1\n"), lesson.Name)
			took, err := strconv.ParseFloat(p.eval("took"), 64)
			require.NoError(b, err)
			times = append(times, took)
			b.Logf("%s: %.0f ms", lesson.Name, took)
			require.NoError(b, p.Go("about:blank")) // which frees its engine
		}
		slices.Sort(times)
		slices.Sort(starts)
		b.ReportMetric(starts[len(starts)/2], "start-ms")
		b.ReportMetric(times[len(times)/2], "median-ms")
		b.ReportMetric(times[len(times)-1], "slowest-ms")
	}
	b.ReportMetric(float64(sizeOf(b, filepath.Join(folder, "engine.js")))*3/4/1e6, "engine-MB") // the file has it in base 64
}
