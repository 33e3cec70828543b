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
	if len(r.PassedOver) > 0 {
		fmt.Fprintln(out, "\nNot graded")
	}
	for _, entry := range r.PassedOver {
		fmt.Fprintln(out, " ", fileio.PrintableLine(entry.Name+": "+entry.Reason))
	}
	for _, caveat := range r.Caveats {
		fmt.Fprintf(out, "\nNote: %s.\n", fileio.PrintableLine(caveat))
	}
	if len(r.Submissions) == 1 && r.Submissions[0].Progress != "" {
		fmt.Fprint(out, "\n", fileio.PrintableText(r.Submissions[0].Progress))
	}
	return out.Flush()
}

func writeSubmission(out io.Writer, s *Submission) {
	fmt.Fprintln(out, fileio.PrintableLine(s.Title()+": "+s.headline()))
	if !s.HandedIn() {
		fmt.Fprintln(out, " ", fileio.PrintableLine(s.Cause))
	}
	writeStages(out, s)
	if account := s.Account(); account != nil {
		fmt.Fprintf(out, "\n  %s\n", fileio.PrintableText(strings.Join(account, "\n  ")))
	}
	writeFailures(out, s)
	if remarks := s.remarks(); remarks != nil {
		fmt.Fprintf(out, "\n%s\n", fileio.PrintableText(strings.Join(remarks, "\n")))
	}
}

// writeFailures reports each cause once. What stops the code from building stops
// many tests, and so does a stage that has not been written yet.
func writeFailures(out io.Writer, s *Submission) {
	writeFindings(out, s)
	shownAt := map[string]string{}
	for _, t := range s.Tests {
		if !t.IsFailure() || s.FindingOf(t.Name) != nil {
			continue
		}
		summary := firstLine(t.Cause)
		earlier, shown := shownAt[summary]
		switch {
		case t.Status == Error || t.NotRun || t.Unattempted:
			if !shown {
				alike := slices.DeleteFunc(slices.Clone(s.Tests), func(other Test) bool { return other.Cause != t.Cause })
				t.Unscored = !slices.ContainsFunc(alike, func(other Test) bool { return !other.Unscored })
				fmt.Fprint(out, "\n", t.paragraph(fmt.Sprintf("%s in %d of %d tests", t.verdict(), len(alike), len(s.Tests)-count(s.Tests, Skipped))))
			}
		default:
			if shown {
				t.Cause = summary + ", as in " + earlier
			}
			fmt.Fprint(out, "\n", t.Text())
		}
		if !shown {
			shownAt[summary] = t.Name
		}
	}
}

func writeStages(out io.Writer, s *Submission) {
	var skipped []string
	width := 12
	for _, stage := range s.Stages {
		if stage.Status != Skipped {
			width = max(width, len(stage.Name))
		}
	}
	for _, stage := range s.Stages {
		if stage.Status == Skipped {
			skipped = append(skipped, stage.Name)
			continue
		}
		tests, points := s.TestsOf(stage.Name), fmt.Sprintf("%v/%v", stage.Score, stage.MaxScore)
		tally := fmt.Sprintf("%d of %d tests", count(tests, Pass), len(tests)-count(tests, Skipped))
		if stage.MaxScore == 0 {
			points = "unscored"
		} else if free := slices.DeleteFunc(tests, func(t Test) bool { return !t.Unscored || !t.IsFailure() }); len(free) > 0 {
			tally += fmt.Sprintf("; %d of the others cost no points", len(free))
		}
		if stage.Status == Fail && stage.MaxScore > 0 && stage.Score == stage.MaxScore {
			tally += "; no points are lost here, because this kind of failure has reached its limit"
		}
		fmt.Fprintf(out, "  %-*s  %-5s  %8s  %s\n", width, fileio.PrintableLine(stage.Name), stage.Status, points, tally)
	}
	if skipped != nil && s.Progress == "" { // which lists them too
		fmt.Fprintln(out, "  skipped, and not in the score:", fileio.PrintableLine(strings.Join(skipped, ", ")))
	}
}

