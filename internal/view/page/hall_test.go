package page_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"

	"github.com/raftlab/raftlab/internal/dev/browser"
)

// offScreen lists those of some elements that are not wholly in the window, or that their panel cuts off.
func (p tab) offScreen(selector string) string {
	p.t.Helper()
	return p.eval(fmt.Sprintf(`[...document.querySelectorAll(%q)].filter((e) => {
		const [box, card] = [e, e.closest(".card")].map((one) => one.getBoundingClientRect());
		return !box.height || box.top < 0 || box.right > innerWidth || box.bottom > Math.min(innerHeight, card.bottom);
	}).map((e) => e.textContent)`, selector))
}

// faintText lists the text whose contrast is below WCAG's level AA, of 4.5 to 1.
const faintText = `(() => {
	const canvas = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
	const luminance = (layers) => {
		for (const [colour, opacity = 1] of layers) Object.assign(canvas, { fillStyle: colour, globalAlpha: opacity }).fillRect(0, 0, 1, 1);
		const [r, g, b] = [...canvas.getImageData(0, 0, 1, 1).data].map((c) => (c <= 10 ? c / 3294 : ((c / 255 + 0.055) / 1.055) ** 2.4));
		return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
	};
	const hasText = (e) => e.checkVisibility() && !e.closest(":disabled") && [...e.childNodes].some((n) => n.nodeType === 3 && n.data.trim());
	return [...document.querySelectorAll("body :not(title)")].filter(hasText).filter((e) => {
		const styles = [];
		for (let above = e; above; above = above.parentElement) styles.unshift(getComputedStyle(above));
		const ground = styles.map((style) => [style.backgroundColor]);
		const shape = e.matches("text:not(.role)") && e.parentElement.querySelector(".body, .shape");
		if (shape) ground.push([getComputedStyle(shape).fill]);
		const ink = [styles.at(-1)[e.matches("text") ? "fill" : "color"], styles.reduce((product, style) => product * style.opacity, 1)];
		const ratio = luminance(ground) / luminance([...ground, ink]);
		return Math.max(ratio, 1 / ratio) < 4.5;
	}).map((e) => e.textContent);
})()`

func TestTheProseTheRingTheLogsAndTheButtonShareEveryScreen(t *testing.T) {
	file := saved(t, lesson(t, "figure-8-unguarded"))
	for _, screen := range []browser.Screen{phone, beamer} {
		p := open(t, file, "line=27", screen)
		const button = `JSON.stringify(document.querySelector("#steps .main").getBoundingClientRect())`
		place := p.eval(button)
		for _, keys := range []string{"", strings.Repeat(kb.ArrowRight, 2), kb.End} {
			p.press(keys)
			assert.Empty(t, p.offScreen("#prose, #ring .node, .server .cell, #steps .main"), screen)
			assert.Empty(t, p.eval(faintText), screen)
			assert.Equal(t, place, p.eval(button))
		}
		assert.Contains(t, p.text("#alarm"), "Leader Completeness")
		assert.Equal(t, "true", p.eval(`document.querySelector("#steps .main").offsetHeight >= (innerWidth < 500 ? 44 : 30)`))
	}
}

func TestNamesValuesAndProseAreShownWhole(t *testing.T) {
	p := open(t, saved(t, play(t, "# Steps:\n# - one\n# - two\n#\n# "+strings.Repeat("Long prose. ", 150)+`
		cluster 3
		elect n1
		register applicant-one-of-many
		register applicant-two-of-many
		# `+strings.Repeat("More prose. ", 150)+`
		repeat 40 propose x
		applicant-one-of-many put k "a   b"
		propose banana`)), "", beamer)
	assert.Equal(t, "- one|- two", p.text("#prose .item"))
	p.clickSign("#prose")
	assert.NotEqual(t, "0", p.eval("prose.scrollTop"))

	p.press(kb.End)
	assert.Equal(t, "0", p.eval("prose.scrollTop"))
	assert.Contains(t, p.eval("servers.innerText"), `"a   b"`)
	assert.Equal(t, "banana", p.text(`[data-node="n1"] [data-slot="44@1"] small`))
	shown := p.eval(`document.querySelectorAll('[data-node="n1"] [data-slot]').length`)
	assert.Equal(t, p.eval("44 - "+shown)+" more", p.text(`[data-node="n1"] .skipped`))
	names := strings.Split(p.text("#ring .client .title"), "|")
	assert.NotEqual(t, names[0], names[1])
}

func TestPredictAsksBeforeItShows(t *testing.T) {
	p := open(t, saved(t, lesson(t, "balance-110-115")), "line=22&predict=on", beamer)
	assert.NotContains(t, p.text("#prose"), "index 11")
	p.press(kb.ArrowRight)
	assert.Contains(t, p.text("#questions label"), "the answer to alice?|balance at n1 n2 n3?")
	assert.NotContains(t, p.eval("document.body.innerText"), "110)")

	p.press("110", kb.Enter, "110", kb.Enter, "1, ADD balance 10, 110", kb.Enter, kb.Enter)
	assert.Contains(t, p.text("#checks li"), "2 of 3 right so far|✕ the answer to alice: nothing, not 110|✓ balance at n1 n2 n3: 110")
	assert.Contains(t, p.text("#prose"), "index 11")
}
