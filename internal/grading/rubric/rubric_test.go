package rubric

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/raftlab/raftlab/internal/grading/report"
)

func load(t *testing.T, text string) (*Rubric, error) {
	t.Helper()
	file := filepath.Join(t.TempDir(), "rubric.toml")
	require.NoError(t, os.WriteFile(file, []byte(text), 0o600))
	return Load(file)
}

func TestTheDefaultIsAValidRubric(t *testing.T) {
	loaded, err := load(t, string(DefaultText()))
	require.NoError(t, err)
	assert.Equal(t, Default(), loaded)

	bare, err := load(t, "version = 3")
	require.NoError(t, err)
	assert.Equal(t, loaded, bare)
	assert.Empty(t, bare.Notes())
}

func TestAPerFaultRubricIsScoredBySharesAndSaysSo(t *testing.T) {
	released, err := Load("testdata/default-v2.toml")
	require.NoError(t, err)
	assert.Equal(t, Default().Hash(), released.Hash())
	assert.Len(t, released.Notes(), 1)

	first, err := Load("testdata/default-v1.toml")
	require.NoError(t, err)
	assert.Equal(t, perTest, first.Credit)
	assert.Empty(t, first.Notes())
}

func TestARubricAsPeopleSaveIt(t *testing.T) {
	clean, err := load(t, "credit = 'all-or-nothing'\nrequire = ['kv']\n[weights]\nelections = 2.5\nkv = 5\n")
	require.NoError(t, err)
	typed, err := load(t, "\ufeffCredit\t= \"All-Or-Nothing\"\r\n\r\nrequire = ['KV']\r\n[Weights]\r\n  KV = 5.0 # late\r\nElections=2.5")
	require.NoError(t, err)
	assert.Equal(t, clean, typed)
	assert.NotEqual(t, Default().Hash(), clean.Hash())
	assert.False(t, clean.Grades("snapshots"))
}

func TestLoadNamesTheLineAtFault(t *testing.T) {
	for text, want := range map[string]string{
		"\n":                       "is empty",
		"version = 4\nnovelty = 1": "rubric of version 4",
		"\nlayout = 'mit'":         `rubric.toml:2: layout cannot be "mit"`,
		"version = 2\n[costs]\nrace = {whole = 101}": "rubric.toml:3: a cost of race is 101",
		"version = 2\n[costs]\nraces = {whole = 1}":  `rubric.toml:3: there is no setting "costs.races"`,
		"version = 2\n[tests]\n'kv/basics' = 1":      `rubric.toml:3: a test cannot be "kv/basics"`,
		"\nelections = 5":                            `rubric.toml:2: there is no setting "elections"`,
		"[weights]\nkv = 1\nelection = 5":            `rubric.toml:3: a stage cannot be "election"; it can be elections, replication`,
		"[weights]\nkv = -1":                         "rubric.toml:2: the weight of kv is -1",
		"[weights]\nkv = nan":                        "rubric.toml:2: the weight of kv is NaN",
		"[weights]\nkv = 2,5":                        "rubric.toml:2:",
		"[weights]\nkv = '5'":                        "rubric.toml:2:",
		"[weights]\nkv = 1\nKV = 2":                  "kv has two weights",
		"\n[weights]\nkv = 0":                        "rubric.toml:2: no stage has any points",
		"\n\nbeyond_course = 'no'":                   `rubric.toml:3: beyond_course cannot be "no"`,
		"require = ['sessions']\n[weights]\nkv= 1":   `rubric.toml:1: a required stage cannot be "sessions"`,
	} {
		_, err := load(t, text)
		assert.ErrorContains(t, err, want, text)
	}
}

func TestTheArithmeticOfVersion1(t *testing.T) {
	const weights = "\n[weights]\nelections = 10\nkv = 5\nsessions = 5"
	for _, c := range []struct {
		rubric, want string
		status       report.Status
	}{
		{weights, "11.66/15", report.Fail},
		{"credit = 'all-or-nothing'" + weights, "5/15", report.Fail},
		{"beyond_course = 'unscored'" + weights, "15/15", report.Pass},
		{"[weights]\nelections = 0\nkv = 5\nsessions = 5", "5/5", report.Pass},
	} {
		rules, err := load(t, c.rubric)
		require.NoError(t, err)
		s := report.Submission{Tests: []report.Test{
			{Stage: "elections", Status: report.Pass},
			{Stage: "elections", Status: report.Pass},
			{Stage: "elections", Status: report.Fail, BeyondCourse: true},
			{Stage: "kv", Status: report.Pass},
			{Stage: "sessions", Status: report.Skipped},
		}}
		rules.Score(&s)
		assert.Equal(t, c.want, s.Score.String()+"/"+s.MaxScore.String(), c.rubric)
		assert.Equal(t, c.status, s.Status, c.rubric)
		assert.Equal(t, report.Skipped, s.Stages[2].Status)
	}
}

func TestAnInconclusiveTestIsNoPass(t *testing.T) {
	s := report.Submission{Tests: []report.Test{{Stage: "kv", Status: report.Pass}, {Stage: "kv", Status: report.Inconclusive, Cause: "out of budget"}}}
	Default().Score(&s)
	assert.Equal(t, "inconclusive, 7.5: out of budget", string(s.Status)+", "+s.Score.String()+": "+s.Cause)
}
