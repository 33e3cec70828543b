package main

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/traces"
)

func runTraceCommand(t *testing.T, args ...string) (status int, stdout, stderr string) {
	t.Helper()
	return commandLine(t.Context(), append([]string{"trace"}, args...)...)
}

func TestTraceRunsEveryLessonThatItLists(t *testing.T) {
	status, list, _ := runTraceCommand(t, "list")
	require.Zero(t, status)
	require.Equal(t, len(traces.Lessons()), strings.Count(list, "\n"))
	for line := range strings.Lines(list) {
		status, narration, stderr := runTraceCommand(t, "run", strings.Fields(line)[0])
		assert.Zero(t, status, line)
		assert.Contains(t, narration, "Porcupine: the history is", line)
		assert.Empty(t, stderr, line)
	}
}

func TestTraceRunsAnEditedCopyOfALesson(t *testing.T) {
	t.Chdir(t.TempDir())
	_, script, _ := runTraceCommand(t, "show", "balance-110-115")
	require.NoError(t, os.WriteFile("mine.trace", []byte(script), 0o600))
	status, _, _ := runTraceCommand(t, "run", "mine.trace")
	require.Zero(t, status)

	require.NoError(t, os.WriteFile("mine.trace", []byte(strings.ReplaceAll(script, "115", "116")), 0o600))
	status, narration, _ := runTraceCommand(t, "run", "mine.trace", "--record", "mine.jsonl")
	assert.Equal(t, int(exitFailed), status)
	assert.Contains(t, narration, "the answer to alice: wanted 116, got 115")

	file, err := os.Open("mine.jsonl")
	require.NoError(t, err)
	defer file.Close()
	saved, err := record.Read(file)
	require.NoError(t, err)
	assert.Equal(t, narration, traces.Narrate(saved))
}

func TestTraceRefusesBadInputAndHarmsNothing(t *testing.T) {
	t.Chdir(t.TempDir())
	const good = "cluster 1\n"
	require.NoError(t, os.WriteFile("good.trace", []byte(good), 0o600))
	require.NoError(t, os.WriteFile("bad.trace", []byte("cluster 3\nelcet n1\n"), 0o600))

	for args, want := range map[string]string{
		"run balance-110":                     `unknown lesson "balance-110"; did you mean "balance-120"?`,
		"show figure8":                        `unknown lesson "figure8"; did you mean "figure-8"?`,
		"run missing.trace":                   "open missing.trace",
		"run bad.trace --record good.trace":   `bad.trace:2: unknown verb or client "elcet"; did you mean "elect"?`,
		"run good.trace --record good.trace":  "would overwrite a file that this command uses",
		"run good.trace --record no/such/dir": "cannot write no/such/dir",
		"run good.trace --html .":             "cannot write .: it is a directory",
		"run":                                 "accepts 1 arg",
		"rnu":                                 `did you mean "run"?`,
	} {
		status, _, stderr := runTraceCommand(t, strings.Fields(args)...)
		assert.Equal(t, int(exitBadInput), status, args)
		assert.Contains(t, stderr, want, args)
	}
	kept, err := os.ReadFile("good.trace")
	require.NoError(t, err)
	assert.Equal(t, good, string(kept))
}
