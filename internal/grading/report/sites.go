package report

import (
	"io"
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
	// ForStaff is not a hidden test, since one of those hides the total from the student.
	ForStaff gradescopeExtra `json:"extra_data"`
}

type gradescopeExtra struct {
	Flags   []string `json:"flags,omitempty"`
	Caveats []string `json:"caveats,omitempty"`
}

type gradescopeTest struct {
	Name     string `json:"name"`
	Status   string `json:"status"`
	Score    Points `json:"score"`
	MaxScore Points `json:"max_score"`
	Output   string `json:"output,omitempty"`
}

func writeGradescope(w io.Writer, r *Report) error {
	s := r.Submissions[0].ForStudent()
	results := gradescopeResults{
		Score: s.Score, Output: s.summary(), OutputFormat: "text", TestOutputFormat: "text", Tests: []gradescopeTest{},
		ForStaff: gradescopeExtra{r.Submissions[0].Flags, r.Caveats},
	}
	for _, t := range s.Tests {
		test := gradescopeTest{Name: t.Name, Status: "failed", Score: t.Score, MaxScore: t.MaxScore, Output: fileio.PrintableText(s.explained(t).Explanation())}
		switch {
		case t.Status == Skipped:
			continue
		case t.NotRun:
			test.Name += " (not run)"
		case t.Unscored:
			test.Name += " (unscored)"
		case t.Status == Pass && t.Score < t.MaxScore:
			test.Output = strings.TrimSpace("This test passes. It still loses points, for a reason that is listed at the top.\n" + test.Output)
		case t.Status == Fail && t.Score == t.MaxScore:
			test.Output += "\nIt costs nothing more, because this kind of failure has reached its limit of lost points."
		}
		if t.Status == Pass {
			test.Status = "passed"
		}
		results.Tests = append(results.Tests, test)
	}
	return encode(w, results)
}

func (s *Submission) summary() string {
	lines := append([]string{s.headline()}, s.Account()...)
	if s.Provisional {
		lines = append(lines, "Some tests were not run, so this total is provisional. The course staff can run them.")
	}
	return fileio.PrintableText(strings.Join(lines, "\n"))
}
