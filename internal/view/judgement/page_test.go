package judgement

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/raftlab/raftlab/linearizability"
	"github.com/raftlab/raftlab/linearizability/historyfile"
)

// pageOf draws so many puts of text, and then a get that returns read.
func pageOf(t *testing.T, puts int, text, read string, opts linearizability.Options) string {
	t.Helper()
	var recorder linearizability.Recorder
	for range puts {
		recorder.Call(text, linearizability.Input{Kind: linearizability.Put, Key: text, Value: text})(linearizability.Output{Outcome: linearizability.OK})
	}
	recorder.Call(text, linearizability.Input{Kind: linearizability.Get, Key: text})(linearizability.Output{Outcome: linearizability.OK, Value: read})

	h := recorder.History()
	var page strings.Builder
	report := Report{Name: "<b>name</b>", File: &historyfile.File{History: h}, Result: linearizability.Check(h, opts)}
	require.NoError(t, report.WriteHTML(&page))
	return page.String()
}

func TestAPageStaysSmallAndSaysWhatItLeftOut(t *testing.T) {
	huge := strings.Repeat("<\x00", 10_000)
	for want, page := range map[string]string{
		"the first 500 operations. Left out: the other 501 of":                         pageOf(t, 1000, huge, huge, linearizability.Options{}),
		"the counterexample. Left out: the other 999 of":                               pageOf(t, 1000, huge, "other", linearizability.Options{}),
		"the first 500 operations on the key that ran out. Left out: the other 501 of": pageOf(t, 1000, huge, huge, linearizability.Options{Steps: 1}),
	} {
		assert.Contains(t, page, want)
		assert.Less(t, len(page), 1<<20)
	}
}

func TestUsersTextStaysText(t *testing.T) {
	page := pageOf(t, 1, "<script>", "</pre><img>", linearizability.Options{})
	assert.Contains(t, page, "&lt;script&gt;")
	for _, markup := range []string{"<script", "<img", "<b>"} {
		assert.NotContains(t, page, markup)
	}
}
