package report

import (
	"io"
	"slices"
	"strings"

	"github.com/raftlab/raftlab/internal/fileio"
)

// gradescopeResults is Gradescope's results.json.
type gradescopeResults struct {
	Score  Points `json:"score"`
	Output string `json:"output"`
	// Left out, these would let a student's text be taken for HTML.
	OutputFormat     string           `json:"output_format"`
	TestOutputFormat string           `json:"test_output_format"`
	Tests            []gradescopeTest `json:"tests"`
}

type gradescopeTest struct {
	Name       string `json:"name"`
	Status     string `json:"status"`
	Score      Points `json:"score"`
	MaxScore   Points `json:"max_score"`
	Output     string `json:"output,omitempty"`
	Visibility string `json:"visibility,omitempty"`
}

func writeGradescope(w io.Writer, r *Report) error {
	s := &r.Submissions[0]
	results := gradescopeResults{Score: s.Score, Output: fileio.PrintableLine(s.headline()), OutputFormat: "text", TestOutputFormat: "text", Tests: []gradescopeTest{}}
	for _, t := range s.Tests {
		if t.Status == Skipped {
			continue
		}
		test := gradescopeTest{Name: t.Name, Status: "failed", Score: t.Score, MaxScore: t.MaxScore, Output: fileio.PrintableText(t.Explanation())}
		if t.Status == Pass {
			test.Status = "passed"
		}
		results.Tests = append(results.Tests, test)
	}
	if forStaff := slices.Concat(s.Flags, r.Caveats); len(forStaff) > 0 {
		results.Tests = append(results.Tests, gradescopeTest{
			Name: "For the staff", Status: "passed", Output: fileio.PrintableText(strings.Join(forStaff, "\n")), Visibility: "hidden",
		})
	}
	return encode(w, results)
}

// classroomResult is what GitHub Classroom's reporter reads, once it is in base 64.
type classroomResult struct {
	Version  int             `json:"version"`
	Status   Status          `json:"status"`
	MaxScore Points          `json:"max_score"`
	Tests    []classroomTest `json:"tests"`
}

type classroomTest struct {
	Name    string `json:"name"`
	Status  Status `json:"status"`
	Score   Points `json:"score"`
	Message string `json:"message"`
}

// The result travels in an environment variable, which Linux holds to 128 kB.
const maxClassroomMessage = 4000

// writeClassroom gives each stage as one test, with its first failure.
func writeClassroom(w io.Writer, r *Report) error {
	s := &r.Submissions[0]
	result := classroomResult{Version: 1, Status: classroomStatus(s.Status), MaxScore: s.MaxScore, Tests: []classroomTest{}}
	for _, stage := range s.Stages {
		if stage.Status == Skipped {
			continue
		}
		test := classroomTest{Name: stage.Name, Status: classroomStatus(stage.Status), Score: stage.Score}
		tests := s.TestsOf(stage.Name)
		if i := slices.IndexFunc(tests, func(t Test) bool { return t.Status == stage.Status && t.IsFailure() }); i >= 0 {
			text := tests[i].Text()
			// The reporter prints this to a log, where "::" and "##[" start commands.
			text = strings.NewReplacer("::", ": :", "##[", "## [").Replace(text)
			test.Message = strings.ToValidUTF8(text[:min(len(text), maxClassroomMessage)], "")
		}
		result.Tests = append(result.Tests, test)
	}
	return encode(w, result)
}

func classroomStatus(status Status) Status {
	if status == Pass || status == Fail {
		return status
	}
	return Error
}
