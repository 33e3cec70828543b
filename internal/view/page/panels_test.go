package page_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/raftlab/raftlab/internal/dev/browser"
	"github.com/raftlab/raftlab/internal/view/internal/sample"
	"github.com/raftlab/raftlab/internal/view/judgement"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/linearizability"
	"github.com/raftlab/raftlab/linearizability/historyfile"
)

var smallPhone = browser.Screen{Width: 390, Height: 664}

// those gives the text of the matching elements e for which a condition holds.
func (p tab) those(selector, condition string) string {
	p.t.Helper()
	return p.eval(fmt.Sprintf(`[...document.querySelectorAll(%q)].filter((e) => %s).map((e) => e.textContent).join("|")`, selector, condition))
}

// clickSign clicks where a box says that it has more below.
func (p tab) clickSign(selector string) {
	p.t.Helper()
	require.True(p.t, p.has(selector+"[data-below]"), selector)
	var x, y float64
	_, err := fmt.Sscan(p.eval(fmt.Sprintf(`((b) => b.x + b.width / 2 + " " + (b.bottom - 6))(document.querySelector(%q).getBoundingClientRect())`, selector)), &x, &y)
	require.NoError(p.t, err)
	p.clickAt(x, y)
}

// ballotsOf draws a candidate's dots as text: "old●○○|new○●●".
func (p tab) ballotsOf(node string) string {
	p.t.Helper()
	return p.eval(fmt.Sprintf(`[...document.querySelectorAll('.ballots[data-of=%q]')].map((set) =>
		[...set.querySelectorAll("text, circle")].map((e) => e.textContent || (e.matches(".granted") ? "●" : "○")).join("")).join("|")`, node))
}

func TestACandidateHasADotForEachVoterOfEachSet(t *testing.T) {
	p := open(t, saved(t, lesson(t, "joint-consensus")), "line=7", beamer)
	assert.Equal(t, "n4|n5", p.text("#ring .spare:has(rect.body) .title"))
	p.press(kb.ArrowRight)
	assert.Equal(t, "n4|n5", p.text("#ring .learner:has(rect.body) .title"))

	p.press(kb.ArrowRight, kb.ArrowRight)
	for events := 0; p.ballotsOf("n2") == ""; events++ {
		require.Less(t, events, 100)
		p.press(kb.ArrowDown)
	}
	assert.Equal(t, "○●○", p.ballotsOf("n2"), "n2 has not heard of the change")
	p.eval(`location.hash = "line=21"`)
	p.await(`document.querySelector("#checks").textContent.includes("n4 is candidate")`)
	assert.Equal(t, "old●○○|new○●●", p.ballotsOf("n4"))
	p.press(kb.End)
	assert.Equal(t, "n2", p.text("#ring .spare .title"), "n1 is removed too, but has not been told")
}

func TestAFrozenCandidateKeepsItsVotes(t *testing.T) {
	p := open(t, saved(t, play(t, "version 2\ncluster 5 spares 1\ncrash n3 n4 n5\ncampaign n1\nwait 5ms\nfreeze n1")), "step=99", beamer)
	assert.Equal(t, "●●○○○", p.ballotsOf("n1"))
}

const middleIsInServers = `((row, box) => row.top + row.height / 2 > box.top && row.top + row.height / 2 < box.bottom)(
	e.closest(".server").getBoundingClientRect(), servers.getBoundingClientRect())`

func TestTheActiveGroupStaysInViewOnAPhone(t *testing.T) {
	p := open(t, saved(t, lesson(t, "shard-move-retry")), "line=24", smallPhone)
	p.eval(`servers.scrollTop = 0`)
	p.await(`!servers.dataset.above`)
	assert.Contains(t, p.eval("servers.dataset.below"), "g2-1 g2-2 g2-3")
	p.press(kb.ArrowRight)
	assert.Contains(t, p.those(".who b", middleIsInServers), "g2-1", "g2 has run the deposit")
	assert.Contains(t, p.eval("servers.dataset.above"), "n1 g1-1")

	p.eval(`servers.scrollTop = servers.scrollHeight`)
	inView := p.those(".who b", middleIsInServers)
	p.press(kb.ArrowLeft, kb.ArrowRight)
	assert.Equal(t, inView, p.those(".who b", middleIsInServers), "the reader's own place is kept")

	p.press(kb.ArrowRight)
	assert.Equal(t, "Config 2: g2→g1 means assigned to g1, still at g2", p.text("#shards h2"))
	assert.False(t, p.has(`#shards [class*="term-"]`))
	assert.Empty(t, p.those("#shards ol", "e.scrollWidth > e.clientWidth"))
}

