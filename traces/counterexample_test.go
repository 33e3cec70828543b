package traces_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/traces"
)

func TestAFalseClaimOfLinearizabilityShowsTheOperations(t *testing.T) {
	lesson, err := traces.Find("append-twice")
	require.NoError(t, err)
	played, err := traces.Play("test", []byte(strings.Replace(string(lesson.Script), "expect not linearizable", "expect linearizable", 1)))
	require.NoError(t, err)

	i := slices.IndexFunc(played.Events, func(e record.Event) bool {
		return e.Kind == record.Checked && e.Check.Rule == record.Expectation && e.Check.Status == record.Fail
	})
	require.Positive(t, i)
	assert.Contains(t, played.Events[i].Check.String(), "AA")
	assert.NotEmpty(t, played.Events[i].Check.Evidence)
}