// Text gives the test as a paragraph that is safe to show in a terminal.
func (t *Test) Text() string {
	if t.Stage == ScriptStage && t.Replay == "" { // a seed is of no use without the script
		return t.paragraph(t.verdict() + " " + t.Name)
	}
	return t.paragraph(fmt.Sprintf("%s %s (seed %d)", t.verdict(), t.Name, t.Seed))
}

func (t *Test) verdict() string {
	switch {
	case t.NotRun:
		return "NOT RUN"
	case t.Unscored:
		return "UNSCORED " + strings.ToUpper(string(t.Status))
	}
	return strings.ToUpper(string(t.Status))
}

func (t *Test) paragraph(heading string) string {
	lines := []string{fileio.PrintableLine(heading)}
	if explanation := t.Explanation(); explanation != "" {
		lines = append(lines, strings.Split(fileio.PrintableText(explanation), "\n")...)
	}
	return strings.Join(lines, "\n  ") + "\n"
}

// Result gives "67.5/75", or "no score".
func (s *Submission) Result() string {
	if !s.HasScore() {
		return "no score"
	}
	return fmt.Sprintf("%v/%v", s.Score, s.MaxScore)
}

func (s *Submission) headline() string {
	headline := string(s.Status) + ", " + s.Result()
	for _, mark := range s.Marks() {
		headline += ", " + mark
	}
	if left := s.labsNotBegun(); left == 1 {
		headline += ", with 1 lab not begun"
	} else if left > 1 {
		headline += fmt.Sprintf(", with %d labs not begun", left)
	}
	if s.Layout != "" {
		headline += fmt.Sprintf(" (%s, in %s; %.0f simulated seconds)", s.Layout, s.Root, s.SimulatedSeconds)
	}
	return headline
}

// labsNotBegun counts the parts of the coursework that the score leaves out, for a student who grades their own work.
func (s *Submission) labsNotBegun() int {
	parts := map[string]bool{}
	for _, t := range s.Tests {
		if t.Unattempted && !t.Required && s.Progress != "" {
			parts[t.Part] = true
		}
	}
	for _, t := range s.Tests {
		if t.Status != Skipped {
			delete(parts, t.Part)
		}
	}
	return len(parts)
}

// Title is the submission's name, with the students' own if that says more.
func (s *Submission) Title() string {
	var names []string
	for _, student := range s.Students {
		if !strings.HasPrefix(s.Name, student.Name) {
			names = append(names, student.Name)
		}
	}
	if names == nil {
		return s.Name
	}
	return s.Name + " (" + strings.Join(names, "; ") + ")"
}

// Marks is the words that belong beside the score.
func (s *Submission) Marks() []string {
	var marks []string
	if s.Only != "" {
		marks = append(marks, "only "+s.Only)
	}
	if s.Override != nil {
		marks = append(marks, "overridden")
	}
	if s.Provisional && !s.isSetByHand() {
		marks = append(marks, "provisional")
	}
	if s.Late {
		marks = append(marks, "late")
	}
	return marks
}

// Account says, a line for each reason, why the score is what it is.
func (s *Submission) Account() []string {
	var lines []string
	for _, d := range s.Deductions {
		lines = append(lines, fmt.Sprintf("%6v  %s", -d.Points, d.Why()))
	}
	return append(lines, s.overrideAccount()...)
}

// remarks is the flags, and the first warning of each kind among the tests that passed.
func (s *Submission) remarks() []string {
	var remarks, kinds []string
	for _, t := range s.Tests {
		for _, warning := range t.Warnings {
			if t.Status == Pass && !slices.Contains(kinds, warning.Rule) {
				kinds = append(kinds, warning.Rule)
				remarks = append(remarks, fmt.Sprintf("WARN %s: %s", t.Name, warning.Summary))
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
		fmt.Fprintf(table, "  %s\t%s\t%s", fileio.PrintableLine(s.Title()), s.Status, s.Result())
		marks := s.Marks()
		if len(s.Flags) > 0 {
			marks = append(marks, "flagged")
		}
		if marks != nil {
			fmt.Fprintf(table, " (%s)", strings.Join(marks, ", "))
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
