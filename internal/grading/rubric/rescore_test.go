package rubric

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/raftlab/raftlab/internal/grading/report"
	"github.com/raftlab/raftlab/lab/record"
)

func TestASavedReportIsScoredAgain(t *testing.T) {
	saved, err := report.Read("../report/testdata/report-v1.json")
	require.NoError(t, err)
	ann := &saved.Submissions[0]
	ann.Overrule(ann.Score, []report.Change{{Points: 2, Added: true, Reason: "appeal"}})
	rescore := func(text string) string {
		rules, err := load(t, text)
		require.NoError(t, err)
		require.NoError(t, rules.Rescore(saved))
		return fmt.Sprintf("%s %v/%v", ann.Status, ann.Score, ann.MaxScore)
	}
	assert.Equal(t, "error 9.5/40", rescore("require = ['sessions']"))
	assert.Contains(t, saved.Caveats, "the rubric has the stage replication, which was not run and is left out")
	assert.Equal(t, "error 9.5/30", rescore("version = 1"))
	assert.Equal(t, "error 14/30", rescore("version = 2\ncredit = 'per-fault'"))
	assert.Equal(t, "pass 22/20", rescore("version = 2\nbeyond_course = 'unscored'\n[weights]\nelections = 20"))
	assert.True(t, ann.Tests[1].Unscored)

	other, err := load(t, "layout = 'starter'")
	require.NoError(t, err)
	assert.ErrorContains(t, other.Rescore(saved), "grade the class again")
}

func withScripts(t *testing.T, scripts map[string]string) (*Rubric, error) {
	t.Helper()
	folder := t.TempDir()
	for name, text := range scripts {
		require.NoError(t, os.WriteFile(filepath.Join(folder, name+".trace"), []byte(text), 0o600))
	}
	return load(t, fmt.Sprintf("version = 3\nscripts = %q", folder))
}

func TestAScriptThatCannotBeJudgedIsRefused(t *testing.T) {
	_, err := withScripts(t, map[string]string{"exact": "cluster 3\nelect n1\npropose x\nexpect all commit 99\n"})
	assert.ErrorContains(t, err, `exact.trace:4: "expect all commit 99" cannot be judged`)
}

func TestOnlyTheScriptsThatWerePlayedAreScoredAgain(t *testing.T) {
	const one, two = "cluster 3\nelect n1\n", "cluster 3\nelect n2\n"
	played, err := withScripts(t, map[string]string{"one": one, "two": two})
	require.NoError(t, err)
	rescore := func(scripts map[string]string) (report.Points, error) {
		saved := &report.Report{Submissions: []report.Submission{{Name: "ann", Tests: []report.Test{
			{Name: "scripts/one", Stage: "scripts", Status: report.Pass, Script: played.Hidden()[0].Hash()},
			{Name: "scripts/two", Stage: "scripts", Status: report.Fail, Rule: "Expectation", Failure: record.Expectation.Broken(nil, ""), Script: played.Hidden()[1].Hash()},
		}}}}
		rules, err := withScripts(t, scripts)
		require.NoError(t, err)
		err = rules.Rescore(saved)
		return saved.Submissions[0].Score, err
	}

	score, err := rescore(map[string]string{"one": "# New prose changes nothing.\n" + one, "two": two})
	require.NoError(t, err)
	assert.Equal(t, "5", score.String())
	score, err = rescore(map[string]string{"one": one})
	require.NoError(t, err)
	assert.Equal(t, "10", score.String())
	_, err = rescore(map[string]string{"one": two, "two": two})
	require.ErrorContains(t, err, "one.trace has changed")
	_, err = rescore(map[string]string{"one": one, "three": two})
	assert.ErrorContains(t, err, "three.trace was never played on ann")
}
