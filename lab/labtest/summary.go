package labtest

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/raftlab/raftlab/internal/lab/suite"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/lab/scenario"
)

// toldInFull is how many causes get more than a line.
const toldInFull = 3

// failure is a run that did not pass.
type failure struct {
	scenario.Scenario
	job     suite.Job
	outcome suite.Outcome
	finding *record.Finding
	saved   string // where its record is
}

func (f *failure) heading() string {
	return fmt.Sprintf("%s %s (seed %d)", strings.ToUpper(string(f.outcome.Status)), f.Name, f.job.Seed)
}

// replay is the command that repeats it.
func (f *failure) replay() string {
	line := fmt.Sprintf("%s -seed %d", command(f.Scenario), f.job.Seed)
	if len(f.job.Skip) > 0 {
		line += " -without " + suite.Moves(f.job.Skip).String()
	}
	return line
}

func (f *failure) shrink(worker *suite.Worker) error {
	shrunk, err := worker.Shrink(session.ctx, f.job, runtime.GOMAXPROCS(0))
	if err != nil {
		return err
	}
	job := shrunk.Job
	job.Record = true
	outcome, err := worker.Run(session.ctx, job)
	if outcome.Status == record.Fail { // the detector may miss a race that is left in just one place
		f.job, f.outcome = shrunk.Job, outcome
	}
	return err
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

// summary tells each cause once, worst first.
func (f *failures) summary(ctx context.Context, probed func() (*suite.Worker, error)) string {
	if len(f.failed) == 0 {
		return ""
	}
	all := scenario.All()
	place := func(failed failure) int {
		return slices.IndexFunc(all, func(s scenario.Scenario) bool { return s.Name == failed.Name })
	}
	slices.SortStableFunc(f.failed, func(a, b failure) int { return place(a) - place(b) })
	if err := f.diagnose(ctx, probed); err != nil {
		return ""
	}

	var causes []record.Cause
	for _, failed := range f.failed {
		causes = append(causes, record.Cause{Finding: *failed.finding, Tests: []string{failed.Name}})
	}
	var text strings.Builder
	for i, cause := range record.GroupByCause(causes) {
		told := &f.failed[slices.IndexFunc(f.failed, func(failed failure) bool { return failed.Name == cause.Tests[0] })]
		if i < toldInFull {
			text.WriteString("\n" + told.inFull(cause))
		} else {
			text.WriteString("\n" + told.inBrief(cause))
		}
	}
	return text.String()
}

// diagnose gives each failure its finding, and saves its record.
func (f *failures) diagnose(ctx context.Context, probed func() (*suite.Worker, error)) error {
	var outcomes []suite.Outcome
	for _, failed := range f.failed {
		outcomes = append(outcomes, failed.outcome)
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, chosen := range suite.WithinBudget(outcomes) {
		group.Go(func() (err error) {
			failed := &f.failed[i]
			run := failed.outcome.Record
			switch {
			case failed.outcome.Status != record.Fail || isUnwritten(run):
				failed.finding = suite.Undiagnosed(failed.outcome)
				failed.finding.Notes = nil
			case chosen:
				failed.finding, run, err = suite.Diagnose(ctx, probed, failed.job, failed.outcome)
			default:
				failed.finding = suite.Undiagnosed(failed.outcome)
			}
			run.Header.Replay = failed.replay()
			failed.saved = save(run)
			return err
		})
	}
	return group.Wait()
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
	explained := strings.ReplaceAll(cause.Explain(f.outcome.Cause), "\n", "\n  ")
	return harmless(fmt.Sprintf("%s\n  %s\n", f.heading(), explained)) + warnings(f.outcome) +
		fmt.Sprintf("  tested: %s\n  record: %s\n  replay: %s\n", f.About, f.saved, f.replay())
}

func (f *failure) inBrief(cause record.Cause) string {
	lines := cause.Lines()
	text := fmt.Sprintf("%s: %s\n  %s\n", f.heading(), f.outcome.Cause.Summary(), strings.Join(lines[:min(len(lines), 2)], "\n  "))
	if len(cause.Tests) > 1 {
		text += "  also: " + strings.Join(cause.Tests[1:], ", ") + "\n"
	}
	return harmless(text)
}

func (f *failures) whereToStart() string {
	if len(f.failed) == 0 {
		return ""
	}
	first := f.failed[0].Scenario
	text := fmt.Sprintf("\nScenarios failed: %d. Start with %s:\n  %s.\n", len(f.failed), first.Name, first.About)
	if part := first.Stage.Part(); part == "kv" || part == "shards" {
		text += "  If the tests of ./raft fail too, mend those first.\n"
	}
	handout := "HANDOUT.md"
	if !first.Stage.Core() {
		handout = folder(first) + "/" + handout
	}
	return text + fmt.Sprintf("  Read the %s stage in %s, look for TODO(%s) in %s, and run\n  %s\n\n",
		first.Stage, handout, first.Stage, folder(first), command(first))
}
