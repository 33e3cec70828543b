package report

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/raftlab/raftlab/internal/fileio"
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
		fmt.Fprintf(out, "\nNote: %s.\n", fileio.PrintableLine(caveat))
	}
	return out.Flush()
}

func writeSubmission(out io.Writer, s *Submission) {
	fmt.Fprintln(out, fileio.PrintableLine(s.Name+": "+s.headline()))
	writeStages(out, s)
	writeFailures(out, s)
	if remarks := s.remarks(); remarks != nil {
		fmt.Fprintf(out, "\n%s\n", fileio.PrintableText(strings.Join(remarks, "\n")))
	}
}

// writeFailures tells each cause once. What stops the code from building stops
// many tests, and so does a stage that has not been written yet.
func writeFailures(out io.Writer, s *Submission) {
	toldAt := map[string]string{}
	for _, t := range s.Tests {
		if !t.IsFailure() {
			continue
		}
		summary := firstLine(t.Cause)
		earlier, told := toldAt[summary]
		switch {
		case t.Status == Error && !told:
			alike := slices.DeleteFunc(slices.Clone(s.Tests), func(other Test) bool { return other.Cause != t.Cause })
			fmt.Fprint(out, "\n", t.paragraph(fmt.Sprintf("ERROR in %d of %d tests", len(alike), len(s.Tests)-count(s.Tests, Skipped))))
		case t.Status != Error:
			if told {
				t.Cause = summary + ", as in " + earlier
			}
			fmt.Fprint(out, "\n", t.Text())
		}
		if !told {
			toldAt[summary] = t.Name
		}
	}
}

func writeStages(out io.Writer, s *Submission) {
	var skipped []string
	for _, stage := range s.Stages {
		if stage.Status == Skipped {
			skipped = append(skipped, stage.Name)
			continue
		}
		tests, points := s.TestsOf(stage.Name), fmt.Sprintf("%v/%v", stage.Score, stage.MaxScore)
		fmt.Fprintf(out, "  %-12s  %-5s  %8s  %d of %d tests\n",
			fileio.PrintableLine(stage.Name), stage.Status, points, count(tests, Pass), len(tests)-count(tests, Skipped))
	}
	if skipped != nil {
		fmt.Fprintln(out, "  skipped:", fileio.PrintableLine(strings.Join(skipped, ", ")))
	}
}

// Text gives the test as a paragraph that is safe to show in a terminal.
func (t *Test) Text() string {
	return t.paragraph(fmt.Sprintf("%s %s (seed %d)", strings.ToUpper(string(t.Status)), t.Name, t.Seed))
}

func (t *Test) paragraph(heading string) string {
	lines := []string{fileio.PrintableLine(heading)}
	if explanation := t.Explanation(); explanation != "" {
		lines = append(lines, strings.Split(fileio.PrintableText(explanation), "\n")...)
	}
	return strings.Join(lines, "\n  ") + "\n"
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
		fmt.Fprintf(table, "  %s\t%s\t%v/%v", fileio.PrintableLine(s.Name), s.Status, s.Score, s.MaxScore)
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
