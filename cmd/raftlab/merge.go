package main

import (
	"errors"
	"io"

	"github.com/spf13/cobra"

	"github.com/raftlab/raftlab/internal/grading/report"
	"github.com/raftlab/raftlab/internal/grading/rubric"
)

type mergeFlags struct {
	reportFlags
	earlier string
}

func mergeCommand() *cobra.Command {
	var flags mergeFlags
	cmd := &cobra.Command{
		Use:   "merge REPORT...",
		Short: "Join saved reports, score them again, compare them, or write them in another format",
		Long: `Join saved reports, score them again, compare them, or write them in another format.

A REPORT is what raftlab grade --format json wrote. Nothing is built or run.

Exit status: as for grade. With --compare, 0 if no grade has changed, and 1 if one has.`,
		Example: `  raftlab merge shard-*.json --format json --output grades.json
  raftlab merge grades.json --rubric kinder.toml --overrides appeals.csv --format csv
  raftlab merge grades.json --roster gradebook.csv --format canvas --feedback feedback
  raftlab merge final.json --compare grades.json`,
		Args: atLeastOne("merge takes the files that raftlab grade --format json wrote"),
		RunE: flags.run,
	}
	flags.addTo(cmd)
	cmd.Flags().StringVar(&flags.earlier, "compare", "", "in place of the report, list what has changed since this earlier `report`")
	return cmd
}

func (f *mergeFlags) run(cmd *cobra.Command, files []string) error {
	if f.earlier != "" && cmd.Flags().Changed("format") {
		return errors.New("--compare writes text, and takes no --format")
	}
	if err := f.prepare(append([]string{f.earlier}, files...)...); err != nil {
		return err
	}
	var rescore func(*report.Report)
	if f.rubricFile != "" {
		rules, err := rubric.Load(f.rubricFile)
		if err != nil {
			return err
		}
		rescore = rules.Rescore
	}
	merged, err := report.Merge(rescore, files...)
	if err != nil {
		return err
	}
	if err := f.joinSheets(merged); err != nil {
		return err
	}
	if f.earlier != "" {
		return f.compare(cmd, merged)
	}
	f.printNotes(cmd, merged, nil)
	if err := f.deliver(cmd, merged); err != nil {
		return err
	}
	return exitFor(merged.Status())
}

func (f *mergeFlags) compare(cmd *cobra.Command, later *report.Report) error {
	earlier, err := report.Read(f.earlier)
	if err != nil {
		return err
	}
	differ := false
	err = f.write(cmd, func(w io.Writer) (err error) {
		differ, err = report.Compare(w, earlier, later)
		return err
	})
	if err == nil && differ {
		return exitFailed
	}
	return err
}
