package page_test

import (
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/raftlab/raftlab/internal/dev/browser"
	"github.com/raftlab/raftlab/internal/view/internal/sample"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/linearizability"
)

func TestTheRetryAtIndex12AndBack(t *testing.T) {
	file := saved(t, lesson(t, "balance-110-115"))
	p := open(t, file, "", laptop)
	const facts = `[data-node="n2"] .facts > *`
	for steps := 0; !strings.Contains(p.text(facts), "a=12"); steps++ {
		require.Less(t, steps, 50)
		p.press(kb.ArrowRight)
	}
	assert.Equal(t, "B=110 (balance)|D[s1]=(1, add balance 10, 110)|a=12", p.text(facts))
	assert.Equal(t, "commit 12|2(s1, 1, add balance 10)|a=12", p.text(`[data-node="n2"] mark`))
	assert.Equal(t, "commit 12|voted n2|next 13 match 12", p.text(`[data-node="n3"] .numbers > *`))
	assert.Contains(t, p.text("#checks"), "✓ alice got 110")
	assert.Contains(t, p.text("#script .current"), "retry alice")
	assert.Contains(t, p.text("#prose"), "Her third attempt")
	assert.Contains(t, p.text("#clients"), "gets 110 from n2")
	assert.Contains(t, p.text("#flying"), "request alice→n2 (late)")
	assert.Equal(t, "held request", p.text("#ring .packet text"))
	assert.NotContains(t, p.text("#history"), "115", "that is still to come")
	at12, link := p.text("#servers"), p.eval("location.hash.slice(1)")

	p.press(kb.ArrowLeft)
	assert.Equal(t, "B=110 (balance)|D[s1]=(1, add balance 10, 110)|a=11", p.text(facts))
	p.press("F", "F", "F", "A", "A", "A", kb.ArrowUp)
	assert.Contains(t, p.text(`[data-node="n1"] .facts`), "B=100")

	assert.Equal(t, at12, open(t, file, link, laptop).text("#servers"), "the address leads back to the step")
	p.eval(`location.hash = "step=22"`)
	p.await(`document.querySelector("#script .current").textContent.includes("42")`) // as the release counted steps
	p.press(kb.End)
	assert.Contains(t, p.text("#history tr"), "8aliceadd balance 10 → 110|9aliceadd balance 5 → 115")
}

func TestTheScrubberAndTheFiltersDriveThePanels(t *testing.T) {
	p := open(t, saved(t, lesson(t, "balance-120")), "", laptop)
	assert.True(t, p.has("#failure[hidden]"), "a lesson keeps its ending back")
	assert.NotRegexp(t, `(?i)linearizable|impossible|FAIL`, p.text("header, #alarm, #history"))
	assert.False(t, p.has("#marks .violation"))
	p.eval(`(scrubber.value = scrubber.max, scrubber.dispatchEvent(new Event("input")))`)
	assert.Contains(t, p.text("#servers"), "B=120")
	assert.Contains(t, p.text("#failure:not([hidden])"), "FAILS AS EXPECTED")
	assert.Contains(t, p.text("#history .culprit"), "add balance 10 → 120 (impossible)")

	p.press(kb.Home, "n", "n", "a")
	assert.Contains(t, p.text("#events .current"), "n2 applies 1")
	assert.NotContains(t, p.text("#events"), "n3")
	assert.Contains(t, p.eval("location.hash"), "node=n2")

	const paper = "getComputedStyle(document.body).backgroundColor"
	light := p.eval(paper)
	p.press("t")
	dark := p.eval(paper)
	assert.NotEqual(t, light, dark)
	p.reload()
	assert.Equal(t, dark, p.eval(paper), "the theme is kept")
	p.eval("localStorage.clear()")
}

