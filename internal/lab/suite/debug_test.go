package suite_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/raftlab/raftlab/internal/lab/suite"
	"github.com/raftlab/raftlab/lab/record"
)

func TestADebuggerStopsWhereAnEventsWorkBegins(t *testing.T) {
	const ticker, handler, write = 1, 2, 3 // statements, each on the line of its number
	run := &suite.Followed{
		Outcome: suite.Outcome{Record: &record.Record{Events: []record.Event{
			{Seq: 1, At: 5, Kind: record.Sent, Node: "n1", Peer: "n2"},
			{Seq: 2, At: 7, Kind: record.Delivered, Node: "n1", Peer: "n2"},
			{Seq: 3, At: 8, Kind: record.Crash, Node: "n2"},
			{Seq: 4, At: 10, Kind: record.Crash, Node: "n1"},
		}}},
		Statements: []record.Place{{}, {Line: ticker}, {Line: handler}, {Line: write}},
		Work: []record.Work{
			{At: 2, Node: "n2", Statements: []int{ticker}},
			{At: 5, Node: "n1", Statements: []int{ticker}},
			{At: 7, Node: "n2", Seq: 1, Statements: []int{ticker}},
			{At: 7, Node: "n2", Seq: 2, Statements: []int{handler, write}},
			{At: 9, Node: "n1", Seq: 3, Statements: []int{ticker}},
		},
	}
	stopsAt := func(event, work, line int) {
		t.Helper()
		stop, err := run.StopAt(event)
		require.NoError(t, err)
		assert.Equal(t, run.Work[work], stop.Work)
		assert.Equal(t, line, stop.Place.Line)
	}
	stopsAt(0, 0, ticker)
	stopsAt(1, 1, ticker)
	stopsAt(2, 3, handler)
	stopsAt(3, 4, ticker)
	_, err := run.StopAt(4)
	require.ErrorContains(t, err, "choose an earlier one")
	_, err = run.StopAt(5)
	require.ErrorContains(t, err, "from 1 to 4")

	finding := &record.Finding{Node: "n2", At: 7, Where: []record.Place{{Line: write}}}
	run.Record.Events = append(run.Record.Events, record.Event{Kind: record.Diagnosed, Finding: finding})
	stopsAt(0, 3, write)
}
