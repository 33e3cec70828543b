package report

import (
	"encoding/csv"
	"io"
	"slices"
	"strings"

	"github.com/raftlab/raftlab/internal/fileio"
)

// writeCSV writes a row for each submission, with a column for each stage.
func writeCSV(w io.Writer, r *Report) error {
	var stages []string
	for _, s := range r.Submissions {
		for _, stage := range s.Stages {
			if !slices.Contains(stages, stage.Name) {
				stages = append(stages, stage.Name)
			}
		}
	}
	rows := [][]string{slices.Concat([]string{"name", "status", "score", "max_score"}, stages, []string{"layout", "flags", "cause", "replay"})}
	for _, s := range r.Submissions {
		scores := make([]string, len(stages))
		for _, stage := range s.Stages {
			if stage.Status != Skipped {
				scores[slices.Index(stages, stage.Name)] = stage.Score.String()
			}
		}
		replay := ""
		if i := slices.IndexFunc(s.Tests, func(t Test) bool { return t.IsFailure() && t.Cause == s.Cause }); i >= 0 {
			replay = s.Tests[i].Replay
		}
		rows = append(rows, slices.Concat([]string{s.Name, string(s.Status), s.Score.String(), s.MaxScore.String()},
			scores, []string{s.Layout, strings.Join(s.Flags, "; "), firstLine(s.Cause), replay}))
	}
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
	if strings.IndexAny(strings.TrimSpace(cell), "=+-@") == 0 {
		return "'" + cell
	}
	return cell
}
