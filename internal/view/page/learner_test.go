package page_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"

	"github.com/raftlab/raftlab/internal/dev/browser"
	"github.com/raftlab/raftlab/traces"
)

// choose opens a menu by its key, and clicks the items that begin with these words, one after another.
func (p tab) choose(key string, items ...string) {
	p.t.Helper()
	p.press(key)
	for _, words := range items {
		p.eval(fmt.Sprintf(`[...menu.querySelectorAll("button")].find((b) => b.textContent.startsWith(%q)).id = "chosen"`, words))
		p.click("#chosen")
	}
	p.act()
}

// paste adds text at the end of the editor, in one piece.
func (p tab) paste(text string) {
	p.t.Helper()
	p.eval(fmt.Sprintf(`(source.focus(), source.setSelectionRange(1e9, 1e9), document.execCommand("insertText", false, %q))`, text))
}

// site opens the pages of one site.
type site string

func (s site) open(t *testing.T, name, fragment string, screen browser.Screen) tab {
	t.Helper()
	p := open(t, filepath.Join(string(s), name+".html"), fragment, screen)
	p.act()
	return p
}

func TestALearnerPlays(t *testing.T) {
	s := site(siteOf(t, slices.DeleteFunc(traces.Lessons(), func(l traces.Lesson) bool {
		return !slices.Contains([]string{"balance-110-115", "shard-move-retry"}, l.Name)
	})))
	t.Run("a new client's reply is lost", s.aNewClientsReplyIsLost)
	t.Run("the empty cluster leads on", s.theEmptyClusterLeadsOn)
	t.Run("going back keeps the goals", s.goingBackKeepsTheGoals)
	t.Run("a met goal stays", s.aMetGoalStays)
	t.Run("predicting", s.predicting)
	t.Run("nothing typed is lost", s.nothingTypedIsLost)
	t.Run("a dropped message survives a switch", s.aDroppedMessageSurvivesASwitch)
	t.Run("a sharded store has menus", s.aShardedStoreHasMenus)
}

func (s site) aNewClientsReplyIsLost(t *testing.T) {
	p := s.open(t, "playground", "", browser.Screen{Width: 1280, Height: 600, Motion: true})
	p.eval(`speed.value = 4`)
	p.press(" ")
	p.await(`ring.querySelector(".leader")`)
	p.act(" ")
	p.choose("k", "Add a client")
	assert.Contains(t, p.text("#ring .client"), "gets s")

	p.eval(`speed.value = 16`)
	p.choose("k", "alice", "Lose the next reply")
	p.choose("k", "alice", "Send")
	p.await(`ring.querySelector(".client").textContent.includes("hears") && play.textContent.includes("Play")`)
	assert.Contains(t, p.text("#servers"), "B=10")
	p.choose("k", "alice", "Retry")
	p.await(`ring.querySelector(".client").textContent.includes("gets 10")`)
	assert.Contains(t, p.script(), "\nregister alice\nlose next reply to alice\nalice add balance 10\nretry alice\n")
}

func (s site) theEmptyClusterLeadsOn(t *testing.T) {
	p := s.open(t, "playground", "", laptop)
	assert.Regexp(t, "^Press Play", p.text("#prose"))
	p.choose("k", "Add a client")
	p.choose("k", "alice", "Send")
	assert.Contains(t, p.text("#status"), `"campaign n1"`)
	p.press("1")
	assert.Contains(t, p.text("#menu code"), "campaign n1")
	p.press(kb.Escape)

	p.act(kb.ArrowRight)
	assert.True(t, p.has("#ring .leader"), "Step goes on to the first timeout")

	// Time goes on by itself after an action, and takes no undo.
	p.eval(`speed.value = 16`)
	p.act("r")
	p.choose("1", "Crash")
	p.await(`/crash n1\nwait/.test(source.value)`)
	p.act("u")
	assert.NotContains(t, p.script(), "crash")
	assert.Contains(t, p.script(), "register alice")
	p.act("U")
	assert.Equal(t, "n1", p.text("#ring .down .title"))

	// Play shows the script's last step again, and does not replace it.
	p.act("r")
	p.act(" ")
	p.choose("1", "Restart")
	p.press(kb.ArrowLeft, " ")
	p.await(`/restart n1\nwait/.test(source.value)`)
}

func (s site) goingBackKeepsTheGoals(t *testing.T) {
	p := s.open(t, "read-the-past", "", laptop)
	goals := p.text("#checks li")
	p.press(kb.ArrowLeft, kb.ArrowLeft)
	p.choose("1", "Cut off")
	assert.Contains(t, p.script(), "cut n1 and n2 n3")
	assert.Equal(t, goals, p.text("#checks li"))
	assert.Contains(t, goals, "○ bob got old|○ not linearizable")
	assert.Empty(t, p.text("#verdict")+p.text("#alarm"))
}

