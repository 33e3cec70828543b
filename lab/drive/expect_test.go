package drive

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/lab/record"
)

func TestAnExpectationOfAnUndecidedHistoryIsInconclusive(t *testing.T) {
	for _, wanted := range []bool{true, false} {
		result := lab.Run(lab.Config{}, func(c *lab.Cluster) {
			// A history that really exhausts the budget would take many seconds.
			NewDriver(&Run{Cluster: c}, nil, nil).history(&record.Check{Status: record.Inconclusive, Rule: record.Linearizability}, wanted)
		})
		assert.Equal(t, record.Inconclusive, result.Status)
	}
}