func TestADragLooksAroundAndAClickMoves(t *testing.T) {
	p := open(t, saved(t, lesson(t, "balance-110-115")), "line=42&view=diagram", laptop)
	place, labels := p.text("#place"), p.text("#diagram .label")
	require.NoError(t, p.Drag(browser.Point{X: 100, Y: 300}, browser.Point{X: 700, Y: 300}))
	assert.Equal(t, place, p.text("#place"))
	assert.NotEqual(t, labels, p.text("#diagram .label"))

	p.clickAt(200, 300)
	assert.Contains(t, p.text("#prose"), "First some history")
}

func TestEachMishapHasAShapeOfItsOwn(t *testing.T) {
	p := open(t, saved(t, play(t, `cluster 3
		elect n1
		register alice
		lose next reply to alice
		alice put k 1
		hold next request from alice
		retry alice
		release
		duplicate next request from alice
		alice get k
		partition n1 n2 | n3
		crash n3`)), "step=99&show=outline&view=diagram", browser.Screen{Width: 2400, Height: 600})
	shapes := map[string]bool{}
	for _, selector := range []string{".request .flight", ".lost .flight", ".late .flight", ".copy .flight", ".lane.down", "rect.partition"} {
		require.True(t, p.has("#diagram "+selector), selector)
		shapes[p.eval(`((s) => [s.strokeDasharray, s.strokeWidth])(getComputedStyle(diagram.querySelector("`+selector+`")))`)] = true
	}
	assert.Len(t, shapes, 6)
}

const overlappingLabels = `[...diagram.querySelectorAll(".label")].map((label) => label.getBBox()).filter((a, i, boxes) =>
	a.x + a.width > diagram.clientWidth ||
	boxes.slice(0, i).some((b) => a.x < b.x + b.width && b.x < a.x + a.width && Math.abs(a.y - b.y) < 11)).length`

func TestNothingOverlapsOrSpillsOnAPhone(t *testing.T) {
	p := open(t, saved(t, lesson(t, "figure-8")), "view=diagram", phone)
	for range 7 {
		p.press(kb.ArrowRight, kb.ArrowRight, kb.ArrowRight)
		require.True(t, p.has("#diagram .label"))
		require.Equal(t, "0", p.eval(overlappingLabels), p.text("#place"))
		require.False(t, p.scrollsSideways(), p.text("#place"))
	}
}

func TestAFailureOpensAtItsViolationWithHeartbeatsFolded(t *testing.T) {
	p := open(t, saved(t, studentsFailure(2000)), "", laptop)
	assert.Contains(t, p.text("#failure h2"), "FAIL State Machine Safety (§5.4.3): n1 and n2 differ")
	assert.Contains(t, p.text("#events .current"), "FAIL")
	assert.Equal(t, "1|2", p.text("#diagram .pin"), "both clues are on screen, however far apart")
	assert.Equal(t, "n1|n2", p.text("#diagram .blamed"))
	assert.Contains(t, p.text(`[data-node="n1"]`), "leader, term 1")
	assert.Contains(t, p.text(`[data-node="n2"] mark`), "1: wrong")
	assert.False(t, p.has("#diagram .routine"))

	p.press("h")
	assert.True(t, p.has("#diagram .routine"))
	assert.Contains(t, p.text("#events"), "n1 prints: round")
	assert.Contains(t, p.text("#events"), "Good:true")
}

