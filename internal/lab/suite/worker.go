package suite

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/raftlab/raftlab/internal/lab/diagnose"
	"github.com/raftlab/raftlab/internal/lab/overlay"
	"github.com/raftlab/raftlab/internal/lab/sim"
	"github.com/raftlab/raftlab/internal/lab/wire"
	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/lab/record"
	_ "github.com/raftlab/raftlab/lab/tests" // for the whole table of stages
)

// Limits bound one run. They are far above what a correct solution needs.
type Limits = wire.Limits

func defaultLimits(race bool) Limits {
	if race {
		return Limits{CPU: 60 * time.Second, Stall: 3 * time.Second, Memory: 300 << 20}
	}
	return Limits{CPU: 15 * time.Second, Stall: time.Second, Memory: 300 << 20}
}

// patience is how many times its processor limit a worker may take on the wall
// clock. It matters only for one that blocks in a system call.
const patience = 8

// Worker is a built worker. Its runs may overlap.
type Worker struct {
	Path   string
	Race   bool
	Go     string
	Code   lab.Code
	Limits Limits
	// Scratch is where each run gets its folder; by default, the system's place for those.
	Scratch string
	// Prepare, if set, may change each command before it starts, so as to
	// contain it. Dir is a scratch folder that is removed after the run.
	Prepare func(*exec.Cmd) error
	// Guard, if set, makes each run, and may hold it back or repeat it. So it is
	// not given a run whose prints are shown.
	Guard func(ctx context.Context, run func() (Outcome, error)) (Outcome, error)

	sites []overlay.Site // nil unless it has probes
	// hiddenFields gives where each unexported field is declared, by "raft.Args.term".
	hiddenFields func() map[string]record.Place
}

// Statements returns the student's statements, in the order of [Outcome.Counts].
// The first is a blank. It is nil unless the worker has probes.
func (w *Worker) Statements() (places []record.Place) {
	for _, site := range w.sites {
		places = append(places, record.Place{File: site.File, Line: site.Line, Column: site.Column, Function: site.Function, Source: site.Source})
	}
	return places
}

// Outcome is how a run ended.
type Outcome struct {
	wire.Verdict
	// Job repeats the run. It leaves out how the run was watched.
	Job Job
	// Shrunk is set if [Program.Shrink] has cut the job down.
	Shrunk *Shrunk
	// Crashed says that the process died or was stopped before its scenario ended.
	Crashed bool
	// Exhausted says that it was stopped for having used up its time.
	Exhausted bool
	Record    *record.Record
	// CPU is the processor time that the run took.
	CPU time.Duration

	timedOut bool // by the wall clock
	steps    []diagnose.Step
}

// Run runs a job. An error means that the job could not be run or was
// cancelled; nothing that the student's code does is an error.
// A run that the machine disturbs is made again.
func (w *Worker) Run(ctx context.Context, job Job) (Outcome, error) {
	run := func() (Outcome, error) { return w.persevere(ctx, job) }
	if w.Guard == nil || job.Output != nil {
		return run()
	}
	return w.Guard(ctx, run)
}

func (w *Worker) persevere(ctx context.Context, job Job) (outcome Outcome, err error) {
	// A hang counts only the second time, as the worker may have been suspended.
	hasHung := false
	for range maxTries {
		outcome, err = w.try(ctx, job)
		if !errors.Is(err, ErrDisturbed) && (!outcome.timedOut || hasHung) {
			break
		}
		hasHung = hasHung || outcome.timedOut
	}
	return outcome, err
}

// ending is what is left of a worker's process.
type ending struct {
	frames     *frameReader
	complaints string // its standard error
	state      *os.ProcessState
	waited     error // how it exits proves nothing; only a verdict does
	timedOut   bool  // by the wall clock
}

func (e ending) cpu() time.Duration { return e.state.UserTime() + e.state.SystemTime() }

// execute starts a process for the job and any later ones, and waits for its end.
func (w *Worker) execute(ctx context.Context, job Job, later []Job) (ending, error) {
	scratch, err := os.MkdirTemp(w.Scratch, "raftlab-run-")
	if err != nil {
		return ending{}, err
	}
	defer os.RemoveAll(scratch)
	limited, cancel := awakeTimeout(ctx, patience*w.Limits.CPU)
	defer cancel()

	frames := &frameReader{token: rand.Text(), keep: job.Record, prints: prints{lines: job.Output}, verdicts: make([]wire.Verdict, 0, 1+len(later))}
	// What a run prints is shown to its student, who is not to learn this machine's folders.
	frames.unplace = strings.NewReplacer(scratch, ".", w.Path, filepath.Base(w.Path)).Replace
	stderr := new(crashLog)
	cmd, err := w.command(limited, job, later, frames.token, scratch)
	if err != nil {
		return ending{}, err
	}
	cmd.Stdout, cmd.Stderr = frames, stderr
	if err := cmd.Start(); err != nil {
		return ending{}, fmt.Errorf("starting the worker: %w", err)
	}
	waited := cmd.Wait()
	frames.finishLines()
	return ending{frames, frames.unplace(stderr.String()), cmd.ProcessState, waited, limited.Err() != nil}, ctx.Err()
}