func (s site) aMetGoalStays(t *testing.T) {
	p := s.open(t, "two-leaders", "", laptop)
	p.choose("1", "Cut off")
	p.press("r2") // the menu opens before any timer has run out, and time goes on after it
	p.eval(`speed.value = 16`)
	p.choose("", "Time out")
	p.await(`document.querySelector("#alarm .won") && play.textContent.includes("Play")`)

	p.eval(`new MutationObserver(() => (window.vanished ||= !document.querySelector("#alarm .won"))).observe(alarm, { childList: true })`)
	p.press("r")
	p.await(`/wait \d\ds\n$/.test(source.value)`)
	p.act(" ")
	assert.Equal(t, "false", p.eval("window.vanished"))
}

func (s site) predicting(t *testing.T) {
	p := s.open(t, "balance-110-115", "line=22&predict=on", laptop)
	p.press("s")
	assert.Contains(t, p.script(), "expect ?")
	assert.NotContains(t, p.script()+p.text("#rows"), "110")

	p.press(kb.ArrowRight, "nothing", kb.Escape, kb.ArrowRight, kb.Tab, "110")
	p.click("#steps .main")
	assert.Contains(t, p.text("#checks li"), "2 of 2 right so far")
	assert.Contains(t, p.script(), "expect alice got nothing")

	// The mode goes on to the next lesson, by way of the index too.
	assert.Equal(t, "#predict=on", p.eval(`document.querySelector('[aria-label="Next"]').hash`))
	index := open(t, filepath.Join(string(s), "index.html"), p.eval(`document.querySelector('[href^="index"]').hash.slice(1)`), laptop)
	assert.Equal(t, "#predict=on", index.eval(`document.querySelector(".lessons a").hash`))
}

func (s site) nothingTypedIsLost(t *testing.T) {
	const pasted = "elect n1\npropse x\ncrash n2\n"
	p := s.open(t, "playground", "", laptop)
	before := p.script()
	p.paste(pasted)
	p.click("#share")
	p.await(`document.querySelector("#status").textContent.includes("holds the script")`)
	link := p.eval("location.hash.slice(1)")

	p.click(`[data-key="u"]`)
	p.act()
	assert.Equal(t, before, p.script())
	p.choose("3", "Crash")
	p.click(`[data-key="U"]`)
	p.act()
	assert.Equal(t, before+pasted, p.script())
	assert.Contains(t, p.text("#rows .fault"), `did you mean "propose"?`)

	p.click("#start-over")
	p.act()
	assert.Equal(t, before, p.script())
	p.act("u")
	assert.Equal(t, before+pasted, p.script())

	other := s.open(t, "playground", link, laptop)
	assert.Equal(t, before+pasted, other.script())
	assert.Contains(t, other.text("#rows .faulty"), "propse x")
}

func (s site) aDroppedMessageSurvivesASwitch(t *testing.T) {
	p := s.open(t, "playground", "", laptop)
	p.choose("2", "Time out")
	p.choose("2", "Add an entry")
	p.press(kb.ArrowLeft, strings.Repeat(kb.ArrowDown, 6))
	p.click(`#ring [data-target^="message"]`)
	p.choose("", "Drop")
	dropped := p.script()
	assert.Regexp(t, `propose x at n2\nlose \d+\n$`, dropped)

	p.press("o")
	p.click(`[value="with pre-vote"]`)
	p.act()
	assert.Contains(t, p.script(), "with pre-vote")
	assert.Empty(t, p.text("#alarm")+p.text("#status"))
	assert.Regexp(t, `propose x at n2\nlose \d+\n$`, p.script())
	assert.NotEqual(t, dropped[strings.LastIndex(dropped, "lose"):], p.script()[strings.LastIndex(p.script(), "lose"):])
}

func (s site) aShardedStoreHasMenus(t *testing.T) {
	p := s.open(t, "shard-move-retry", "line=9999", laptop)
	p.choose("k", "Add a client")
	p.choose("k", "Groups and shards", "g1 leaves")
	p.choose("2", "Poll")
	p.choose("5", "Poll")
	p.choose("2", "Hand over")
	p.choose("k", "bob", "Send")
	assert.Contains(t, p.script(), "register bob for balance\nleave g1\npoll g1-1\npoll g2-1\nhand-over g1-1\nbob add balance 10\n")
	assert.Contains(t, p.eval(`ring.querySelector('[aria-label="client bob"]').textContent`), "125")

	p.press(kb.Home)
	p.choose("k", "Add a client")
	assert.Equal(t, "alice", p.text("#ring .client .title"), "even before any group has joined")
}
