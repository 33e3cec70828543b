package suite

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/raftlab/raftlab/internal/lab/check"
	"github.com/raftlab/raftlab/internal/lab/diagnose"
	"github.com/raftlab/raftlab/internal/lab/probe"
	"github.com/raftlab/raftlab/lab/record"
)

// Diagnose finds the cause of a job's failure, by running the job again on the
// same code built with [Build.Probed]. Probed is called only if that can help.
//
// It always gives a finding, if only one that says why there is no diagnosis.
// The record has the finding, and the servers' inferred states; it is nil if
// there was no second run and the failure has none. The only error is the context's.
func Diagnose(ctx context.Context, probed func() (*Worker, error), job Job, failed Outcome) (*record.Finding, *record.Record, error) {
	finding, run := secondRun(ctx, probed, job, failed)
	if run != nil {
		end := len(run.Events) - 1
		run.Events = slices.Insert(slices.Clone(run.Events), end, record.Event{Kind: record.Diagnosed, At: run.Events[end].At, Finding: finding})
	}
	return finding, run, ctx.Err()
}

// Watching a run costs many times what running it does, so these count events.
const (
	maxDiagnosed    = 150_000 // in one run
	diagnosisBudget = 60_000  // in all the failures of one program
	crashedEvents   = 3000    // stands for those of a run that died, which are not known
)

// These count back from the moment at which a scenario calls a run stalled.
const (
	stallHasBegun = check.Patience - 2*time.Second
	stallIsClear  = check.Patience - 8*time.Second
)

const tooLong = "This run is too long to be watched. With --shrink, raftlab replay may make it short enough."

// WithinBudget tells which of a program's failures to diagnose: the shortest of
// each rule, and then the shortest of the rest while the budget lasts. For the
// others there is [Undiagnosed].
func WithinBudget(failures []Outcome) []bool {
	cost := func(i int) int { return cmp.Or(failures[i].Events, crashedEvents) }
	order := make([]int, len(failures))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cost(a) - cost(b) })

	chosen, rules, spent := make([]bool, len(failures)), map[record.Rule]bool{}, 0
	for _, anyRule := range []bool{false, true} {
		for _, i := range order {
			switch rule := failures[i].Cause.Rule; {
			case !failures[i].CanBeDiagnosed():
				chosen[i] = true // that costs nothing
			case !chosen[i] && (!rules[rule] || anyRule && spent+cost(i) <= diagnosisBudget):
				chosen[i], rules[rule], spent = true, true, spent+cost(i)
			}
		}
	}
	return chosen
}

// Undiagnosed is the finding of a failure that was not within the budget.
func Undiagnosed(failed Outcome) *record.Finding {
	return diagnose.FromCheck(failed.Cause, "Shorter failures were diagnosed in its place. A replay diagnoses this one.")
}

// CanBeDiagnosed reports whether a second run can add to what the failure says.
// A race has its lines already, and a very long run is too dear, unless it is a
// stall: that repeats itself, so its beginning will do.
func (o *Outcome) CanBeDiagnosed() bool {
	return o.Cause.Rule != record.DataRace && o.Cause.Rule != record.MemoryLimit && !o.Exhausted && (o.Events <= maxDiagnosed || o.isStall())
}

func (o *Outcome) isStall() bool { return o.Cause.Rule == record.Liveness }

// watchedEvents returns how many events of a second run the probes saw, or false if those cannot explain it.
func (o *Outcome) watchedEvents(until time.Duration) (int, bool) {
	events := o.Record.Events
	if until == 0 && len(o.steps) < probe.MaxSteps && len(events) < maxKept {
		return len(events), true
	}
	if len(o.steps) == 0 {
		return 0, false
	}
	last := o.steps[len(o.steps)-1]
	return last.Events, o.isStall() && last.At > events[len(events)-1].At-stallHasBegun
}

func secondRun(ctx context.Context, probed func() (*Worker, error), job Job, failed Outcome) (finding *record.Finding, run *record.Record) {
	without := func(format string, args ...any) (*record.Finding, *record.Record) {
		if failed.Record != nil {
			run = new(*failed.Record)
		}
		return diagnose.FromCheck(failed.Cause, fmt.Sprintf(format, args...)), run
	}
	if !failed.CanBeDiagnosed() {
		return without(tooLong)
	}
	worker, err := probed()
	if err != nil {
		if _, isCompilers := errors.AsType[*BuildError](err); isCompilers {
			return without("The code does not build with the lab's probes in it.")
		}
		why, _, _ := strings.Cut(err.Error(), "\n")
		return without("The code could not be run with the lab's probes in it: %s", why)
	}
	job.Record, job.Output = true, nil
	if failed.Events > maxDiagnosed {
		job.probeUntil = max(failed.Simulated-stallIsClear, time.Second)
	}
	again, err := worker.Run(ctx, job)
	if err == nil && again.Cause != nil && again.Cause.Rule != failed.Cause.Rule && (again.Exhausted || again.Cause.Rule == record.MemoryLimit) {
		return without(tooLong)
	}
	if err != nil || again.Cause == nil || again.Digest != failed.Digest || again.Cause.Rule != failed.Cause.Rule {
		return without("The run went differently when it was watched.")
	}

	watched, enough := again.watchedEvents(job.probeUntil)
	if !enough {
		return without(tooLong)
	}

	// What is diagnosed is anyone's code in any state. A mistake here must not cost a grade.
	defer func() {
		if cause := recover(); cause != nil {
			finding, run = without("The lab failed while it looked for one: %v", cause)
		}
	}()
	finding, events := diagnose.Diagnose(diagnose.Run{
		Failure: again.Cause, Events: again.Record.Events[:watched], Steps: again.steps, Sites: worker.sites,
	})
	again.Record.Events = append(events, again.Record.Events[watched:]...)
	return finding, again.Record
}
