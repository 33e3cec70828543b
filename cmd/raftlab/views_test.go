package main

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func contentOf(t *testing.T, file string) string {
	t.Helper()
	content, err := os.ReadFile(file)
	require.NoError(t, err)
	return string(content)
}

func TestARecordUnderAnyNameShowsAsItsLessonDid(t *testing.T) {
	t.Chdir(t.TempDir())
	status, narration, _ := runTraceCommand(t, "run", "balance-110-115", "--record", "saved.trace", "--html", "lesson.html")
	require.Zero(t, status)
	status, retold, _ := runTraceCommand(t, "run", "saved.trace", "--html", "record.html")
	require.Zero(t, status)
	assert.Equal(t, narration, retold)
	assert.Equal(t, contentOf(t, "lesson.html"), contentOf(t, "record.html"))

	status, steps, _ := runTraceCommand(t, "step", "saved.trace")
	require.Zero(t, status)
	assert.Equal(t, strings.Count(contentOf(t, "saved.trace"), `"kind":"step"`), strings.Count(steps, "══ balance-110-115")+strings.Count(steps, "✓"),
		"each line is a step, or an expectation folded into one")
	assert.Contains(t, steps, "B=110 (balance)  D[s1]=(1, add balance 10, 110)  a=12*")
	assert.NotContains(t, steps, "\x1b")
}

func TestACutRecordIsShownUpToTheCutAndIsNoPass(t *testing.T) {
	t.Chdir(t.TempDir())
	runTraceCommand(t, "run", "balance-110-115", "--record", "whole.jsonl")
	whole := contentOf(t, "whole.jsonl")
	require.NoError(t, os.WriteFile("cut.jsonl", []byte(whole[:strings.Index(whole, `"text":"crash n1"`)]), 0o600))

	for command, want := range map[string]exitStatus{"run": exitInconclusive, "step": 0} {
		status, shown, _ := runTraceCommand(t, command, "cut.jsonl")
		assert.Equal(t, int(want), status)
		assert.Contains(t, shown, "a=11")
		assert.Contains(t, shown, "record is cut off here")
	}
}

func TestViewsRefuseBadInputAndLeaveNothingBehind(t *testing.T) {
	t.Chdir(t.TempDir())
	files := map[string]string{
		"good.trace":   "cluster 1\n",
		"newer.jsonl":  `{"format":"raftlab-record","version":99}`,
		"broken.jsonl": `{"format":"raftlab-record","version":1}` + "\n{\n" + `{"kind":"end"}`,
		"other.json":   `{"version":1,"submissions":[]}`,
	}
	for name, content := range files {
		require.NoError(t, os.WriteFile(name, []byte(content), 0o600))
	}
	for args, want := range map[string]string{
		"step newer.jsonl":                         "newer.jsonl: line 1: raftlab-record version 99 is newer",
		"run broken.jsonl --html out.html":         "broken.jsonl: line 2: not an event",
		"step other.json":                          "other.json: line 1: not a raftlab record",
		"step figure8":                             `did you mean "figure-8"?`,
		"run good.trace --html good.trace":         "would overwrite a file that this command uses",
		"run good.trace --html out --record ./out": "would overwrite a file that this command uses",
		"run good.trace --html no/such.html":       "cannot write no/such.html",
		"site good.trace":                          "good.trace",
	} {
		status, _, stderr := runTraceCommand(t, strings.Fields(args)...)
		assert.Equal(t, int(exitBadInput), status, args)
		assert.Contains(t, stderr, want, args)
	}
	left, err := os.ReadDir(".")
	require.NoError(t, err)
	assert.Len(t, left, len(files))
	assert.Equal(t, files["good.trace"], contentOf(t, "good.trace"))
}
