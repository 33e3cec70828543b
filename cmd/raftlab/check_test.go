package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/linearizability"
	"github.com/raftlab/raftlab/linearizability/historyfile"
)

const checkSamples = "../../linearizability/historyfile/testdata/"

func runCheck(t *testing.T, stdin string, args ...string) (status int, output string) {
	t.Helper()
	var out strings.Builder
	status = run(t.Context(), append([]string{"check"}, args...), strings.NewReader(stdin), &out, &out)
	return status, out.String()
}

func TestCheckExitStatus(t *testing.T) {
	const readsZero = "0 :invoke :read nil\n0 :ok :read 0\n1 :invoke :read nil\n1 :ok :read nil\n"
	for _, c := range []struct {
		stdin, args string
		status      int
		want        string
	}{
		{"", checkSamples + "versioned.jsonl", 0, "versioned model"},
		{"", checkSamples + "lost-write.jsonl", 1, "lost write on key guests: saw +Max; possible: Zoë+Max"},
		{"", checkSamples + "stale-read.edn", 1, "stale read: saw 1; possible: 2, 3"},
		{"", checkSamples + "failed-write.log", 1, "read of a failed write: saw 7; possible: nil"},
		{"", checkSamples + "versioned.jsonl --max-steps 1", 3, "key lock ran out of its budget"},
		{"", checkSamples + "stale-read.edn --model kv", 2, "stale-read.edn:5: the kv model has no cas"},
		{"", checkSamples + "array.json", 0, "(json, register model): 2 operations"},
		{"", checkSamples + "one-step-txn.edn", 0, "2 operations on 1 key"},
		{"", checkSamples + "coloured.log", 0, "3 operations"},
		{"", checkSamples + "bare-number.log", 0, "Passed over 2 log lines"},
		{"0 :invoke :txn [[:r 1 nil] [:w 1 2]]\n", "-", 2, "standard input:1: this transaction has 2 steps"},
		{"", "-", 0, "the history is empty"},
		{readsZero, "-", 1, "saw 0; possible: nil"},
		{readsZero, "- --initial 0", 0, "Dropped 1 read of nil"},
		{"hello\n", "-", 2, "standard input:1: no operation was recognised"},
		{"", "missing.edn", 2, "missing.edn: "},
		{"", "- --model queue", 2, `unknown model "queue"`},
		{"", "- --format xml", 2, `unknown format "xml"`},
		{"", "- --max-steps 0", 2, "at least 1"},
		{"", "", 2, "one FILE"},
	} {
		status, output := runCheck(t, c.stdin, strings.Fields(c.args)...)
		assert.Equal(t, c.status, status, c.args)
		assert.Contains(t, output, c.want, c.args)
	}
}

func TestCheckSuggestsAnInitialValueOnlyIfThatIsAllThatIsWrong(t *testing.T) {
	read := func(value string) string { return "0 :invoke :read nil\n0 :ok :read " + value + "\n" }
	write := func(value string) string { return "0 :invoke :write " + value + "\n0 :ok :write " + value + "\n" }
	for history, suggested := range map[string]bool{
		read("0") + write("1") + read("1"):         true,
		read("nil") + read("0"):                    true,
		"0 :invoke :cas [0 1]\n0 :ok :cas [0 1]\n": true,
		read("0") + write("1") + read("0"):         false,
		write("0") + read("0") + read("nil"):       false,
		read("1"):                                  false,
	} {
		status, text := runCheck(t, history, "-")
		assert.Equal(t, 1, status, history)
		assert.Equal(t, suggested, strings.Contains(text, "--initial 0"), history)
		_, report := runCheck(t, history, "-", "--format", "json")
		assert.Equal(t, suggested, strings.Contains(report, `"suggested_initial": "0"`), history)
		if suggested {
			status, _ = runCheck(t, history, "-", "--initial", "0")
			assert.Zero(t, status, history)
		}
	}
}

func TestCheckJSONKeepsItsFields(t *testing.T) {
	history, err := os.ReadFile(checkSamples + "failed-write.log")
	require.NoError(t, err)
	status, output := runCheck(t, string(history), "-", "--format", "json")
	assert.Equal(t, 1, status)

	var work struct{ Steps json.Number }
	require.NoError(t, json.Unmarshal([]byte(output), &work))
	assert.JSONEq(t, `{"version": 1, "file": "standard input", "format": "jepsen-log", "model": "register",
		"verdict": "not linearizable", "summary": "read of a failed write: saw 7; possible: nil", "steps": `+work.Steps.String()+`,
		"counts": {"operations": 2, "keys": 1, "failed": 1, "unknown": 0, "dropped_nil_reads": 0, "nemesis_entries": 1, "skipped_lines": 1},
		"violation": {"key": "", "pattern": "read of a failed write", "possible": [{"outcome": "ok"}], "possible_is_complete": true,
			"culprit": {"line": 5, "process": "1", "call": 5, "return": 6, "input": {"kind": "read"}, "output": {"outcome": "ok", "value": "7"}},
			"witness": [
				{"line": 2, "process": "0", "call": 2, "return": 3, "input": {"kind": "write", "value": "7"}, "output": {"outcome": "failed"}},
				{"line": 5, "process": "1", "call": 5, "return": 6, "input": {"kind": "read"}, "output": {"outcome": "ok", "value": "7"}}]}}`, output)
}

func TestCheckWritesAPageButNeverOverItsInput(t *testing.T) {
	page := filepath.Join(t.TempDir(), "why.html")
	status, _ := runCheck(t, "", checkSamples+"stale-read.edn", "--html", page)
	assert.Equal(t, 1, status)

	status, output := runCheck(t, "", page, "--html", page)
	assert.Equal(t, 2, status)
	assert.Contains(t, output, "would overwrite the history")
	html, err := os.ReadFile(page)
	require.NoError(t, err)
	assert.Contains(t, string(html), "read → 1 (impossible)")

	status, output = runCheck(t, "", "-", "--html", filepath.Join(page, "below-a-file.html"))
	assert.Equal(t, 2, status)
	assert.Contains(t, output, "cannot write")
}

func TestCheckReadsOurOwnRecords(t *testing.T) {
	path := filepath.Join(t.TempDir(), "run.jsonl")
	var saved strings.Builder
	require.NoError(t, record.Write(&saved, &record.Record{Events: []record.Event{
		{Kind: record.Call, Node: "alice", Op: 1, Input: &linearizability.Input{Kind: linearizability.Add, Key: "till", Amount: 10}},
		{Kind: record.Return, Node: "alice", Op: 1, Output: &linearizability.Output{Outcome: linearizability.OK, Value: "20"}},
		{Kind: record.End},
	}}))
	whole := saved.String()
	for text, want := range map[string]string{
		whole:                "applied twice on key till: saw 20; possible: 10",
		"\uFEFF" + whole:     "applied twice on key till: saw 20; possible: 10",
		whole[:len(whole)-5]: "run.jsonl:4: the record is cut off",
	} {
		require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
		_, output := runCheck(t, "", path)
		assert.Contains(t, output, want)
	}
}

func TestCheckRefusesAHugeFileUnread(t *testing.T) {
	path := filepath.Join(t.TempDir(), "huge")
	require.NoError(t, os.WriteFile(path, nil, 0o600))
	require.NoError(t, os.Truncate(path, historyfile.MaxSize+1))
	status, output := runCheck(t, "", path)
	assert.Equal(t, 2, status)
	assert.Contains(t, output, "larger than the limit")
}
