package main

import (
	"github.com/spf13/cobra"

	"github.com/raftlab/raftlab/internal/fileio"
	"github.com/raftlab/raftlab/internal/grading/grade"
	"github.com/raftlab/raftlab/internal/grading/report"
	"github.com/raftlab/raftlab/internal/view/page"
	"github.com/raftlab/raftlab/lab/record"
)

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
