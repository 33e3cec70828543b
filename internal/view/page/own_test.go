package page_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/raftlab/raftlab/internal/dev/gallery"
	"github.com/raftlab/raftlab/internal/grading/grade"
	"github.com/raftlab/raftlab/internal/view/live"
	"github.com/raftlab/raftlab/lab/record"
)

// serveBug writes a starter with a bug of the gallery's, and serves it until the test ends.
func serveBug(t *testing.T, name string) (folder, address string) {
	t.Helper()
	bugs := gallery.Bugs()
	files, err := bugs[slices.IndexFunc(bugs, func(bug gallery.Exhibit) bool { return bug.Name == name })].Starter(os.DirFS("../../.."))
	require.NoError(t, err)
	folder = t.TempDir()
	require.NoError(t, files.Write(folder))

	ctx, stop := context.WithCancel(context.Background())
	grader, err := grade.New(ctx, 2)
	require.NoError(t, err)
	source, err := grader.FindOne(folder, "")
	require.NoError(t, err)
	server, err := live.Listen(live.Code{Grader: grader, Source: source}, live.First{})
	require.NoError(t, err)
	served := make(chan error)
	go func() { served <- server.Serve(ctx) }()
	t.Cleanup(func() {
		stop()
		assert.NoError(t, <-served)
		assert.NoError(t, grader.Close())
	})
	return folder, server.URL
}

func replaceIn(t *testing.T, file, old, replacement string) {
	t.Helper()
	text, err := os.ReadFile(file)
	require.NoError(t, err)
	require.Contains(t, string(text), old)
	require.NoError(t, os.WriteFile(file, []byte(strings.Replace(string(text), old, replacement, 1)), 0o600))
}

// pick clicks the item of the open menu that begins with these words, and waits for the line that it adds to the script.
func (p tab) pick(words, line string) {
	p.t.Helper()
	p.eval(`[...document.querySelectorAll("#menu button")].find((item) => item.textContent.startsWith("` + words + `")).id = "picked"`)
	p.click("#picked")
	p.await(`document.body.dataset.engine === "idle"`)
	require.Contains(p.t, p.eval(`document.querySelector("#source").value`), line, p.text("#status"))
}

func TestAStudentProvokesSeesAndFixesABug(t *testing.T) {
	needBrowser(t)
	folder, address := serveBug(t, "last-term-wins")
	p := open(t, address, "", laptop)
	p.await("document.body.dataset.loaded")
	server := func(number int) { p.click(fmt.Sprintf(`[data-target="node %d"]`, number-1)) }

	p.click("#open-design")
	assert.NotContains(t, p.text("#menu"), "pre-vote", "only the reference has that")
	p.pick("3 servers", "cluster 3")
	server(1)
	assert.NotContains(t, p.text("#menu"), "snapshot", "the lab cannot make this code take one")
	p.pick("Time out", "campaign n1")
	assert.Contains(t, p.text("#servers"), "n1 leader, term 1")
	server(1)
	p.pick("Add an entry", "propose x")
	assert.Contains(t, p.text("#servers"), "commitIndex=1", "the state is read out of the structs")
	assert.Contains(t, p.text("#listing h3"), "(*Raft).Start")
	server(3)
	p.pick("Crash", "crash n3")
	server(1)
	p.pick("Add an entry", "propose y")
	server(1)
	p.pick("Crash", "crash n1")
	server(3)
	p.pick("Restart", "restart n3")
	server(3)
	p.pick("Time out", "campaign n3")
	server(3)
	p.pick("Add an entry", "propose z")

	assert.Contains(t, p.text("#alarm"), "Leader Completeness")
	assert.Contains(t, p.text("#wrong-step"), "n2 granted n3 a vote")
	assert.Equal(t, "n2", p.text(`#code-lanes [aria-pressed="true"]`))
	assert.Contains(t, p.text("#listing .blamed"), "if candidate.Term != voter.Term {")
	assert.Contains(t, p.text("#listing .ran"), "return true")
	script := p.eval(`document.querySelector("#source").value`)

	file := filepath.Join(folder, "raft/internal/core/election.go")
	const compared = "return candidate.Term > voter.Term\n\t}\n\t"
	replaceIn(t, file, compared+"return true", compared+"return candidate.Indx >= voter.Index")
	p.await(`!document.querySelector("#unbuilt").hidden`)
	assert.Regexp(t, `raft/internal/core/election.go:\d+:\d+: candidate.Indx undefined`, p.text("#unbuilt"))

	replaceIn(t, file, "return candidate.Indx", "println(\"<b>my log ends at\", voter.Index); return candidate.Index")
	p.await(`document.querySelector("#build").textContent.includes("The same script gave")`)
	assert.Contains(t, p.text("#build"), "PASS")
	assert.Equal(t, script, p.eval(`document.querySelector("#source").value`))
	assert.False(t, p.has("#unbuilt:not([hidden]), #wrong-step:not([hidden]), #alarm p"))
	p.click(`#code-lanes [value="1"]`)
	assert.Contains(t, p.text("#code-prints"), "<b>my log ends at 2")
	p.click(`#code-lanes [value="0"]`)
	assert.NotContains(t, p.text("#code-prints"), "my log ends at 2", "n1 was down by then")
}

func TestAPageGivesTheCommandThatDebugsItsEvent(t *testing.T) {
	const replay = "raftlab replay . --test elections/random --seed 4"
	p := open(t, saved(t, &record.Record{Header: record.Header{Name: "elections/random", Replay: replay}, Events: []record.Event{
		{Seq: 1, Kind: record.Boot, Node: "n1"},
		{At: 5, Kind: record.Log, Node: "n1", Text: "I have won"},
		{Seq: 2, At: 5, Kind: record.Role, Node: "n1", Term: 1, Leader: true},
		{Seq: 3, At: 9, Kind: record.Crash, Node: "n1"},
		{At: 9, Kind: record.End},
	}}), "event=2", laptop)
	p.click("#debug")
	assert.Equal(t, replay+" --debug --event 2", p.text("#debug-command"), "a print has no number of its own")
	p.click(`[data-key="ArrowDown"]`)
	assert.Empty(t, p.text("#debug-command"))
	p.click(`[data-key="ArrowDown"]`)
	p.click("#debug")
	assert.Equal(t, replay+" --debug --event 3", p.text("#debug-command"))

	assert.False(t, open(t, saved(t, lesson(t, "election")), "", laptop).has("#debug"), "the reference is not the reader's to debug")
}
