package stepper

import (
	"bytes"
	"os"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/raftlab/raftlab/internal/view/internal/sample"
	"github.com/raftlab/raftlab/internal/view/timeline"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/traces"
)

func lesson(t *testing.T, name string) *record.Record {
	t.Helper()
	found, err := traces.Find(name)
	require.NoError(t, err)
	played, err := traces.Play(name, found.Script)
	require.NoError(t, err)
	return played
}

var namedKeys = map[rune]rune{'→': tea.KeyRight, '←': tea.KeyLeft, '↓': tea.KeyDown, '↑': tea.KeyUp, '⏎': tea.KeyEnter, '⎋': tea.KeyEscape}

// hit presses each key, and returns the screen.
func hit(m *model, keys string) string {
	for _, key := range keys {
		if code, named := namedKeys[key]; named {
			m.Update(tea.KeyPressMsg{Code: code})
		} else {
			m.Update(tea.KeyPressMsg{Code: key, Text: string(key)})
		}
	}
	return ansi.Strip(m.View().Content)
}

func stepUntil(t *testing.T, m *model, text string) string {
	t.Helper()
	for range m.Steps {
		if screen := hit(m, "→"); strings.Contains(screen, text) {
			return screen
		}
	}
	require.FailNow(t, "no step shows "+text)
	return ""
}

func TestTheRetryAtIndex12AndBack(t *testing.T) {
	m := newModel(lesson(t, "balance-110-115"))
	at11 := stepUntil(t, m, "a=11")
	assert.Contains(t, at11, "B=110 (balance)*")

	at12 := stepUntil(t, m, "a=12")
	for _, want := range []string{
		"> retry alice", "Her third attempt", "11@1 12@2* │ commit 12*", "gets 110 from n2*", "request alice→n2 (late)",
		"n1 n2 n3  B=110 (balance)  D[s1]=(1, add balance 10, 110)  a=12*",
	} {
		assert.Contains(t, at12, want)
	}

	back := hit(m, "←")
	assert.Contains(t, back, "a=11")
	assert.NotContains(t, back, "12@2")
	assert.Equal(t, at12, hit(m, "→"))
}

func TestJumpsAndSingleEvents(t *testing.T) {
	m := newModel(lesson(t, "balance-120"))
	for _, move := range [][2]string{
		{"e", "▸n1 is a candidate in term 1"},
		{"e", "▸n1 leads term 1"},
		{"a", "▸n1 applies 1: register"},
		{"f", "▸lost (dropped): reply from n1 to alice"},
		{"f", "▸n1 crashes"},
		{"↓↓", "▸n2 is a candidate in term 2"},
		{"↑↑", "▸n1 crashes"},
		{"E", "▸n1 leads term 1"},
		{"v", "FAILS AS EXPECTED Linearizability"},
		{"v", "There is no violation that way."},
		{"gnna", "▸n2 applies 1: register"},
	} {
		assert.Contains(t, hit(m, move[0]), move[1], "after %s", move[0])
	}
	assert.NotContains(t, hit(m, ""), "n3", "the filter is on n2")
}

func TestEveryStepFitsTheTerminalWithItsKeys(t *testing.T) {
	for _, name := range []string{"balance-120", "figure-8"} {
		m := newModel(lesson(t, name))
		for _, size := range []tea.WindowSizeMsg{{Width: 80, Height: 24}, {Width: 30, Height: 9}} {
			m.Update(size)
			hit(m, "g")
			for range m.Steps {
				lines := strings.Split(hit(m, "→"), "\n")
				require.Len(t, lines, size.Height)
				require.Contains(t, lines[size.Height-2], "←→ step")
				for _, line := range lines {
					require.LessOrEqual(t, ansi.StringWidth(line), size.Width, line)
				}
			}
		}
	}
}

func TestEnterShowsWhatDidNotFit(t *testing.T) {
	m := newModel(lesson(t, "balance-110-115"))
	assert.NotContains(t, stepUntil(t, m, "> repeat 6"), "bank sends (s2, 2,")
	assert.Contains(t, hit(m, "⏎"), "bank sends (s2, 2,")
	assert.Contains(t, hit(m, "⎋"), "←→ step")
}

func TestWhatIfIsSavedAsAScriptThatReplays(t *testing.T) {
	t.Chdir(t.TempDir())
	const taken = "balance-110-115-what-if.trace"
	require.NoError(t, os.WriteFile(taken, []byte("mine"), 0o600))
	m := newModel(lesson(t, "balance-110-115"))
	before := stepUntil(t, m, "a=11")

	assert.Contains(t, hit(m, ":retry alice⏎"), "12@1*", "the same leader takes the retry")
	assert.Contains(t, hit(m, "crash n3⏎⎋"), "n3 down*")
	assert.Contains(t, hit(m, "q"), "not saved")
	assert.Contains(t, hit(m, "s⏎"), "exists already")
	assert.Contains(t, hit(m, "2⏎"), "Saved.")

	kept, err := os.ReadFile(taken)
	require.NoError(t, err)
	assert.Equal(t, "mine", string(kept))
	script, err := os.ReadFile(taken + "2")
	require.NoError(t, err)
	replayed, err := traces.Play("balance-110-115", script)
	require.NoError(t, err)
	assert.Equal(t, m.run.Record, replayed)
	assert.Equal(t, before, hit(m, "uu"))
}

func TestWhatIfSaysWhyALineWillNotPlay(t *testing.T) {
	m := newModel(lesson(t, "balance-110-115"))
	screen := hit(m, ":elcet n1⏎")
	assert.Contains(t, screen, `did you mean "elect"?`)
	assert.Contains(t, screen, "what if> elcet n1", "the line stays, to be mended")
	assert.Contains(t, hit(m, "⎋:crash n1⏎elect n1⏎"), "n1 is down")
}

