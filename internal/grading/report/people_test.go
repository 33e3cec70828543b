package report

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/raftlab/raftlab/lab/record"
)

// class has a late pair, one whose tests were not all run, and one who is missing.
func class(t *testing.T) *Report {
	t.Helper()
	r := sample(t)
	pair := &r.Submissions[0]
	pair.Late, pair.Students = true, []Student{{Name: "Lee, Ann", ID: "11", SID: "s1", Email: "ann@example.edu"}, {Name: "Bo", ID: "12"}}
	pair.Overrule(pair.Score, []Change{{Points: 9, Reason: "appeal <granted>"}})
	r.Submissions = append(r.Submissions,
		Submission{Name: "cy", Status: Inconclusive, Score: 3, MaxScore: 30, Provisional: true},
		Submission{Name: "di", Status: Missing, Students: []Student{{Name: "Di", ID: "14", Section: "B"}}})
	r.FillMissing()
	return r
}

func TestGradebooksHaveARowForEachStudent(t *testing.T) {
	assert.Equal(t, `Student,ID,SIS User ID,SIS Login ID,Section,raftlab
Points Possible,,,,,30
"Lee, Ann",11,s1,,,9
Bo,12,,,,9
Di,14,,,B,0
`, written(t, "canvas", class(t)))

	worksheet := class(t)
	worksheet.Gradebook = Gradebook{{Points: 10}}
	assert.Regexp(t, `^Identifier,Full name,Email address,Grade,Last modified \(grade\),Feedback comments
Participant 11,"Lee, Ann",ann@example.edu,3,20.*Z,"fail, 9/30; The staff changed the score from 7.5 to 9: appeal &lt;granted&gt;"
Participant 12,.*
Participant 14,Di,,0,.*
$`, written(t, "moodle", worksheet))

	rows := strings.Split(written(t, "csv", class(t)), "\n")
	require.Len(t, rows, 6)
	assert.Regexp(t, `^ann,fail,9,30,.*,Bo,12,,,overridden; late,was 7.5: appeal <granted>$`, rows[2])
	assert.Regexp(t, `^di,missing,0,30,`, rows[4])
}

func TestAGradebookIsNotGuessedAt(t *testing.T) {
	fits := func(name, column string, change func(*Report)) ([]string, error) {
		format, err := FindFormat(name)
		require.NoError(t, err)
		r := class(t)
		format.Column = column
		change(r)
		return format.Fits(r)
	}
	_, err := fits("moodle", "", func(*Report) {})
	require.ErrorContains(t, err, "maximum grade")
	_, err = fits("moodle", "", func(r *Report) { r.Submissions[0].Site = Moodle })
	require.ErrorContains(t, err, "a student's or a team's")
	_, err = fits("canvas", "", func(r *Report) { r.Submissions[0].Site = AnonymousCanvas })
	require.ErrorContains(t, err, "anonymous")
	_, err = fits("canvas", "Lab 4 (82)", func(r *Report) { r.Gradebook = Gradebook{{Heading: "Lab 3 (81)"}} })
	require.ErrorContains(t, err, `it has "Lab 3 (81)"`)

	notes, err := fits("canvas", "", func(r *Report) { r.Submissions[1].Overrule(3, []Change{{Points: -1, Added: true}}) })
	require.NoError(t, err)
	assert.Equal(t, []string{"the gradebook gets no row for cy: the score is provisional"}, notes)

	var out strings.Builder
	require.NoError(t, Format{Column: "Lab 3 (81)"}.writeCanvas(&out, class(t)))
	assert.Contains(t, out.String(), "\nBo,12,,,,30%\n", "Canvas scales a percentage to points that we do not know")
}

func TestAnUnscoredStageShowsItsVerdict(t *testing.T) {
	r := sample(t)
	r.Submissions[0].Stages[0] = Stage{Name: "elections", Status: Pass}
	assert.Contains(t, written(t, "csv", r), ",pass (unscored),0,,")
}

