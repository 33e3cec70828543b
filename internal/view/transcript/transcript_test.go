package transcript_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/raftlab/raftlab/internal/view/internal/sample"
	"github.com/raftlab/raftlab/internal/view/timeline"
	"github.com/raftlab/raftlab/internal/view/transcript"
)

// tell returns the events and the verdict apart.
func tell(t *testing.T, options transcript.Options) (events, verdict string) {
	t.Helper()
	var text strings.Builder
	require.NoError(t, transcript.Write(&text, timeline.New(sample.UnsavedVote()), options))
	_, rest, _ := strings.Cut(text.String(), "\n\n")
	events, verdict, _ = strings.Cut(rest, "\n\n")
	return events, verdict
}

func TestASpanOfOneServerIsToldUnderTheStudentsNames(t *testing.T) {
	events, verdict := tell(t, transcript.Options{Nodes: []string{"N3"}, From: time.Second, To: time.Second})
	assert.Equal(t, `  1.000s  n2 sends Stimme to n3: Amt:2 Wer:1
  1.000s  │ n3  amt=2  stimme=none  at last save: amt=2 stimme=none buch=[]
  1.000s  arrives: Stimme from n2 to n3
  1.000s  n3 prints: voting
  1.000s  │ n3  stimme=n2  at last save: amt=2 stimme=none buch=[] (differs now: stimme)
  1.000s  First wrong step, at 1.000s: n3 granted n2 a vote that it had not saved.
  1.000s  n3 grants n2 a vote: Granted:true
  1.000s  arrives: Stimme reply from n3 to n2`, events)
	assert.Contains(t, verdict, "raft/wahl.go:38 in (*Raft).Stimme")
	assert.Contains(t, verdict, "replay: go test ./raft -run vote")
}

func TestEachOptionChoosesItsEvents(t *testing.T) {
	events, _ := tell(t, transcript.Options{Show: "prints"})
	assert.Equal(t, "  1.000s  n3 prints: voting", events)
	events, _ = tell(t, transcript.Options{Nodes: []string{"n1"}})
	assert.NotContains(t, events, "n3")
	events, _ = tell(t, transcript.Options{Fields: true})
	assert.Contains(t, events, "resets=2")
	events, _ = tell(t, transcript.Options{From: time.Hour})
	assert.Contains(t, events, "The run ends at 3.000s")

	for want, options := range map[string]transcript.Options{
		"it has n1 n2 n3":  {Nodes: []string{"n4"}},
		"there are all":    {Show: "everything"},
		"before it begins": {From: time.Minute, To: time.Second},
	} {
		assert.ErrorContains(t, transcript.Write(new(strings.Builder), timeline.New(sample.UnsavedVote()), options), want)
	}
}