func TestMarkupStaysText(t *testing.T) {
	const markup = `</script></title><img src=x onerror="console.error(1)"><b id=injected>` + "\x1b[2J"
	input := &linearizability.Input{Kind: linearizability.Put, Key: markup, Value: markup}
	p := open(t, saved(t, &record.Record{Header: record.Header{Name: markup}, Cut: true, Events: []record.Event{
		{Seq: 1, Kind: record.Step, Text: markup, Prose: markup, Line: 1},
		{Seq: 2, Kind: record.Apply, Node: markup, Index: 1, Text: markup},
		{Kind: record.ServiceState, Node: markup, Service: &record.Service{Data: []record.Pair{{Key: markup, Value: markup}}}},
		{Seq: 3, Kind: record.Call, Node: "c" + markup, Op: 1, Input: input},
		{Seq: 4, Kind: record.Sent, Node: markup, Peer: "c" + markup, Message: record.Message{ID: 1, Method: markup, Fields: markup}},
		{Kind: record.Log, Node: markup, Text: markup},
		{Seq: 5, Kind: record.Checked, Check: &record.Check{
			Status: record.Fail, Rule: record.Rule{Name: markup}, More: []record.Remark{{Text: markup}}, Evidence: []record.Clue{{Seq: 2, Text: markup}},
		}},
		{Kind: record.Diagnosed, Finding: &record.Finding{
			Summary: markup, Certainty: record.WrongStep, Where: []record.Place{{File: markup, Source: markup}},
		}},
	}}), "show=all", phone)
	for _, part := range []string{"title", "h1", "#prose", "#script", "#failure pre", "#clues", "#servers", "#events .log-line", "#flying", "#prints", "#finding h3", "#where"} {
		assert.Contains(t, p.text(part), strings.ReplaceAll(markup, "\x1b", `\x1b`), part)
	}
	assert.False(t, p.has("img, #injected"))
	assert.False(t, p.scrollsSideways())
}

func TestACutRecordOpensUpToTheCut(t *testing.T) {
	whole := lesson(t, "balance-110-115")
	for _, kept := range []int{0, len(whole.Events) / 2} {
		p := open(t, saved(t, &record.Record{Events: whole.Events[:kept], Cut: true}), "event=nonsense&show=evidence&node=nobody", laptop)
		p.press(kb.End)
		assert.Contains(t, p.text("#cut"), "cut off")
		assert.Contains(t, p.text("#events .current"), "the record is cut off here")
	}
}

func TestADiagnosedFailureOpensOnItsWrongStep(t *testing.T) {
	p := open(t, saved(t, sample.UnsavedVote()), "", laptop)
	checkOpening(t, sample.UnsavedVote())
	assert.Equal(t, "FAIL", p.text("#verdict"))
	assert.Equal(t, "go test ./raft -run vote", p.text("#replay"))
	assert.Contains(t, p.text("#where"), "rf.stimme = args.Wer")
	assert.Equal(t, "stimme=-1|stimme=1", p.text("#finding mark"))
	assert.Contains(t, p.text(`[data-node="n3"] .unsaved`), "stimme=none")
	assert.Contains(t, p.text("#prints .current"), "n3voting")

	assert.NotContains(t, p.text("#servers"), "resets=2")
	p.eval(`document.querySelector("[data-fields]").click()`)
	assert.Contains(t, p.text(`[data-node="n3"] mark`), "resets=2")

	p.press("c")
	assert.Contains(t, p.text("#events .current"), "n3 grants n2 a vote")
	p.eval(`document.querySelector("#clues li:last-child").focus()`)
	p.press(kb.Enter)
	assert.Contains(t, p.text("#events .current"), "n3 restarts")

	p.press("w", "p")
	assert.Contains(t, p.eval("location.hash"), "only=prints")
	assert.False(t, p.has("#diagram .message"))
}

func TestAClickSelectsWhatWasClicked(t *testing.T) {
	p := open(t, saved(t, sample.UnsavedVote()), "", laptop)
	click := func(selector string, dx, dy float64) string {
		at := p.middle("#diagram " + selector)
		p.clickAt(at.X+dx, at.Y+dy)
		return p.text("#events .current")
	}
	assert.Contains(t, click(".message.cause .flight", 0, 8), "Stimme from n2 to n3")
	assert.Contains(t, click(".step path", 8, 8), "First wrong step")
}

func TestARunThatPassedSaysSo(t *testing.T) {
	p := open(t, saved(t, &record.Record{Header: record.Header{Name: "kv/lossy", Seed: 3}, Events: []record.Event{{Kind: record.End}}}), "", laptop)
	assert.Equal(t, "PASS", p.text("#verdict"))
	assert.Equal(t, "raftlab replay PATH --test kv/lossy --seed 3", p.text("#replay"))
}