func TestAnOverrideOfAnEarlierReleaseKeepsItsScore(t *testing.T) {
	for stored, want := range map[string]Points{
		`"score":0,"max_score":30,"override":{"points":-10,"added":true,"reason":"late","graded":4}`: 0,
		`"score":33,"max_score":30,"override":{"points":33,"reason":"bonus","graded":4}`:             33,
	} {
		r, err := Read(saved(t, `{"version":1,"submissions":[{"name":"ann","status":"fail",`+stored+`}]}`))
		require.NoError(t, err)
		s := &r.Submissions[0]
		s.Overrule(s.Graded(), s.Changes())
		assert.Equal(t, want.String(), s.Score.String())
		assert.Equal(t, want > 30, s.Override.Meant)
	}
}

func TestAClassIsWrittenAsTheEncoderWould(t *testing.T) {
	var whole strings.Builder
	require.NoError(t, encode(&whole, class(t)))
	assert.Equal(t, whole.String(), written(t, "json", class(t)))
}

func TestTheSheetShowsTheWorstCause(t *testing.T) {
	r := sample(t)
	first := &r.Submissions[0].Tests[0]
	first.Status = Fail
	first.Enter(record.DataRace.Broken(nil, "on a counter"))
	r.Submissions[0].Cause = first.Cause
	assert.Contains(t, written(t, "csv", r), "both lead term 3,raftlab replay /class/ann --test elections/restart")
}

func TestAnUnscoredFailureLooksUnscored(t *testing.T) {
	r := sample(t)
	r.Submissions[0].Tests[1].MaxScore = 0 // as the first version wrote it
	r, err := Read(saved(t, written(t, "json", r)))
	require.NoError(t, err)
	assert.Contains(t, written(t, "text", r), "UNSCORED FAIL elections/restart")
	assert.Contains(t, written(t, "gradescope", r), "elections/restart (unscored)")

	s := &r.Submissions[0]
	s.Tests = append(s.Tests, s.Tests[2])
	s.Tests[2].Unscored = true
	assert.Contains(t, written(t, "text", r), "\nERROR in 2 of 4 tests", "an error that stops a scored test too is not free")
}

func TestFeedbackHoldsNothingOfTheStaffs(t *testing.T) {
	s := &sample(t).Submissions[0]
	s.Tests[1].Record = "/class/records/ann.jsonl"
	var out strings.Builder
	require.NoError(t, s.writeFeedback(&out))
	assert.Contains(t, out.String(), "replay: raftlab replay . --test elections/restart --seed 2\n")
	assert.NotContains(t, out.String(), "/class")
	assert.NotContains(t, out.String(), "FLAG")
	assert.Contains(t, s.Tests[1].Replay, "/class/ann", "the report is as it was")
}

func TestClassroom50TakesWholeNumbersThatAddUp(t *testing.T) {
	t.Setenv("ASSIGNMENT", "lab3")
	r := sample(t)
	r.Submissions[0].Stages[1].Score = 7.5
	var result classroom50Result
	require.NoError(t, json.Unmarshal([]byte(written(t, "classroom50", r)), &result))
	assert.Equal(t, "lab3", result.Assignment)
	assert.Equal(t, []int{15, 30, 8, 7}, []int{result.Score, result.MaxScore, result.Tests[0].Score, result.Tests[1].Score})
}

func TestCompare(t *testing.T) {
	earlier, later := class(t), class(t)
	var out strings.Builder
	differ, err := Compare(&out, earlier, later)
	require.NoError(t, err)
	assert.False(t, differ)

	later.Settings.Seed, later.Submissions[1].Name = 2, "ed"
	later.Submissions[0].Score, later.Submissions[0].Tests[1] = 15, Test{Name: "elections/restart", Status: Pass}
	out.Reset()
	differ, err = Compare(&out, earlier, later)
	require.NoError(t, err)
	assert.True(t, differ)
	assert.Equal(t, `--seed was "1", and is "2"
ann (Lee, Ann; Bo): fail, 9/30 → fail, 15/30 (+6)
  elections/restart: fail (Election Safety) → pass
ed: new, inconclusive, 3/30
cy: gone; it was inconclusive, 3/30
3 changed, 1 the same
`, out.String())
}