func (w *Worker) try(ctx context.Context, job Job) (Outcome, error) {
	end, err := w.execute(ctx, job, nil)
	if err != nil {
		return Outcome{}, err
	}
	frames, complaints := end.frames, end.complaints
	outcome := Outcome{Job: job.unwatched(), CPU: end.cpu()}
	outcome.Job.Race = w.Race
	if len(frames.verdicts) > 0 {
		outcome.Verdict = frames.verdicts[0]
	} else {
		// A worker is killed at the limit on waiting, and a sandbox may kill it at that on processor time.
		outcome.timedOut = end.timedOut
		if err := disturbance(end.waited, end.state, complaints); err != nil && !outcome.timedOut && outcome.CPU < w.Limits.CPU {
			return Outcome{}, err
		}
		outcome.Status = record.Fail
		outcome.Cause = diagnoseDeath(complaints, frames.lastPrinted, end.state, outcome.timedOut, w.Code)
	}
	w.placeWarnings(outcome.Warnings)
	outcome.Crashed = outcome.Digest == ""
	outcome.Exhausted = outcome.Crashed && (outcome.CPU >= w.Limits.CPU || end.timedOut)
	// A race is the likelier cause of whatever else went wrong.
	if race := diagnoseRace(complaints, w.Code); race != nil {
		outcome.Status, outcome.Cause = record.Fail, race
	}
	if job.Output != nil {
		_, _ = io.WriteString(job.Output, Printable(complaints)) // the outcome stands even if nobody reads this
	}
	if job.Record {
		outcome.steps = frames.steps
		outcome.Record = frames.record(record.Header{Name: job.Scenario, Seed: job.Seed, Go: w.Go}, outcome)
		job.annotate(outcome.Record)
	}
	return outcome, nil
}

func (w *Worker) command(ctx context.Context, job Job, later []Job, token, scratch string) (*exec.Cmd, error) {
	first := w.onTheWire(job)
	first.Shared = len(later) > 0
	argument, err := json.Marshal(first)
	if err != nil {
		return nil, err
	}
	cmd := exec.CommandContext(ctx, w.Path, string(argument))
	cmd.Dir, cmd.WaitDelay = scratch, time.Second
	if first.Shared {
		if cmd.Stdin, err = w.listOf(later); err != nil {
			return nil, err
		}
	}
	detector := "GORACE=atexit_sleep_ms=0"
	if job.watch != nil { // the probes read the servers' state without its locks
		detector += " report_bugs=0"
	}
	// Nothing is inherited: no secret, and no setting that could change the run.
	cmd.Env = append(repeatably(job.Seed),
		sim.TokenVariable+"="+token,
		"GOGC=400", fmt.Sprintf("GOMEMLIMIT=%d", w.Limits.Memory*2/3), detector)
	for _, name := range folderVariables() {
		cmd.Env = append(cmd.Env, name+"="+scratch)
	}
	if cmd.Env, err = withVariables(cmd.Env, job.Env); err != nil {
		return nil, err
	}
	if w.Prepare != nil {
		err = w.Prepare(cmd)
	}
	return cmd, err
}

// folderVariables name the home folder and the temporary one.
func folderVariables() []string {
	if runtime.GOOS == "windows" {
		return []string{"USERPROFILE", "TMP"}
	}
	return []string{"HOME", "TMPDIR"}
}

// ByHand returns the variables and the one argument with which a person, or a
// debugger, starts the worker. It then has no limits, and prints plain text.
func (w *Worker) ByHand(job Job) (env []string, argument string, err error) {
	text, _ := json.Marshal(wire.Job{Scenario: job.Scenario, Seed: job.Seed, Skip: job.Skip, Script: job.scriptText(), Code: w.Code, ByHand: true, Pause: job.pause}) // it is plain data
	env, err = withVariables(repeatably(job.Seed), job.Env)
	return env, string(text), err
}

func (w *Worker) onTheWire(job Job) wire.Job {
	return wire.Job{
		Scenario: job.Scenario, Seed: job.Seed, Skip: job.Skip, Script: job.scriptText(), Cover: job.Cover,
		Record: job.Record || job.Output != nil, Code: w.Code, Limits: w.Limits,
		Watch: job.watch,
	}
}

// repeatably returns the variables that a run depends on.
func repeatably(seed uint64) []string {
	return []string{fmt.Sprintf("%s=%d", sim.SeedVariable, seed), "TZ=UTC", "GOMAXPROCS=1", "GODEBUG="}
}

// withVariables adds those of a job to the worker's own.
func withVariables(own, added []string) ([]string, error) {
	for _, variable := range added {
		name, _, hasValue := strings.Cut(variable, "=")
		if name == "" || !hasValue {
			return nil, fmt.Errorf("the variable %q is not NAME=value, such as VERBOSE=1", variable)
		}
		if slices.ContainsFunc(own, func(set string) bool { return strings.HasPrefix(set, name+"=") }) {
			return nil, fmt.Errorf("the lab sets %s itself, so that a run repeats", name)
		}
	}
	return append(own, added...), nil
}
