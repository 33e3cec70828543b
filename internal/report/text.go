package report

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/raftlab/raftlab/internal/printable"
)

func writeText(w io.Writer, r *Report) error {
	out := bufio.NewWriter(w) // which keeps the first error for Flush
	for i := range r.Submissions {
		if i > 0 {
			fmt.Fprintln(out)
		}
		writeSubmission(out, &r.Submissions[i])
	}
	if len(r.Submissions) != 1 {
		writeClass(out, r)
	}
	for _, caveat := range r.Caveats {
		fmt.Fprintf(out, "\nNote: %s.\n", printable.Line(caveat))
	}
	return out.Flush()
}

func writeSubmission(out io.Writer, s *Submission) {
	fmt.Fprintln(out, printable.Line(s.Name+": "+s.headline()))
	width := 0
	for _, stage := range s.Stages {
		width = max(width, len(stage.Name))
	}
	for _, stage := range s.Stages {
		line := fmt.Sprintf("  %-*s  %-12s", width, stage.Name, stage.Status)
		if tests := s.TestsOf(stage.Name); stage.Status != Skipped {
			points := fmt.Sprintf("%v/%v", stage.Score, stage.MaxScore)
			line += fmt.Sprintf("  %8s  %d of %d tests", points, count(tests, Pass), len(tests)-count(tests, Skipped))
		}
		fmt.Fprintln(out, printable.Line(strings.TrimRight(line, " ")))
	}

	// What stops the code from building or starting stops many tests at once.
	var told []string
	for _, t := range s.Tests {
		if t.IsFailure() && (t.Status != Error || !slices.Contains(told, t.Cause)) {
			told = append(told, t.Cause)
			fmt.Fprint(out, "\n", t.Text())
		}
	}
	for _, remark := range s.remarks() {
		fmt.Fprintf(out, "\n%s\n", printable.Line(remark))
	}
}

// Text gives the test as a paragraph that is safe to show in a terminal.
func (t *Test) Text() string {
	heading := fmt.Sprintf("%s %s (seed %d)", strings.ToUpper(string(t.Status)), t.Name, t.Seed)
	if t.Status == Error {
		heading = "ERROR " + t.Name + ", and every test that needs the same code"
	}
	text := printable.Line(heading) + "\n"
	for line := range strings.Lines(printable.Text(t.Explanation())) {
		text += "  " + strings.TrimRight(line, "\n") + "\n"
	}
	return text
}

func (s *Submission) headline() string {
	headline := fmt.Sprintf("%s, %v/%v", s.Status, s.Score, s.MaxScore)
	if s.Layout != "" {
		headline += fmt.Sprintf(" (%s, in %s; %.0f simulated seconds)", s.Layout, s.Root, s.SimulatedSeconds)
	}
	return headline
}

// remarks is the flags, and the first warning of each kind among the tests that passed.
func (s *Submission) remarks() []string {
	var remarks, kinds []string
	for _, t := range s.Tests {
		for _, warning := range t.Warnings {
			if kind, _, _ := strings.Cut(warning, ":"); t.Status == Pass && !slices.Contains(kinds, kind) {
				kinds = append(kinds, kind)
				remarks = append(remarks, fmt.Sprintf("WARN %s: %s", t.Name, warning))
			}
		}
	}
	for _, flag := range s.Flags {
		remarks = append(remarks, "FLAG "+flag)
	}
	return remarks
}

func writeClass(out io.Writer, r *Report) {
	fmt.Fprintf(out, "\n%d submissions\n", len(r.Submissions))
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	for _, s := range r.Submissions {
		fmt.Fprintf(table, "  %s\t%s\t%v/%v", printable.Line(s.Name), s.Status, s.Score, s.MaxScore)
		if len(s.Flags) > 0 {
			fmt.Fprint(table, " (flagged)")
		}
		fmt.Fprintln(table)
	}
	_ = table.Flush() // out keeps the error
}

func count(tests []Test, status Status) int {
	n := 0
	for _, t := range tests {
		if t.Status == status {
			n++
		}
	}
	return n
}
