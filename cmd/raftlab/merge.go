package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/raftlab/raftlab/internal/grading/delivery"
	"github.com/raftlab/raftlab/internal/grading/report"
)

type mergeFlags struct {
	delivery delivery.Options
	earlier  string
}

func mergeCommand() *cobra.Command {
	var flags mergeFlags
	cmd := &cobra.Command{
		Use:   "merge REPORT...",
		Short: "Join saved reports, score them again, compare them, or write them in another format",
		Long: `Join saved reports, score them again, compare them, or write them in another format.

A REPORT is a file that raftlab grade --format json wrote. No code is built or run.

The exit status is the same as for raftlab grade. With --compare, it is 0 if no
grade has changed, and 1 if any has.`,
		Example: `  raftlab merge shard-*.json --format json --output grades.json
  raftlab merge grades.json --rubric kinder.toml --overrides appeals.csv --format csv
  raftlab merge grades.json --roster gradebook.csv --format canvas --column "Lab 3"
  raftlab merge final.json --compare grades.json`,
		Args: atLeastOne("merge takes the files that raftlab grade --format json wrote"),
		RunE: flags.run,
	}
	addDeliveryFlags(cmd, &flags.delivery)
	cmd.Flags().StringVar(&flags.earlier, "compare", "", "in place of the report, list what has changed since this earlier `report`")
	return cmd
}

func (f *mergeFlags) run(cmd *cobra.Command, files []string) error {
	if f.earlier != "" && cmd.Flags().Changed("format") {
		return errors.New("--compare writes text, and takes no --format")
	}
	to, err := delivery.Prepare(f.delivery, cmd.OutOrStdout(), cmd.ErrOrStderr(), append([]string{f.earlier}, files...)...)
	if err != nil {
		return err
	}
	merged, err := report.Merge(files...)
	if err != nil {
		return err
	}
	if err := to.Rescore(merged); err != nil {
		return err
	}
	if err := to.Join(merged); err != nil {
		return err
	}
	if f.earlier != "" {
		differ, err := to.Compare(f.earlier, merged)
		if err == nil && differ {
			return exitFailed
		}
		return err
	}
	if err := to.Deliver(merged, nil); err != nil {
		return err
	}
	return exitFor(merged.Status())
}
