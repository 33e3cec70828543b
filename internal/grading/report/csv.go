package report

import (
	"encoding/csv"
	"io"
	"slices"
	"strings"

	"github.com/raftlab/raftlab/internal/fileio"
)

// writeCSV writes a row for each student, with a column for each stage.
func writeCSV(w io.Writer, r *Report) error {
	var stages []string
	for _, s := range r.Submissions {
		for _, stage := range s.Stages {
			if !slices.Contains(stages, stage.Name) {
				stages = append(stages, stage.Name)
			}
		}
	}
	// These come last, and only if there is something to put in them.
	var people []string
	if slices.ContainsFunc(r.Submissions, func(s Submission) bool { return s.Students != nil || s.Marks() != nil }) {
		people = []string{"student", "id", "sid", "email", "marks", "override"}
	}
	rows := [][]string{slices.Concat([]string{"name", "status", "score", "max_score"}, stages, []string{"layout", "flags", "cause", "replay"}, people)}
	for _, s := range r.Submissions {
		scores := make([]string, len(stages))
		for _, stage := range s.Stages {
			scores[slices.Index(stages, stage.Name)] = stage.cell()
		}
		score, cause, replay, override := "", s.Cause, "", ""
		if s.HasScore() {
			score = s.Score.String()
		}
		if worst := s.Worst(); worst != nil {
			cause, replay = worst.Cause, worst.Replay
		}
		if s.Override != nil {
			override = "was " + s.Override.Graded.String() + ": " + s.Override.Reason
		}
		row := slices.Concat([]string{s.Name, string(s.Status), score, s.MaxScore.String()},
			scores, []string{s.Layout, strings.Join(s.Flags, "; "), firstLine(cause), replay})
		for _, student := range s.people() {
			person := []string{student.Name, student.ID, student.SID, student.Email, strings.Join(s.Marks(), "; "), override}
			rows = append(rows, slices.Concat(row, person[:len(people)]))
		}
	}
	return writeRows(w, rows)
}

func (s Stage) cell() string {
	switch {
	case s.Status == Skipped:
		return ""
	case s.MaxScore == 0:
		return string(s.Status) + " (unscored)"
	}
	return s.Score.String()
}

func writeRows(w io.Writer, rows [][]string) error {
	for _, row := range rows {
		for i := range row {
			row[i] = asText(row[i])
		}
	}
	return csv.NewWriter(w).WriteAll(rows)
}

// asText keeps a spreadsheet from running a cell as a formula.
func asText(cell string) string {
	cell = fileio.PrintableLine(cell)
	isNegativeNumber := len(cell) > 1 && cell[0] == '-' && strings.Trim(cell[1:], "0123456789.%") == ""
	if strings.IndexAny(strings.TrimSpace(cell), "=+-@") == 0 && !isNegativeNumber {
		return "'" + cell
	}
	return cell
}
