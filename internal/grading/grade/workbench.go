package grade

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/raftlab/raftlab/internal/grading/layout"
	"github.com/raftlab/raftlab/internal/grading/submission"
	"github.com/raftlab/raftlab/internal/lab/suite"
	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/lab/scenario"
)

// Workbench is a submission as it was at one time, kept built for many runs. It makes one run at a time.
type Workbench struct{ c *candidate }

// Open reads a submission. Each part of it is built when a job first needs that.
func (g *Grader) Open(source submission.Source) (*Workbench, error) {
	c, err := g.read(source)
	return &Workbench{c}, err
}

// Close removes what has been built.
func (w *Workbench) Close() error { return w.c.discard() }

// UnbuiltError is code that cannot be run at all, such as code that does not compile.
type UnbuiltError struct{ Cause string }

func (e *UnbuiltError) Error() string { return "your code cannot be run: " + e.Cause }

func orUnbuilt(err error) error {
	if refused, ok := errors.AsType[refusal](err); ok {
		return &UnbuiltError{refused.cause}
	}
	return err
}

// Scenario returns what a job would play, or says why this submission cannot. It builds nothing.
func (w *Workbench) Scenario(job suite.Job) (scenario.Scenario, error) {
	chosen, err := job.On(w.c.layout.Contract)
	if err != nil || w.c.root == "" {
		return chosen, err
	}
	if layer := layout.LayerOf(chosen.Stage.Layer()); layer != layout.Raft && w.c.unassembled[layer] != nil { // as when its folder is missing
		return chosen, orUnbuilt(w.c.unassembled[layer])
	}
	_, err = w.c.stackToRun(chosen.Stage)
	return chosen, err
}

// Contract says what the submission's layout offers.
func (w *Workbench) Contract() lab.Contract { return w.c.layout.Contract }

// Command saves the text of a job's script in the user's cache, and returns the command that plays that.
func (w *Workbench) Command(job suite.Job, text string) (string, error) {
	folder, err := cacheFolder("scripts")
	if err == nil {
		job.File, err = suite.KeepScript(folder, "what-if", text)
	}
	return w.c.command(job), err
}

func (w *Workbench) stackFor(ctx context.Context, job suite.Job) (*stack, error) {
	chosen, err := w.Scenario(job)
	if err != nil {
		return nil, err
	}
	if w.c.stackOf(chosen.Stage) == nil {
		if err := w.c.makeWorkers(ctx, chosen.Stage); err != nil {
			clear(w.c.stacks) // so that the next job tries again
			return nil, err
		}
	}
	built, err := w.c.stackToRun(chosen.Stage)
	if err == nil {
		err = built.whyNotRun(chosen)
	}
	return built, orUnbuilt(err)
}

// Followed is a watched run, in which each file has its path in the submission.
type Followed struct {
	*suite.Followed
	// files has the name of each one below folder, where its copy was built.
	files  map[string]string
	folder string
}

// Source returns a file's text as it was built, or nothing if it is not the student's.
func (f *Followed) Source(file string) string {
	text, _ := os.ReadFile(filepath.Join(f.folder, f.files[file])) // it is in the grader's own folder
	return string(text)
}

// Follow is [suite.Program.Follow]. Its error is an [UnbuiltError] if the code is at fault.
func (w *Workbench) Follow(ctx context.Context, job suite.Job) (*Followed, error) {
	built, err := w.stackFor(ctx, job)
	if err != nil {
		return nil, err
	}
	run, err := built.workers.Follow(ctx, job)
	if err != nil {
		return nil, orUnbuilt(err)
	}
	if run.Status == record.Skipped {
		return nil, errors.New("your code does not attempt the optional stage that this run is of")
	}
	built.localized(run.Record, job)
	followed := &Followed{run, map[string]string{}, filepath.Join(built.written, built.program.Code.Root)}
	for i, place := range run.Statements {
		run.Statements[i] = place.Relocated(built.program.Origin)
		followed.files[run.Statements[i].File] = place.File
	}
	return followed, nil
}
