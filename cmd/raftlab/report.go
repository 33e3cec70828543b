package main

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/raftlab/raftlab/internal/grading/delivery"
	"github.com/raftlab/raftlab/internal/grading/report"
)

// addDeliveryFlags adds those that grade and merge share: what to add to a report, and how and where to write it.
func addDeliveryFlags(cmd *cobra.Command, o *delivery.Options) {
	set := cmd.Flags()
	set.StringVar(&o.Format, "format", "text", strings.Join(report.FormatNames(), ", "))
	set.StringVar(&o.Column, "column", "", "for canvas, the assignment's `heading` in the gradebook, such as \"Lab 3 (4711)\"")
	set.Float64Var(&o.Points, "points", 0, "for canvas and moodle, what the assignment is worth, if the roster does not say")
	set.StringVarP(&o.Output, "output", "o", "", "write the report to this `file`")
	set.StringVar(&o.Feedback, "feedback", "", "write a feedback file for each student into this `folder`")
	set.StringVar(&o.Rubric, "rubric", "", "score by this `file` (raftlab bundle rubric writes the default)")
	set.StringVar(&o.Roster, "roster", "", "give a row to each student in this CSV `file`, such as a gradebook's export")
	set.StringArrayVar(&o.Overrides, "overrides", nil, "change scores by hand, from a CSV `file` of student, points and reason; may be repeated")
}

var recordEndings = []string{".jsonl"}

func exitFor(status report.Status) error {
	switch status {
	case report.Fail, report.Error, report.Missing:
		return exitFailed
	case report.Inconclusive, report.Unknown:
		return exitInconclusive
	default:
		return nil
	}
}