func TestWhatIfBranchesFromTheEventAndSwitchesAFlaw(t *testing.T) {
	m := newModel(lesson(t, "balance-110-115"))
	assert.Contains(t, hit(m, "e↓↓"), "#2 RequestVote n1→n3")
	screen := hit(m, ":lose 2⏎wait 1ms⏎⎋")
	assert.Contains(t, screen, "n2 follower term 1*    vote n1*")
	assert.Regexp(t, `n3 follower term 1\* +│`, screen, "n3 was never asked for its vote")

	hit(m, "uu")
	stepUntil(t, m, "a=12")
	assert.Contains(t, hit(m, ":flaw no-dedup⏎⎋"), "✕ alice got 110 (got 120)")
	assert.Contains(t, hit(m, ":flaw no-dedup⏎⎋"), "✓ alice got 110")
	assert.Contains(t, hit(m, "u"), "✕ alice got 110 (got 120)")
	assert.Contains(t, hit(m, "U"), "✓ alice got 110")
	assert.Contains(t, hit(m, "U"), "no what-if to redo")
}

func TestTheScreenShowsTheNetworkAndRaftAsTheyAre(t *testing.T) {
	played, err := traces.Play("test", []byte("version 2\ncluster 3\nelect n1\npropose apple\ntimers on\ncut n1 and n2\ncut n3 to n2\nlose next 2 reply"))
	require.NoError(t, err)
	m := newModel(played)
	screen := hit(m, "G")
	for _, want := range []string{"cut n1 ↔ n2, n3 → n2", "lose next 2 reply", "1@1 apple", "next/match: n2 2/1  n3 2/1", "election in: n2 "} {
		assert.Contains(t, screen, want)
	}
	m.Update(tea.WindowSizeMsg{Width: 160, Height: 45})
	assert.Regexp(t, `(?s)propose apple +│.*▸ lose next 2 reply.*n2 applies 1: apple`, hit(m, ""))
}

func TestPredictAsksBeforeItShows(t *testing.T) {
	m := newModel(lesson(t, "balance-110-115"))
	m.Update(tea.WindowSizeMsg{Width: 160, Height: 30})
	stepUntil(t, m, "> lose next reply")
	asking := hit(m, "?→")
	assert.Contains(t, asking, "the answer to alice? ")
	assert.NotContains(t, asking, "= 110")
	screen := hit(m, "110⏎110⏎(1,ADD balance 10 110)⏎⏎")
	for _, want := range []string{"2 of 3 right", "✕ the answer to alice: nothing, not 110", "✓ balance at n1 n2 n3: 110", "a=11"} {
		assert.Contains(t, screen, want)
	}
}

func studentsRun(text string) *record.Record {
	return &record.Record{Header: record.Header{Name: text}, Cut: true, Events: []record.Event{
		{Seq: 1, Kind: record.Step, Text: text, Prose: text},
		{Seq: 2, Kind: record.Role, Node: "n1", Term: 4, Leader: true},
		{Seq: 3, Kind: record.Apply, Node: "n1", Index: 1, Text: text},
		{Seq: 4, Kind: record.Sent, Node: "n1", Peer: text, Message: record.Message{ID: 1, Method: text, Fields: text}},
		{Kind: record.Log, Node: "n1", Text: text},
		{Seq: 5, Kind: record.Checked, Check: &record.Check{
			Status: record.Fail, Rule: record.ApplyOrder, Detail: text, More: []record.Remark{{Text: text}}, Evidence: []record.Clue{{Seq: 3, Text: text}},
		}},
	}}
}

func TestAStudentsRunOpensAtItsViolation(t *testing.T) {
	m := newModel(studentsRun("hello"))
	screen := hit(m, "")
	for _, want := range []string{"cut off", "FAIL Apply Order (§5.3): hello", "leader   term 4", "1:hello", "n1 prints: hello"} {
		assert.Contains(t, screen, want)
	}
	assert.Contains(t, hit(m, ":"), onlyScripts)
}

func TestEscapesStayText(t *testing.T) {
	run := studentsRun("\x1b]0;x\a\x1b[2J")
	var printed bytes.Buffer
	require.NoError(t, Print(&printed, run))
	for _, shown := range []string{newModel(run).View().Content, printed.String()} {
		assert.Contains(t, shown, `n1 prints: \x1b]0;x\a\x1b[2J`)
		assert.NotContains(t, shown, "\x1b]")
		assert.NotContains(t, shown, "\x1b[2J")
	}
}

func TestRunReadsATerminalsBytes(t *testing.T) {
	t.Chdir(t.TempDir())
	const right = "\x1b[C"
	keys := strings.NewReader(right + ":crash n1\r\x03s\rq")
	require.NoError(t, Run(t.Context(), lesson(t, "balance-110-115"), keys, new(bytes.Buffer)))
	script, err := os.ReadFile("balance-110-115-what-if.trace")
	require.NoError(t, err)
	assert.True(t, strings.HasSuffix(string(script), "elect n1\n\n# "+timeline.WhatIfProse+"\ncrash n1\n"), string(script))
}

func TestADiagnosedFailureOpensOnItsWrongStep(t *testing.T) {
	m := newModel(sample.UnsavedVote())
	opening := hit(m, "")
	for _, want := range []string{"First wrong step", "raft/wahl.go:38", "stimme=n2*", "(differs now: stimme)"} {
		assert.Contains(t, opening, want)
	}
	assert.Equal(t, opening, hit(m, "gw"))
	assert.Contains(t, hit(m, "p"), "n3 prints: voting")

	m.Update(tea.WindowSizeMsg{Width: 80, Height: 60})
	assert.Contains(t, hit(m, "p⏎"), "resets=2*")
}
