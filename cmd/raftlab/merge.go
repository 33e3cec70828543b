package main

import (
	"cmp"
	"errors"
	"io"

	"github.com/spf13/cobra"

	"github.com/raftlab/raftlab/internal/grading/report"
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
  raftlab merge grades.json --roster gradebook.csv --format canvas --column "Lab 3"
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
	merged, err := report.Merge(files...)
	if err != nil {
		return err
	}
	if err := f.rescore(cmd, merged); err != nil {
		return err
	}
	if err := cmp.Or(f.joinSheets(merged), f.overrides.CheckRange(merged)); err != nil {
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

func (f *mergeFlags) rescore(cmd *cobra.Command, merged *report.Report) error {
	stored, wasPerFault := merged.Scores(), merged.WasScoredPerFault()
	if f.rubric == nil {
		if wasPerFault {
			cmd.PrintErrln(`raftlab: note: these scores were stored under "per-fault" credit, which could reward missing work. ` +
				"They are kept as they are. To correct them, give your rubric as --rubric; raftlab bundle rubric writes the default")
		}
		return nil
	}
	if err := f.rubric.Rescore(merged); err != nil {
		return err
	}
	if wasPerFault {
		printRescored(cmd, stored, merged)
	}
	for _, note := range f.rubric.Notes() {
		cmd.PrintErrln("raftlab: note:", note)
	}
	return nil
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
