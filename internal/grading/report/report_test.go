package report

import (
	"encoding/csv"
	"encoding/json"
	"encoding/xml"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/raftlab/raftlab/lab/record"
)

const sampleFile = "testdata/report-v1.json"

func sample(t *testing.T) *Report {
	t.Helper()
	r, err := Read(sampleFile)
	require.NoError(t, err)
	return r
}

func written(t *testing.T, name string, r *Report) string {
	t.Helper()
	format, err := FindFormat(name)
	require.NoError(t, err)
	var out strings.Builder
	require.NoError(t, format.Write(&out, r))
	return out.String()
}

func saved(t *testing.T, text string) string {
	t.Helper()
	file := filepath.Join(t.TempDir(), "report.json")
	require.NoError(t, os.WriteFile(file, []byte(text), 0o600))
	return file
}

func TestTheSampleComesBackWithOnlyNewFieldsAdded(t *testing.T) {
	want, err := os.ReadFile(sampleFile)
	require.NoError(t, err)
	r := sample(t)
	assert.JSONEq(t, written(t, "json", r), written(t, "json", reread(t, r)))
	for _, s := range r.Submissions {
		for i := range s.Tests {
			s.Tests[i].Failure, s.Tests[i].StudentsReplay = nil, ""
		}
	}
	assert.JSONEq(t, string(want), written(t, "json", r))

	fromWindows, err := Read(saved(t, "\ufeff"+strings.ReplaceAll(string(want), "\n", "\r\n")))
	require.NoError(t, err)
	assert.Equal(t, sample(t), fromWindows)
}

func reread(t *testing.T, r *Report) *Report {
	t.Helper()
	again, err := Read(saved(t, written(t, "json", r)))
	require.NoError(t, err)
	return again
}

func TestWhatAnOlderReportHasAsWordsIsReadIntoFields(t *testing.T) {
	tests := reread(t, &Report{Version: Version, Submissions: []Submission{{Name: "a", Status: Fail, Tests: []Test{
		{Status: Fail, Rule: "Speed", Cause: "Speed: slow", Replay: "raftlab replay '/a --test b' --test kv/speed --race",
			Warnings: []Warning{{Summary: "Apply Order (§5.3): again"}}},
		{Status: Fail, Cause: NotAttempted + ", and the rubric requires it"},
		{Status: Skipped, Cause: "the submission's layout does not have this stage"},
	}}}}).Submissions[0].Tests
	assert.Equal(t, record.BudgetHarm, tests[0].Severity())
	assert.Equal(t, "Apply Order", tests[0].Warnings[0].Rule)
	assert.Equal(t, "raftlab replay . --test kv/speed --race", tests[0].StudentsReplay)
	tests[1].Require(false)
	assert.Equal(t, Test{Status: Skipped, Cause: NotAttempted, Unattempted: true, Unscored: true}, tests[1])
	assert.False(t, tests[2].Unattempted)
}

func TestARulesSeverityIsStoredWithIt(t *testing.T) {
	test := Test{Status: Fail}
	test.Enter(record.Rule{Name: "Frugal Gossip", Severity: record.BudgetHarm}.Broken(nil, "too much"))
	stored := reread(t, &Report{Version: Version, Submissions: []Submission{{Name: "a", Status: Fail, Tests: []Test{test}}}})
	assert.Equal(t, record.BudgetHarm, stored.Submissions[0].Tests[0].Severity())
}

func TestReadRefuses(t *testing.T) {
	for text, want := range map[string]string{
		`{"version": 2, "submissions": "new"}`:                             "of version 2",
		"{\n\"version\": 1,\n\"submissions\": [}":                          "report.json:3:",
		"{\"version\": 1,\n\"submissions\": [{\"name\": 7}]}":              "report.json:2:",
		`{"version": 1, "submissions": [{"score": null}]}`:                 "a score is null",
		`{"score": 10, "tests": []}`:                                       `lacks "version"`,
		`{"version": 1, "submissions": [{"name": "a", "status": "okay"}]}`: "no known status",
		``: "report.json:1:",
	} {
		_, err := Read(saved(t, text))
		assert.ErrorContains(t, err, want)
	}
}

func TestText(t *testing.T) {
	assert.Equal(t, `ann: fail, 7.5/30 (MIT 2023-24, in src/raft; 54 simulated seconds)
  elections     fail     7.5/15  1 of 2 tests
  kv            error      0/15  0 of 1 tests
  skipped, and not in the score: sessions

FAIL elections/restart (seed 2)
  Election Safety (§5.2): n1 and n2 both lead term 3
      1.206s  n3 restarts
  This test uses a kind of fault, or a cluster size, that the course's own tests never use.
  replay: raftlab replay /class/ann --test elections/restart --seed 2

ERROR in 1 of 3 tests
  it does not build: src/kvraft/server.go:9:2: undefined: x
  replay: raftlab replay /class/ann --test kv/basic --seed 1

WARN elections/first: labgob: the field Entry.term is not exported
FLAG src/raft/util.go:4 imports unsafe

Note: data races were not looked for.
`, written(t, "text", sample(t)))
}

