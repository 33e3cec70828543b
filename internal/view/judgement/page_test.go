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

func TestLongValuesShowWhereTheyDiffer(t *testing.T) {
	side := strings.Repeat("x", 500)
	_, table, _ := strings.Cut(pageOf(t, 1, side+"written"+side, side+"read"+side, linearizability.Options{}), "<table>")
	assert.Contains(t, table, "xwrittenx")
	assert.Contains(t, table, "xreadx")
}

func TestTheReasonComesBeforeTheGreyRows(t *testing.T) {
	var recorder linearizability.Recorder
	ok := linearizability.Output{Outcome: linearizability.OK}
	recorder.Call("a", linearizability.Input{Kind: linearizability.Put, Value: "A"})(ok)
	for range 30 {
		recorder.Call("b", linearizability.Input{Kind: linearizability.Get})
	}
	recorder.Call("a", linearizability.Input{Kind: linearizability.Get})(ok)

	report := Report{File: &historyfile.File{History: recorder.History()}}
	report.Judge(linearizability.Options{})
	var page strings.Builder
	require.NoError(t, report.WriteHTML(&page))
	top, _, hasGreyRows := strings.Cut(page.String(), `<tr class="neighbour">`)
	require.True(t, hasGreyRows)
	assert.Contains(t, top, "was already out of date")
	assert.Contains(t, top, `<tr class="counterexample">`)
	assert.Contains(t, top, `<tr class="culprit">`)
}
