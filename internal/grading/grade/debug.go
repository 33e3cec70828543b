package grade

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/raftlab/raftlab/internal/lab/suite"
)

// Debugging is a run that is ready for Delve. It lasts as long as its grader.
type Debugging struct {
	suite.Stop
	// Arguments, Env and Dir are for the command dlv.
	Arguments, Env []string
	Dir            string
}

// Debug watches a run to find where an event is in the code, and builds a worker that Delve
// will stop there. Event is as for [suite.Followed.StopAt].
func (w *Workbench) Debug(ctx context.Context, job suite.Job, event int) (*Debugging, error) {
	job.Race = false // the run is the same without
	followed, err := w.Follow(ctx, job)
	if err != nil {
		return nil, err
	}
	stop, err := followed.StopAt(event)
	if err != nil {
		return nil, err
	}
	built, err := w.stackFor(ctx, job)
	if err != nil {
		return nil, err
	}
	worker, err := built.build(ctx, built.program, built.written, debugWorker)
	if err != nil {
		return nil, orUnbuilt(err)
	}
	env, argument, commands, err := worker.InDelve(job, stop, path.Join(built.module(), followed.files[stop.Place.File]))
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp(w.c.folder, "debugging")
	if err != nil {
		return nil, err
	}
	startup := filepath.Join(w.c.folder, "startup.dlv")
	// The rules come after the breakpoint is set, since they change the name of its file.
	commands = slices.Concat(commands, built.sourceRules(followed), []string{"continue", "clear " + suite.Breakpoint})
	err = os.WriteFile(startup, []byte(strings.Join(commands, "\n")+"\n"), 0o600)
	return &Debugging{stop, []string{"exec", "--allow-non-terminal-interactive", "--init", startup, worker.Path, "--", argument}, env, dir}, err
}

// module is how the paths of the student's files begin in a worker.
func (c *stack) module() string { return c.program.Code.Root + "@v0.0.0" }

// sourceRules tell Delve where each package's files are: in the student's own folder, or else in the grader's copy.
func (c *stack) sourceRules(run *Followed) (rules []string) {
	folders := map[string]string{}
	for origin, file := range run.files {
		own, _ := filepath.Abs(filepath.Join(c.source.Path, origin)) // if it fails, so does Stat
		if _, err := os.Stat(own); err == nil && path.Base(origin) == path.Base(file) {
			folders[path.Dir(file)] = filepath.Dir(own)
		}
	}
	module := c.module()
	for _, folder := range slices.Backward(slices.Sorted(maps.Keys(folders))) { // the first rule that fits is taken
		rules = append(rules, fmt.Sprintf("config substitute-path %q %q", path.Join(module, folder), folders[folder]))
	}
	return append(rules, fmt.Sprintf("config substitute-path %q %q", module, run.folder))
}
