package main

import (
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/raftlab/raftlab/internal/fileio"
	"github.com/raftlab/raftlab/internal/grading/grade"
	"github.com/raftlab/raftlab/internal/grading/report"
)

// progress shows a line for each submission of a class and, on a terminal, a bar.
type progress struct {
	mu          sync.Mutex
	out         io.Writer
	bar         *progressbar.ProgressBar
	done, total int
}

func newProgress(out io.Writer) *progress { return &progress{out: out} }

func (p *progress) Begin(submissions, tests int) {
	p.total, p.bar = submissions, newBar(p.out, "grading", submissions*tests, true)
}

// newBar returns one that is drawn only on a terminal.
func newBar(out io.Writer, description string, steps int, wanted bool) *progressbar.ProgressBar {
	file, ok := out.(*os.File)
	return progressbar.NewOptions(max(1, steps),
		progressbar.OptionSetWriter(out), progressbar.OptionSetVisibility(wanted && ok && term.IsTerminal(int(file.Fd()))),
		progressbar.OptionSetDescription(description), progressbar.OptionSetRenderBlankState(true), progressbar.OptionShowCount(),
		progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionClearOnFinish())
}

// A bar that cannot be drawn is no reason to stop, so its errors are dropped.

func (p *progress) Step() {
	p.mu.Lock()
	defer p.mu.Unlock()
	_ = p.bar.Add(1)
}

func (p *progress) Graded(s *report.Submission, resumed bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.done++; p.done == p.total {
		_ = p.bar.Finish() // a submission's year may have other tests than were counted
	}
	if p.total == 1 {
		return
	}
	remark := ""
	if resumed {
		remark = " (resumed)"
	}
	if p.bar.IsStarted() {
		_ = p.bar.Clear()
	}
	fmt.Fprintf(p.out, "[%d/%d] %s: %s, %v/%v%s\n", p.done, p.total, fileio.PrintableLine(s.Name), s.Status, s.Score, s.MaxScore, remark)
}

// newGrader returns one that says on a terminal why a first build is slow.
func newGrader(cmd *cobra.Command, jobs int) (*grade.Grader, error) {
	grader, err := grade.New(cmd.Context(), jobs)
	if err == nil {
		grader.OnSlowBuild(tellTerminal(cmd))
	}
	return grader, err
}

// tellTerminal returns a function that shows a line, if someone is watching.
func tellTerminal(cmd *cobra.Command) func(line string) {
	return func(line string) {
		if file, _ := cmd.ErrOrStderr().(*os.File); isTerminal(file) {
			fmt.Fprintln(file, "\r"+line)
		}
	}
}
