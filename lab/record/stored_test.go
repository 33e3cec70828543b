package record_test

import (
	"bytes"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/raftlab/raftlab/lab/record"
)

func TestVersion2OpensWhole(t *testing.T) {
	text, err := os.ReadFile("testdata/v2.jsonl")
	require.NoError(t, err)
	r := read(t, string(text))
	assert.Len(t, r.Events, strings.Count(string(text), "\n")-1)
	assert.Equal(t, record.Linearizability, r.Events[len(r.Events)-2].Check.Rule)

	var again bytes.Buffer
	require.NoError(t, record.Write(&again, r))
	assert.Equal(t, r, read(t, again.String()), "saved as the newest version")
}

func TestWhatAnOlderRecordHasAsWordsIsReadIntoFields(t *testing.T) {
	events := read(t, header+`{"kind":"partition","text":"partition n1 | n2 n3","cuts":[{"from":"n1","to":"n2"}]}
{"kind":"check","check":{"status":"fail","rule":"Expectation","detail":"line 7: the term at g1-2: wanted 2, got 3","seen":{"key":"the term at g1-2","value":"3"}}}
{"kind":"check","check":{"status":"fail","rule":"Panic","detail":"boom\nat raft.go:7 in Make"}}`).Events

	assert.Equal(t, [][]string{{"n1"}, {"n2", "n3"}}, events[0].Sides)
	expected, panicked := events[1].Check, events[2].Check
	assert.Equal(t, 7, expected.Line)
	assert.Equal(t, []string{"g1-2"}, expected.Nodes)
	assert.Equal(t, "Expectation: line 7: the term at g1-2: wanted 2, got 3", expected.String())
	assert.Equal(t, record.Panic, panicked.Rule)
	assert.Equal(t, []string{"Panic: boom", "  at raft.go:7 in Make"}, panicked.Lines())
}

func TestAChecksTextReadsBackAsTheSameText(t *testing.T) {
	stall := record.Liveness.Broken(nil, "no leader: none at all\nthe goroutines of n1:\n  sleep")
	stall.Evidence = []record.Clue{{At: 1206 * time.Millisecond, Text: "n3 restarts"}, {At: 1000 * time.Second, Text: "n1 crashes"}}
	for _, check := range []*record.Check{stall, record.DataRace.Broken(nil, "(§1) looks like a section"), record.Speed.Broken(nil, "")} {
		assert.Equal(t, check, record.ReadCheck(record.Fail, check.Name, check.String()))
	}
}