func TestTextTellsACauseOnce(t *testing.T) {
	r := sample(t)
	s := &r.Submissions[0]
	s.Tests = append(s.Tests, s.Tests[1], s.Tests[2])
	text := written(t, "text", r)
	assert.Equal(t, 1, strings.Count(text, "n3 restarts"))
	assert.Equal(t, 2, strings.Count(text, "--test elections/restart"))
	assert.Contains(t, text, "both lead term 3, as in elections/restart")
	assert.Equal(t, 1, strings.Count(text, "ERROR in 2 of 5 tests"))
}

func TestAStudentsTextStaysText(t *testing.T) {
	const name, cause = `=SUM(A1), "bo" <b>`, "Panic: \x1b[2J]]></failure>\n::error::x"
	r := sample(t)
	r.Submissions[0].Name, r.Submissions[0].Cause, r.Submissions[0].Tests[1].Cause = name, cause, cause
	r.Gradebook = Gradebook{{Points: 30}}

	for _, format := range FormatNames() {
		assert.NotContains(t, written(t, format, r), "\x1b", format)
	}
	assert.NotContains(t, written(t, "classroom50", r), "::")

	rows, err := csv.NewReader(strings.NewReader(written(t, "csv", r))).ReadAll()
	require.NoError(t, err)
	assert.Equal(t, [][]string{
		{"name", "status", "score", "max_score", "elections", "kv", "sessions", "layout", "flags", "cause", "replay"},
		{"'" + name, "fail", "7.5", "30", "7.5", "0", "", "MIT 2023-24", "src/raft/util.go:4 imports unsafe",
			`Panic: \x1b[2J]]></failure>`, "raftlab replay /class/ann --test elections/restart --seed 2"},
	}, rows)

	var document junitSuites
	require.NoError(t, xml.Unmarshal([]byte(written(t, "junit", r)), &document))
	suite := document.Suites[0]
	assert.Equal(t, name, suite.Name)
	assert.Equal(t, []string{"54.200", "0.000"}, []string{suite.Time, suite.Cases[0].Time})
	assert.Equal(t, []int{4, 1, 1, 1}, []int{suite.Tests, suite.Failures, suite.Errors, suite.Skipped})
	assert.Equal(t, `Panic: \x1b[2J]]></failure>`, suite.Cases[1].Failure.Message)
}

func TestGradescope(t *testing.T) {
	var results gradescopeResults
	require.NoError(t, json.Unmarshal([]byte(written(t, "gradescope", sample(t))), &results))
	assert.Equal(t, "7.5", results.Score.String())
	require.Len(t, results.Tests, 3)
	assert.Equal(t, []string{"passed", "failed", "failed"}, []string{results.Tests[0].Status, results.Tests[1].Status, results.Tests[2].Status})
	assert.Contains(t, results.Tests[1].Output, "replay: raftlab replay . --test")
	assert.Equal(t, []string{"src/raft/util.go:4 imports unsafe"}, results.ForStaff.Flags)
	assert.NotContains(t, written(t, "gradescope", sample(t)), "hidden", "one hidden test hides the total")
}

func TestASitesFormatHoldsOneSubmission(t *testing.T) {
	format, err := FindFormat("Gradescope")
	require.NoError(t, err)
	_, err = format.Fits(&Report{Submissions: make([]Submission, 2)})
	require.ErrorContains(t, err, "one submission, not 2")
	_, err = FindFormat("yaml")
	require.ErrorContains(t, err, "text, json, csv, junit, gradescope, classroom50")
}

func TestMerge(t *testing.T) {
	shard := func(name string, index int, change func(*Report)) string {
		r := sample(t)
		r.Submissions[0].Name, r.Shard = name, Shard{index, 2, "class"}
		if change != nil {
			change(r)
		}
		return saved(t, written(t, "json", r))
	}
	first, second := shard("ann", 1, nil), shard("bob", 2, nil)

	merged, err := Merge(second, first)
	require.NoError(t, err)
	assert.Equal(t, []string{"ann", "bob"}, []string{merged.Submissions[0].Name, merged.Submissions[1].Name})
	assert.Zero(t, merged.Shard)
	assert.Len(t, merged.Caveats, 1)

	for want, files := range map[string][]string{
		"shard 2/2 is missing": {first},
		`"ann" is in both`:     {first, second, first},
		"graded differently":   {first, shard("bob", 2, func(r *Report) { r.Settings.Seed++ })},
		"another list":         {first, shard("bob", 2, func(r *Report) { r.Shard.Class = "larger" })},
	} {
		_, err := Merge(files...)
		assert.ErrorContains(t, err, want)
	}
}

func TestShardsShareOutAClass(t *testing.T) {
	graded := make([]int, 7)
	for _, text := range []string{"1/3", "2/3", " 3 / 3"} {
		shard, err := ParseShard(text)
		require.NoError(t, err)
		for place := range graded {
			if shard.Holds(place) {
				graded[place]++
			}
		}
	}
	assert.Equal(t, []int{1, 1, 1, 1, 1, 1, 1}, graded)

	for _, bad := range []string{"0/3", "4/3", "3", "a/b", "1/0"} {
		_, err := ParseShard(bad)
		assert.ErrorContains(t, err, "from 1 to N")
	}
}
