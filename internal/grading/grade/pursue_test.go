package grade

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/raftlab/raftlab/internal/dev/gallery"
	"github.com/raftlab/raftlab/internal/grading/report"
	"github.com/raftlab/raftlab/internal/lab/suite"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/lab/scenario"
)

func TestTheHarmOfAWrongStepFailsTheSearchWithAScript(t *testing.T) {
	bugs, code := gallery.Bugs(), files{}
	starter, err := bugs[slices.IndexFunc(bugs, func(e gallery.Exhibit) bool { return e.Name == "stepping-down-clears-vote" })].Starter(os.DirFS("../../.."))
	require.NoError(t, err)
	for name, content := range starter {
		code[name] = string(content)
	}
	built := ready(t, code)
	for _, cache := range []string{"XDG_CACHE_HOME", "LocalAppData"} { // the script is saved there, but Go's own cache stays
		t.Setenv("GOCACHE", built.env.GOCACHE)
		t.Setenv(cache, t.TempDir())
	}
	s, err := scenario.Find("replication/search")
	require.NoError(t, err)
	passed := trial{Test: newTest(s, 1), stack: built}
	passed.Status = report.Pass

	tried, err := built.pursue(t.Context(), passed, s, only("replication"))
	require.NoError(t, err)
	require.Equal(t, report.Fail, tried.Status)
	assert.Equal(t, record.ElectionSafety.Name, tried.Rule)
	assert.Equal(t, "raftlab trace run FILE --on .", tried.StudentsReplay)
	assert.Contains(t, tried.Explanation(), "\n  with search\n")

	job, err := suite.ScriptJob("", []byte(strings.Join(tried.Steps, "\n")))
	require.NoError(t, err)
	again, err := built.workers.Run(t.Context(), job)
	require.NoError(t, err)
	assert.Equal(t, tried.worst.Digest, again.Digest)
}
