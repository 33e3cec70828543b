package script_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/raftlab/raftlab/lab/script"
)

func TestAnOpeningIsTakenOverOnce(t *testing.T) {
	const text = "cluster 2\ntest controller/move without 0-3,7\nservers ctl1 ctl2\ntake-over 1.5s\ncrash ctl2\n"
	steps, fault := script.Parse(text)
	require.Nil(t, fault)
	assert.Equal(t, text, steps.String())

	steps, fault = script.Parse("cluster 3\nwith search\nisolate a\ntake-over 2s\nelect n1\n")
	require.Nil(t, fault)
	opening, rest := steps.Parts()
	assert.Equal(t, []bool{true, false}, []bool{opening.Has(script.Search), rest.Has(script.Search)})

	for lines, wanted := range map[string]string{
		"take-over 1s":                       "comes once",
		"test a\ntake-over 1s\ntake-over 2s": "comes once",
		"test a\ncrash n1":                   "must come before any step",
		"test a\nstage kv":                   "has its own stage",
		"servers x y z":                      `after a line "test"`,
	} {
		_, fault := script.Parse("cluster 3\n" + lines)
		require.NotNil(t, fault, lines)
		assert.Contains(t, fault.Message, wanted)
	}
}
