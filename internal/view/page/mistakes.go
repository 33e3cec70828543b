package page

import (
	"cmp"
	"slices"

	"github.com/raftlab/raftlab/internal/grading/report"
	"github.com/raftlab/raftlab/internal/lab/diagnose"
	"github.com/raftlab/raftlab/lab/record"
)

// problem is one thing that is wrong in a submission, with all the tests that it fails.
type problem struct {
	// Finding is empty if there was no run to diagnose.
	record.Finding
	Tests []failure
	// Mistake continues the sentence "4 students …".
	Mistake     string
	Explanation string
}

type failure struct {
	report.Test
	Page string // empty if there was no run, as when the code did not build
}

// First is the test by which the problem is explained.
func (p problem) First() failure { return p.Tests[0] }

// Label is a few words for a table.
func (p problem) Label() string {
	switch first := p.First(); {
	case p.Kind != "" && diagnose.Mistake(p.Kind) != "":
		return p.Kind
	case first.NotRun:
		return "not run"
	case first.Rule == "" && first.Status == report.Error:
		return "not built"
	default:
		return cmp.Or(first.Rule, string(first.Status))
	}
}

// IsGuess says that the mistake is named, though the wrong step was not seen.
func (p problem) IsGuess() bool { return p.Certainty == record.Guess && diagnose.Mistake(p.Kind) != "" }

// IsUnscored says that it costs no points.
func (p problem) IsUnscored() bool {
	return !slices.ContainsFunc(p.Tests, func(f failure) bool { return !f.Unscored })
}

// problemsOf has the findings first. The other failures are joined if they have the same cause.
func (c *Class) problemsOf(s *report.Submission) (problems []problem) {
	unexplained := slices.DeleteFunc(slices.Clone(s.Tests), func(t report.Test) bool { return !t.IsFailure() })
	take := func(belongs func(report.Test) bool) (taken []failure) {
		for _, test := range unexplained {
			if belongs(test) {
				taken = append(taken, failure{test, c.pageOf(s.Name, &test)})
			}
		}
		unexplained = slices.DeleteFunc(unexplained, belongs)
		return taken
	}
	for _, f := range s.Findings {
		if tests := take(func(t report.Test) bool { return slices.Contains(f.Tests, t.Name) }); tests != nil {
			slices.SortStableFunc(tests, func(a, b failure) int { return slices.Index(f.Tests, a.Name) - slices.Index(f.Tests, b.Name) })
			problems = append(problems, newProblem(&f, tests))
		}
	}
	for len(unexplained) > 0 {
		cause := unexplained[0].Cause
		problems = append(problems, newProblem(&report.Finding{}, take(func(t report.Test) bool { return t.Cause == cause })))
	}
	return problems
}

func newProblem(f *report.Finding, tests []failure) problem {
	first := tests[0].Test
	if f.Certainty != "" && first.Failure != nil {
		first.Cause = f.Explain(first.Failure)
	}
	return problem{Finding: f.Finding, Tests: tests, Mistake: cmp.Or(diagnose.Mistake(f.Kind), symptomOf(first)), Explanation: first.Explanation()}
}

// symptomOf is for a failure whose mistake is not known.
func symptomOf(test report.Test) string {
	switch {
	case test.NotRun:
		return "had tests that could not be run"
	case test.Rule != "":
		return "failed a test by " + test.Rule
	case test.Status == report.Error:
		return "handed in code that did not build, or was refused"
	case test.Status == report.Inconclusive:
		return "had a test with no verdict"
	}
	return "failed a test"
}

// mistake is what several students may have done, with a link for each.
type mistake struct {
	Text                 string
	Forbids, Why, Lesson string
	Students             []culprit
}

type culprit struct {
	link
	IsGuess, IsUnscored bool
}

// Guesses counts the students in whose runs the wrong step was not seen.
func (m mistake) Guesses() int {
	return len(slices.DeleteFunc(slices.Clone(m.Students), func(c culprit) bool { return !c.IsGuess }))
}

// mistakesOf counts each submission once for each mistake, the most common first.
func mistakesOf(students []student) (mistakes []mistake) {
	for _, s := range students {
		counted := map[string]bool{}
		for _, p := range s.Problems {
			if counted[p.Mistake] {
				continue
			}
			counted[p.Mistake] = true
			i := slices.IndexFunc(mistakes, func(m mistake) bool { return m.Text == p.Mistake })
			if i < 0 {
				i, mistakes = len(mistakes), append(mistakes, mistake{Text: p.Mistake})
			}
			m := &mistakes[i]
			if diagnose.Mistake(p.Kind) != "" {
				m.Forbids, m.Why, m.Lesson = p.Forbids, p.Why, p.Lesson
			}
			m.Students = append(m.Students, culprit{link{Text: s.Name, Href: cmp.Or(p.First().Page, "#"+s.Anchor)}, p.IsGuess(), p.IsUnscored()})
		}
	}
	slices.SortStableFunc(mistakes, func(a, b mistake) int {
		return cmp.Or(len(b.Students)-len(a.Students), a.Guesses()-b.Guesses())
	})
	return mistakes
}
