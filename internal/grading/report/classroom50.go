package report

import (
	"cmp"
	"io"
	"math"
	"os"
	"strings"
	"time"
)

// classroom50Result is Classroom 50's result.json.
type classroom50Result struct {
	Schema         string            `json:"schema"`
	Classroom      string            `json:"classroom"`
	Assignment     string            `json:"assignment"`
	AssignmentType string            `json:"assignment_type"`
	Owner          string            `json:"owner"`
	Submission     string            `json:"submission"`
	Commit         string            `json:"commit"`
	Release        string            `json:"release"`
	Review         string            `json:"review"`
	Datetime       string            `json:"datetime"`
	Score          int               `json:"score"`
	MaxScore       int               `json:"max-score"`
	Tests          []classroom50Test `json:"tests"`
}

type classroom50Test struct {
	Name     string `json:"test-name"`
	Passed   bool   `json:"passed"`
	Score    int    `json:"score"`
	MaxScore int    `json:"max-score"`
	Message  string `json:"message,omitempty"`
}

// writeClassroom50 gives each stage as one test. The site's runner says in the
// environment whose work it is, and refuses a result that says otherwise.
func writeClassroom50(w io.Writer, r *Report) error {
	s := r.Submissions[0].ForStudent()
	result := classroom50Result{
		Schema: "classroom50/result/v1", Classroom: os.Getenv("CLASSROOM"), Assignment: os.Getenv("ASSIGNMENT"),
		AssignmentType: os.Getenv("ASSIGNMENT_TYPE"), Owner: os.Getenv("OWNER"), Submission: os.Getenv("SUBMISSION_TAG"),
		Commit: os.Getenv("COMMIT_URL"), Release: os.Getenv("RELEASE_URL"), Review: cmp.Or(os.Getenv("REVIEW_URL"), os.Getenv("COMMIT_URL")),
		Datetime: time.Now().UTC().Format(time.RFC3339), Tests: []classroom50Test{},
	}
	// The site takes whole numbers. Rounding the running sums keeps the errors from adding up.
	var score, maxScore Points
	for _, stage := range s.Stages {
		if stage.Status == Skipped {
			continue
		}
		score, maxScore = score.Plus(stage.Score), maxScore.Plus(stage.MaxScore)
		test := classroom50Test{Name: stage.Name, Passed: stage.Status == Pass, Message: s.stageMessage(stage)}
		test.MaxScore = int(math.Round(float64(maxScore))) - result.MaxScore
		test.Score = min(test.MaxScore, int(math.Round(float64(score)))-result.Score)
		result.Score, result.MaxScore = result.Score+test.Score, result.MaxScore+test.MaxScore
		result.Tests = append(result.Tests, test)
	}
	return encode(w, result)
}

// maxMessage keeps a result short enough to read on the site.
const maxMessage = 4000

// stageMessage tells a stage's worst failure.
func (s *Submission) stageMessage(stage Stage) string {
	worst := (&Submission{Status: stage.Status, Tests: s.TestsOf(stage.Name)}).Worst()
	if worst == nil {
		return ""
	}
	// A site may print this to a log, where "::" and "##[" start commands.
	text := strings.NewReplacer("::", ": :", "##[", "## [").Replace(worst.Text())
	return strings.ToValidUTF8(text[:min(len(text), maxMessage)], "")
}
