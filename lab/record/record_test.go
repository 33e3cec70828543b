package record_test

import (
	"bytes"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/raftlab/raftlab/lab/record"
)

const header = `{"format":"raftlab-record","version":1,"name":"demo","seed":1}` + "\n"

// sample is the lesson append-twice, as version 1 of the format saved it.
func sample(t *testing.T) string {
	t.Helper()
	text, err := os.ReadFile("testdata/v1.jsonl")
	require.NoError(t, err)
	return string(text)
}

func read(t *testing.T, text string) *record.Record {
	t.Helper()
	r, err := record.Read(strings.NewReader(text))
	require.NoError(t, err)
	return r
}

func TestVersion1OpensWhole(t *testing.T) {
	r := read(t, sample(t))
	assert.Equal(t, "append-twice", r.Header.Name)
	assert.False(t, r.Cut)
	history := r.History()
	assert.Equal(t, "AA", history[len(history)-1].Output.Value)

	var again bytes.Buffer
	require.NoError(t, record.Write(&again, r))
	assert.Equal(t, r, read(t, again.String()), "saved as the newest version")
	assert.NotContains(t, again.String(), `"fields"`, "each message's text has become a value")

	var told []string
	for _, e := range r.Events {
		told = append(told, e.Sentence().String())
	}
	assert.Subset(t, told, []string{
		"n2 grants n1 a vote", "n1 sends heartbeat to n2", "n1 sends AppendEntries to n2",
		"lost (dropped): reply from n1 to alice", "alice sees get name → AA",
	})
}

func TestTheWayAFileWasSavedChangesNothing(t *testing.T) {
	clean := sample(t)
	assert.Equal(t, read(t, clean), read(t, "\uFEFF"+strings.ReplaceAll(clean, "\n", "\r\n\r\n")))
}

func TestACutRecordOpensUpToTheCut(t *testing.T) {
	whole := sample(t)
	half := whole[:len(whole)/2]
	r := read(t, half)
	assert.True(t, r.Cut)
	assert.Equal(t, read(t, whole).Events[:strings.Count(half, "\n")-1], r.Events)
}

func TestBadRecordsAreRefusedWithTheLine(t *testing.T) {
	for text, want := range map[string]string{
		"":            "not a raftlab record",
		"cluster 3\n": "line 1: not a raftlab record",
		`{"format":"raftlab-record","version":4,"seed":"new"}`: "version 4 is newer",
		header + "{\n" + `{"kind":"end"}`:                      "line 2: not an event",
		header + "\n" + `{"kind":"call"}`:                      `line 3: this "call" event lacks its content`,
		header + `{"kind":"dance"}`:                            `line 2: unknown kind of event "dance"`,
		header + strings.Repeat("x", 17<<20):                   "line 2: a line may be at most 16 MiB long",
	} {
		_, err := record.Read(strings.NewReader(text))
		assert.ErrorContains(t, err, want)
	}
}

func ExampleRecord_History() {
	r, err := record.Read(strings.NewReader(header +
		`{"kind":"call","node":"alice","op":1,"input":{"kind":"append","key":"name","value":"A"}}`))
	if err != nil {
		panic(err)
	}
	op := r.History()[0]
	fmt.Println(op.Client, op.Input.Kind, op.Output.Outcome)
	// Output: alice append unknown
}

func TestVersion3OpensAndIsWrittenBackAsItWas(t *testing.T) {
	text, err := os.ReadFile("testdata/v3.jsonl")
	require.NoError(t, err)
	var again bytes.Buffer
	require.NoError(t, record.Write(&again, read(t, string(text))))
	assert.Equal(t, string(text), again.String())
}