const (
	isCut  = `e.scrollHeight > e.clientHeight + 3 || getComputedStyle(e).whiteSpace === "pre" && e.scrollWidth > e.clientWidth || e.textContent === "…"`
	isTiny = `e.checkVisibility() && [...e.childNodes].some((n) => n.nodeType === 3 && n.data.trim()) && parseFloat(getComputedStyle(e).fontSize) < 13`
)

func TestAHallCanReadTheLogsAndATapOpensACell(t *testing.T) {
	long := strings.Repeat("long", 20)
	p := open(t, saved(t, play(t, `cluster 3
		elect n1
		propose apple banana cherry
		register alice
		alice put name Ada
		alice add balance 10
		alice put name `+long)), "line=6", beamer)
	assert.True(t, p.has(`[data-slot="6@1"]`))
	assert.Empty(t, p.those(".cell small", isCut))
	assert.Empty(t, p.those("#screen :not(title)", isTiny))

	p.press(kb.End)
	p.click(`[data-node="n2"] [data-slot="7@1"]`)
	assert.Equal(t, "n2, index 7, term 1, committed|(s1, 3, put name "+long+")", p.text("#cell:popover-open > *"))
	p.press(kb.ArrowUp)
	assert.False(t, p.has("#cell:popover-open"), "the keys still move through the run")
}

func TestFiveLogsFitASmallPhone(t *testing.T) {
	p := open(t, saved(t, lesson(t, "figure-8")), "line=27", smallPhone)
	assert.False(t, p.has("#servers[data-below]"))
	assert.Empty(t, p.offScreen(".server .cell"))
}

// hidesSilently is true of a box that has more below than it shows, and no sign of that.
const hidesSilently = `e.scrollHeight - e.clientHeight - e.scrollTop > 2 && getComputedStyle(e, "::after").content === "none"`

func TestProseIsWholeOrSaysThatThereIsMore(t *testing.T) {
	list := saved(t, play(t, "# Steps:\n# - item one\n# - item two\ncluster 3"))
	for _, screen := range []browser.Screen{smallPhone, beamer} {
		p := open(t, list, "", screen)
		assert.Equal(t, "- item one|- item two", p.those("#prose .item", `((range, box) => {
			range.selectNodeContents(e);
			return range.getBoundingClientRect().left >= box.left && range.getBoundingClientRect().bottom <= box.bottom + 1;
		})(new Range(), prose.getBoundingClientRect())`), screen)
	}

	p, signs := open(t, saved(t, lesson(t, "balance-110-115")), "", smallPhone), 0
	for range 18 {
		require.Empty(t, p.those("#prose, #checks, #servers, #alarm, #in-force", hidesSilently), p.text("#place"))
		for turns := 0; p.has("#prose[data-below]"); turns++ {
			require.Less(t, turns, 20)
			p.clickSign("#prose")
			p.await(`!prose.dataset.below === prose.scrollHeight - prose.clientHeight - prose.scrollTop <= 2`)
			signs++
		}
		p.press(kb.ArrowRight)
	}
	assert.Positive(t, signs)
}

// chattyFailure has so many prints of n2, and as many of n1, after its wrong step.
func chattyFailure(prints int) *record.Record {
	r := sample.UnsavedVote()
	var lines []record.Event
	for i := range 2 * prints {
		lines = append(lines, record.Event{At: 2 * time.Second, Kind: record.Log, Node: fmt.Sprint("n", 1+i%2), Text: fmt.Sprint("line ", 1+i/2)})
	}
	r.Events = slices.Insert(r.Events, slices.IndexFunc(r.Events, func(e record.Event) bool { return e.Kind == record.Crash }), lines...)
	return r
}

