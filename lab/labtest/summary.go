package labtest

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/raftlab/raftlab/internal/lab/suite"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/lab/scenario"
)

// shownInFull is how many causes get more than a line.
const shownInFull = 3

// failure is a run that did not pass.
type failure struct {
	scenario.Scenario
	suite.Outcome
	seed   uint64 // with which the test comes to it
	shrunk string // what is left of it, if it was cut down
	saved  string // where its record is
}

// newFailure gets the run's record. A script of the student's own is never shrunk.
func newFailure(s scenario.Scenario, outcome suite.Outcome, shrinking bool) (f failure, err error) {
	f = failure{Scenario: s, Outcome: outcome}
	if shrinking && outcome.Status == record.Fail && outcome.Job.File == "" {
		if f.Outcome, err = session.program.Shrink(session.ctx, outcome, nil); err != nil {
			return f, err
		}
		unsaved := f.SaveScript(filepath.Join(moduleRoot, recordsFolder))
		if f.Job.File != "" { // commands are given from the top of the starter
			f.Job.File = path.Join(recordsFolder, filepath.Base(f.Job.File))
		}
		if f.shrunk = f.DescribeShrunk(unsaved); f.Job.File != "" {
			f.shrunk += fmt.Sprintf("To keep it as a test, copy it into the folder %s/%s.\n", folder(s), scriptsFolder)
		}
	}
	f.Record, err = session.program.Recorded(session.ctx, f.Outcome)
	return f, err
}

func (f *failure) heading() string {
	return fmt.Sprintf("%s %s (seed %d)", strings.ToUpper(string(f.Status)), f.Name, f.Job.Seed)
}

// replay is the command that repeats it.
func (f *failure) replay() string {
	line, dash := fmt.Sprintf("%s -seed %d", command(f.Scenario), f.Job.Seed), "-"
	switch {
	case f.Job.Script != nil && f.Shrunk != nil:
		line, dash = "raftlab trace run "+cmp.Or(f.Job.File, "FILE")+" --on .", "--"
	case f.Job.Script != nil:
		line = command(f.Scenario)
	case len(f.Job.Skip) > 0:
		line += " -without " + f.Job.Skip.String()
	}
	for _, variable := range f.Job.Env {
		line += " " + dash + "env " + quoted(variable)
	}
	return line
}

// failures gathers them while the tests run.
type failures struct {
	mu     sync.Mutex
	failed []failure
}

func (f *failures) add(failed failure) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.failed = append(f.failed, failed)
}

// summary explains each cause once.
func (f *failures) summary() string {
	if len(f.failed) == 0 {
		return ""
	}
	all := append(allTests(), scriptTests(".")...)
	place := func(failed failure) int {
		return slices.IndexFunc(all, func(s scenario.Scenario) bool { return s.Name == failed.Name })
	}
	slices.SortStableFunc(f.failed, func(a, b failure) int { return place(a) - place(b) })
	causes, err := f.explain()
	if err != nil {
		return ""
	}

	var text strings.Builder
	for i, cause := range record.GroupByCause(causes) {
		first := &f.failed[slices.IndexFunc(f.failed, func(failed failure) bool { return failed.Name == cause.Tests[0] })]
		if i < shownInFull {
			text.WriteString("\n" + first.inFull(cause))
		} else {
			text.WriteString("\n" + first.inBrief(cause))
		}
	}
	return text.String()
}

// explain gives each failure its finding, and saves its record.
func (f *failures) explain() (causes []record.Cause, err error) {
	var outcomes []suite.Outcome
	for _, failed := range f.failed {
		outcomes = append(outcomes, failed.Outcome)
	}
	findings, err := session.program.Explain(session.ctx, outcomes, suite.Explaining{
		Unless: func(failed suite.Outcome) bool { return isUnwritten(failed.Record) },
		OnRecord: func(i int, run *record.Record) error {
			run.Header.Replay = f.failed[i].replay()
			f.failed[i].saved = save(run)
			return nil
		},
	})
	for i, finding := range findings {
		causes = append(causes, record.Cause{Finding: *finding, Tests: []string{f.failed[i].Name}})
	}
	return causes, err
}

// isUnwritten is true of a skeleton's run, in which no server sends anything.
// It is not worth a second build.
func isUnwritten(run *record.Record) bool {
	isServers := func(e record.Event) bool {
		return e.Kind == record.Sent && e.Message.Kind != record.Request && e.Message.Kind != record.Reply
	}
	return !slices.ContainsFunc(run.Events, isServers) && slices.ContainsFunc(run.Events, func(e record.Event) bool {
		return e.Kind == record.Checked && e.Check.Rule == record.Liveness
	})
}

func (f *failure) inFull(cause record.Cause) string {
	explained := strings.ReplaceAll(cause.Explain(f.Cause), "\n", "\n  ")
	return suite.Printable(fmt.Sprintf("%s\n  %s\n", f.heading(), explained)) + warnings(f.Outcome) +
		suite.Printable(fmt.Sprintf("  tested: %s\n  record: %s\n  replay: %s\n", f.About, f.saved, f.replay())) + f.shrunk
}

func (f *failure) inBrief(cause record.Cause) string {
	lines := cause.Lines()
	text := fmt.Sprintf("%s: %s\n  %s\n", f.heading(), f.Cause.Summary(), strings.Join(lines[:min(len(lines), 2)], "\n  "))
	if len(cause.Tests) > 1 {
		text += "  These tests fail in the same way: " + strings.Join(cause.Tests[1:], ", ") + "\n"
	}
	if f.Shrunk != nil {
		text += "  replay: " + f.replay() + "\n"
	}
	return suite.Printable(text)
}
