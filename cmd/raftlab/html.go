package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/raftlab/raftlab/internal/fileio"
	"github.com/raftlab/raftlab/internal/grading/grade"
	"github.com/raftlab/raftlab/internal/grading/report"
	"github.com/raftlab/raftlab/internal/view/engine"
	"github.com/raftlab/raftlab/internal/view/page"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/traces"
)

func traceSiteCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "site DIR",
		Short: "Write every lesson as a web page, with a playground and an index",
		Long: `Write every lesson as a web page, with a playground and an index.

The pages need no server. A raftlab from a release archive has the playground's
engine in it. One from a clone builds the engine with the Go on the PATH; without
Go, its pages are recordings only. docs/views.md has the rest.`,
		Example: "  raftlab trace site lessons",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			site, err := page.SaveSite(args[0], traces.Lessons(), func() ([]byte, error) {
				if !engine.Prebuilt {
					cmd.PrintErrln("raftlab: building the playground's engine, which takes up to a minute the first time")
				}
				return engine.Build(cmd.Context())
			})
			if err != nil {
				return err
			}
			if site.Missing != nil {
				cmd.PrintErrln("raftlab: the site has recordings only, and no engine:", fileio.PrintableText(site.Missing.Error()))
			}
			_, err = fmt.Fprintln(cmd.OutOrStdout(), fileio.PrintableLine(site.Index))
			return err
		},
	}
}

// pageFlag is the --html of a command that has one run to show.
type pageFlag struct{ file string }

func (f *pageFlag) addTo(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.file, "html", "", "also draw the run as one web page, in `OUT`")
}

// spares refuses to write the page over the command's input, or its other output.
func (f *pageFlag) spares(others ...string) error {
	return fileio.Spare(f.file, []string{".html"}, others...)
}

func (f *pageFlag) save(run *record.Record) error {
	if f.file == "" {
		return nil
	}
	return page.Save(f.file, run)
}

// classFlag is the --html of grade.
type classFlag struct {
	folder string
	pages  *page.Class
}

func (f *classFlag) addTo(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.folder, "html", "", "write a class page, and a page for each failure, into this `folder`")
}

// attach has the grader draw each failure, besides whatever else it does with one.
func (f *classFlag) attach(options *grade.Options) (err error) {
	if f.folder == "" {
		return nil
	}
	if f.pages, err = page.NewClass(f.folder); err != nil {
		return err
	}
	if err := fileio.MarkOutput(f.folder); err != nil {
		return err
	}
	keep := options.OnFailure
	options.Keeping += "\x00" + f.folder
	options.OnFailure = func(submission string, test *report.Test, run *record.Record) error {
		if err := f.pages.SaveFailure(submission, test, run); err != nil || keep == nil {
			return err
		}
		return keep(submission, test, run)
	}
	return nil
}

// saveIndex does nothing if there is no report, or no page was asked for.
func (f *classFlag) saveIndex(cmd *cobra.Command, graded *report.Report) error {
	if f.pages == nil || graded == nil {
		return nil
	}
	index, err := f.pages.SaveIndex(graded)
	if err == nil {
		cmd.PrintErrln("raftlab: the class page is", fileio.PrintableLine(index))
	}
	return err
}
