package play

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/lab/record"
)

func TestAnExpectationOfAnUndecidedHistoryIsInconclusive(t *testing.T) {
	for _, want := range []record.Status{record.Pass, record.Fail} {
		parsed, err := Parse([]byte("cluster 1\nexpect linearizable\n"))
		require.Nil(t, err)
		// A history that really exhausts the budget would take many seconds.
		parsed.steps[1].act = func(pl *player) {
			pl.expectVerdict(want, &record.Check{Status: record.Inconclusive, Rule: lab.Linearizability.Name})
		}

		var statuses []record.Status
		for _, e := range parsed.Play("undecided").Events {
			if e.Kind == record.Checked {
				statuses = append(statuses, e.Check.Status)
			}
		}
		assert.Equal(t, []record.Status{record.Inconclusive}, statuses)
	}
}
