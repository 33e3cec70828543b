package main

import (
	"encoding/json"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"mvdan.cc/sh/v3/shell"

	"github.com/raftlab/raftlab/internal/dev/slow"
	"github.com/raftlab/raftlab/internal/grading/report"
	"github.com/raftlab/raftlab/lab/record"
)

// withRaft adds to the files a correct Raft of 2024, in "ann", with each old text replaced by the new.
func withRaft(t *testing.T, files map[string]string, oldNew ...string) map[string]string {
	t.Helper()
	for _, folder := range []string{"../../internal/grading/grade/testdata/raft/", "../../internal/grading/grade/testdata/classic/raft/"} {
		entries, err := os.ReadDir(folder)
		require.NoError(t, err)
		for _, entry := range entries {
			files["ann/raft/"+entry.Name()] = strings.NewReplacer(oldNew...).Replace(contentOf(t, folder+entry.Name()))
		}
	}
	return files
}

const strandedLeader = "version 2\r\ncluster 3\nelect n1\npartition n1 | n2 n3\n# Nobody gets x.\npropose x\nelect n2\npropose y\nheal\n"

func TestScriptsAreHiddenTestsWithPoints(t *testing.T) {
	raftlab := inClassroom(t, withRaft(t, map[string]string{
		"ta/rubric.toml":        "version = 2\nscripts = 'hidden'\n[tests]\n'scripts/right' = 3\n[weights]\nscripts = 8",
		"ta/hidden/Right.TRACE": strandedLeader + "expect all has-applied y",
		"ta/hidden/wrong.trace": strandedLeader + "expect n1 has-applied x",
		"ta/hidden/bank.trace":  "cluster 3\nelect n1\nregister a\na add k 1",
	}))
	status, stdout, stderr := raftlab("grade", "ann", "--rubric", "ta/rubric.toml", "--format", "json")
	require.Equal(t, 1, status, stderr)
	var result report.Report
	require.NoError(t, json.Unmarshal([]byte(stdout), &result))
	var got []string
	for _, test := range result.Submissions[0].Tests {
		got = append(got, test.Name+" "+string(test.Status)+" "+test.Score.String())
	}
	assert.Equal(t, []string{"scripts/right pass 4.8", "scripts/bank error 0", "scripts/wrong fail 0"}, got)

	words, err := shell.Fields(result.Submissions[0].Tests[2].Replay, nil)
	require.NoError(t, err)
	status, stdout, _ = raftlab(words[1:]...)
	assert.Equal(t, 1, status)
	assert.Contains(t, stdout, "Nobody gets x.\n\n> propose x")
	assert.Contains(t, stdout, `line 10: x at n1: wanted applied, got not applied`)

	status, _, _ = raftlab("trace", "run", "ta/hidden/Right.TRACE")
	assert.Equal(t, 0, status, "it holds on the reference too")
}

// withOwnCache keeps what raftlab saves out of the user's cache, and leaves Go its own.
func withOwnCache(t *testing.T) {
	t.Helper()
	goCache, err := exec.Command("go", "env", "GOCACHE").Output()
	require.NoError(t, err)
	t.Setenv("GOCACHE", strings.TrimSpace(string(goCache)))
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
}

// replayIn returns the arguments of the command that repeats a failure.
func replayIn(t *testing.T, stdout string) []string {
	t.Helper()
	_, replay, _ := strings.Cut(stdout, "replay: raftlab ")
	replay, _, _ = strings.Cut(replay, "\n")
	words, err := shell.Fields(replay, nil)
	require.NoError(t, err)
	return words
}

func TestAHuntEndsInAScriptThatRepeatsItsFailure(t *testing.T) {
	withOwnCache(t)
	raftlab := inClassroom(t, withRaft(t, map[string]string{}, "args.LastIndex >= rf.last()", "true"))
	status, hunted, stderr := raftlab("hunt", "ann", "--test", "replication/search", "--runs", "2000", "--fresh")
	require.Equal(t, 1, status, hunted+stderr)
	assert.Regexp(t, `\d+ runs, \d+ events`, hunted)
	words := replayIn(t, hunted)
	require.Equal(t, []string{"trace", "run"}, words[:2])
	for line := range strings.Lines(contentOf(t, words[2])) {
		assert.Contains(t, hunted, line)
	}

	status, played, stderr := raftlab(append(words, "--record", "run.jsonl")...)
	require.Equal(t, 1, status, played+stderr)
	run, err := record.Read(strings.NewReader(contentOf(t, "run.jsonl")))
	require.NoError(t, err)
	assert.Contains(t, hunted, "digest "+run.Events[len(run.Events)-1].Text)
	assert.Contains(t, hunted, run.Finding().Summary)
	assert.Contains(t, played, run.Finding().Summary)
}

func TestAHuntFindsARaceOnlyIfAsked(t *testing.T) {
	slow.Test(t)
	const start = "func (rf *Raft) Start(command interface{}) (int, int, bool) {\n"
	raftlab := inClassroom(t, withRaft(t, map[string]string{}, start, start+"if !rf.leads { return -1, 0, false }\n"))
	hunt := []string{"hunt", "ann", "--test", "replication/concurrent-callers", "--runs", "4", "--fresh"}
	status, stdout, stderr := raftlab(hunt...)
	require.Equal(t, 0, status, stdout+stderr)

	status, stdout, stderr = raftlab(append(hunt, "--race")...)
	require.Equal(t, 1, status, stdout+stderr)
	assert.Contains(t, stdout, "in (*Raft).Start")
	assert.Regexp(t, "replay: .* --race", stdout)

	withOwnCache(t)
	status, stdout, stderr = raftlab("hunt", "ann", "--test", "replication/search", "--runs", "200", "--fresh", "--race")
	require.Equal(t, 1, status, stdout+stderr)
	assert.Contains(t, stdout, "with race-detector")
	status, stdout, _ = raftlab(replayIn(t, stdout)...)
	assert.Equal(t, 1, status)
	assert.Contains(t, stdout, "in (*Raft).Start")
}

func TestHoldingAGoroutineBackMakesNoRace(t *testing.T) {
	const held = "cluster 3\nstage replication\nwith search\nwith race-detector\nlevel\nload light\n" +
		"preempt all at place 0 of 1 until term\nambush all at each hold with outrun\nwait 1s"
	raftlab := inClassroom(t, withRaft(t, map[string]string{"held.trace": held}))
	status, stdout, stderr := raftlab("trace", "run", "held.trace", "--on", "ann")
	assert.Equal(t, 0, status, stdout+stderr)
}

func TestHuntsAndScriptsRefuseBadUsage(t *testing.T) {
	raftlab := inClassroom(t, map[string]string{
		"a/x": "", "none.toml": "version = 2\nscripts = 'a'",
		"bad.toml": "version = 2\nscripts = 'bad'", "bad/x.trace": "cluster 3\nflaw no-dedup",
	})
	for args, want := range map[string]string{
		"hunt":                         "hunt takes the PATH",
		"hunt a --test nothing":        "matches no test",
		"hunt a --exhaustive 9":        "from 1 to 4",
		"hunt a --shard 3/2":           "from 1 to N",
		"hunt a --fresh --resume x":    "not both",
		"trace run bad/x.trace --on a": `bad/x.trace:2: "flaw no-dedup" cannot be played`,
		"grade a --rubric none.toml":   "none.toml:2: a has no .trace file",
		"grade a --rubric bad.toml":    "x.trace:2:",
	} {
		status, _, stderr := raftlab(strings.Fields(args)...)
		assert.Equal(t, 2, status, args)
		assert.Contains(t, stderr, want, args)
	}
}
