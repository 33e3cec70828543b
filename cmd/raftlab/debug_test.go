package main

import (
	"os/exec"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/raftlab/raftlab/lab/record"
)

func TestDebuggingAndServingSayWhatTheyNeed(t *testing.T) {
	raftlab := inClassroom(t, map[string]string{})
	t.Setenv("PATH", "")
	for command, wanted := range map[string]string{
		"replay . --test elections/random --debug":               "go install github.com/go-delve/delve",
		"replay . --test elections/random --event 4":             "needs --debug",
		"replay . --test elections/random --debug --shrink":      "[debug shrink]",
		"trace run election --debug":                             "needs --on PATH",
		"trace site pages --seed 3":                              "--on PATH",
		"trace site --on . --seed 3":                             "need --test",
		"trace site --on . --test elections/none":                "there is no scenario",
		"trace site --on . election --test elections/new-leader": "one lesson, one script or one --test",
	} {
		status, _, stderr := raftlab(strings.Fields(command)...)
		assert.Equal(t, 2, status, command)
		assert.Contains(t, stderr, wanted, command)
	}
}

// A first build for Delve takes a minute or two.
func TestDelveStopsInTheServerOfAnEvent(t *testing.T) {
	if _, err := exec.LookPath("dlv"); err != nil {
		t.Skip("SKIPPED the test of --debug, since dlv is not on the PATH")
	}
	raftlab := inClassroom(t, withRaft(t, map[string]string{"one.trace": "cluster 3\nelect n2\n"}))
	status, _, stderr := raftlab("trace", "run", "one.trace", "--on", "ann", "--record", "one.jsonl")
	require.Equal(t, 0, status, stderr)
	played, err := record.Read(strings.NewReader(contentOf(t, "one.jsonl")))
	require.NoError(t, err)
	var last record.Event
	for _, e := range played.Events {
		if e.Kind == record.Delivered && e.Peer == "n3" && e.Message.Method == "Raft.Vote" && e.Message.ReplyTo == 0 {
			last = e
		}
	}

	var stdout strings.Builder
	arguments := []string{"trace", "run", "one.trace", "--on", "ann", "--debug", "--event", strconv.Itoa(last.Seq)}
	require.Equal(t, 0, run(t.Context(), arguments, strings.NewReader("print rf.me*1000+args.From+70\nexit\n"), &stdout, &stdout), stdout.String())
	assert.Regexp(t, `Vote\(\) \S*ann/raft/\w+\.go:\d+ \(hits`, stdout.String())
	assert.Contains(t, stdout.String(), "(dlv) 2071\n", "n3 is asked by n2")
}