func TestAloneShowsAllOfAServersPrints(t *testing.T) {
	p := open(t, saved(t, chattyFailure(228)), "", beamer)
	assert.Equal(t, "Go to the 207 later lines", p.text("#prints .rest"))
	p.eval(`((choice) => (choice.value = "n2", choice.dispatchEvent(new Event("change"))))(document.getElementById("prints-node"))`)
	p.click("#alone")
	assert.Len(t, strings.Split(p.text("#prints li"), "|"), 228)
	assert.Equal(t, "line 228", p.text("#prints li:last-child span"))
	assert.Empty(t, p.offScreen("#alone, #prints"))

	p.click("#alone")
	p.press("n", "n")
	p.eval(`prints.scrollTop = prints.scrollHeight`)
	p.await(`!prints.dataset.below`) // the sign covers the last row until the list has scrolled
	p.click("#prints .rest")
	assert.Equal(t, "line 125", p.text("#prints .current span"))
	assert.Equal(t, "Go to the 126 earlier lines|Go to the 81 later lines", p.text("#prints .rest"))
}

func TestAFailureOpensOnOneStateForEachServer(t *testing.T) {
	r := sample.UnsavedVote()
	for _, e := range r.Events {
		if e.Inferred != nil {
			e.Inferred.Raft.Role = "follower"
		}
	}
	r.Events[3].Inferred.Names["role"] = "rolle"
	r.Events[3].Inferred.Raft = record.Raft{Role: "leader", Term: 1}
	r.Events = slices.Insert(r.Events, 4, record.Event{Kind: record.Role, Node: "n3", Term: 1, Leader: true})

	p := open(t, saved(t, r), "", laptop)
	assert.Contains(t, p.text(`[data-node="n3"] .facts > *`), "rolle=follower|amt=2")
	assert.Equal(t, "n3 follower, term 2", p.text(`[data-node="n3"] .who`), "though GetState was last asked before the step")
}

func TestAHistorysPageGivesAReasonAndDrawsTheFailedWrite(t *testing.T) {
	var recorder linearizability.Recorder
	for _, write := range []linearizability.Output{{Value: "1", Outcome: linearizability.OK}, {Value: "2", Outcome: linearizability.OK}, {Value: "1", Outcome: linearizability.Failed}} {
		recorder.Call("a", linearizability.Input{Kind: linearizability.Write, Value: write.Value})(linearizability.Output{Outcome: write.Outcome})
	}
	recorder.Call("b", linearizability.Input{Kind: linearizability.Read})(linearizability.Output{Outcome: linearizability.OK, Value: "1"})
	report := judgement.Report{File: &historyfile.File{History: recorder.History()}}
	report.Judge(linearizability.Options{})
	var page strings.Builder
	require.NoError(t, report.WriteHTML(&page))
	file := filepath.Join(t.TempDir(), "history.html")
	require.NoError(t, os.WriteFile(file, []byte(page.String()), 0o600))

	p := open(t, file, "", smallPhone)
	assert.Contains(t, p.text("#reason"), "It also fits if write 1 (operation 3) took effect, though it is logged as failed.")
	assert.Equal(t, "write 1 → failed", p.text(".counterexample:has(.bar.failed) .text"))
	assert.False(t, p.scrollsSideways())
}

func TestARunsHistoryGivesItsReason(t *testing.T) {
	p := open(t, saved(t, lesson(t, "balance-120")), "step=99", laptop)
	assert.Contains(t, p.text("#history p"), "The answer fits if add balance 10 (operation 8) took effect twice.")
	assert.Equal(t, "8", p.text("#history .culprit td:first-child"))
}

func TestTheKeyboardReachesTheLowerPanels(t *testing.T) {
	p := open(t, saved(t, lesson(t, "balance-110-115")), "line=42", beamer)
	tabTo := func(id string) {
		for tabs := 0; p.eval("document.activeElement.id") != id; tabs++ {
			require.Less(t, tabs, 40, id)
			p.press(kb.Tab)
		}
		assert.Equal(t, "true", p.eval("document.activeElement.getBoundingClientRect().top < innerHeight"), id)
	}
	tabTo("servers")
	p.press(kb.ArrowDown, kb.ArrowDown, kb.Enter)
	assert.Contains(t, p.text("#cell:popover-open"), "n1, index 2")

	tabTo("events")
	p.press(kb.ArrowDown, kb.ArrowUp)
	chosen := p.text("#events :focus")
	require.NotEqual(t, chosen, p.text("#events .current"))
	p.press(kb.Enter)
	assert.Equal(t, chosen, p.text("#events .current:focus"))

	tabTo("history")
	p.press(kb.ArrowDown, kb.Enter)
	assert.Contains(t, p.text("#prose"), "First some history")
	tabTo("flying")
	tabTo("clients")
}
