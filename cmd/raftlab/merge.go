package main

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/raftlab/raftlab/internal/fileio"
	"github.com/raftlab/raftlab/internal/grading/report"
)

func mergeCommand() *cobra.Command {
	var flags reportFlags
	cmd := &cobra.Command{
		Use:   "merge REPORT...",
		Short: "Join the JSON reports of grade --shard, or turn one into another format",
		Example: `  raftlab merge shard-*.json --format json --output grades.json
  raftlab merge grades.json --format csv`,
		Args: atLeastOne("merge takes the files that raftlab grade --format json wrote"),
		RunE: func(cmd *cobra.Command, files []string) error {
			format, err := report.FindFormat(flags.format)
			if err != nil {
				return err
			}
			return flags.deliver(cmd, format, files, func() (*report.Report, error) { return report.Merge(nil, files...) })
		},
	}
	flags.addTo(cmd)
	return cmd
}

// reportFlags says how and where grade and merge write.
type reportFlags struct{ format, output string }

func (f *reportFlags) addTo(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.format, "format", "text", strings.Join(report.FormatNames(), ", "))
	cmd.Flags().StringVarP(&f.output, "output", "o", "", "write the report to this `file`, whole or not at all")
}

// deliver writes the report that produce makes. It opens the output first, so
// that a wrong path does not cost an hour's grading.
func (f *reportFlags) deliver(cmd *cobra.Command, format report.Format, inputs []string, produce func() (*report.Report, error)) (err error) {
	var status report.Status
	write := func(w io.Writer) error {
		result, err := produce()
		if err != nil {
			return err
		}
		status = result.Status()
		return format.Write(w, result)
	}
	switch {
	case f.output == "":
		err = write(cmd.OutOrStdout())
	case slices.ContainsFunc(inputs, func(input string) bool { return fileio.SameFile(input, f.output) }):
		err = fmt.Errorf("--output %s would overwrite an input", f.output)
	default:
		err = fileio.Write(f.output, write)
	}
	if err != nil {
		return err
	}
	return exitFor(status)
}

func exitFor(status report.Status) error {
	switch status {
	case report.Fail, report.Error, report.Missing:
		return exitFailed
	case report.Inconclusive:
		return exitInconclusive
	default:
		return nil
	}
}
