// Package labtest runs the lab's scenarios under "go test", in a starter.
//
// The student's code does not run in the test binary. It is built into a
// worker, and each run gets a process, so a panic or a hang ends only that run.
package labtest

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/raftlab/raftlab/internal/lab/progress"
	"github.com/raftlab/raftlab/internal/lab/suite"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/lab/scenario"
)

const (
	moduleRoot    = ".." // the starter, seen from the package under test
	everyPackage  = moduleRoot + "/*"
	recordsFolder = "records"
)

// session is the state of the one test binary.
var session struct {
	ctx      context.Context
	part     string
	pattern  string // of -run, as it was typed
	memory   *memory
	settings settings
	program  *suite.Program
	failures failures
	coverage coverage
	// passingPrints are those that the testing package would not show.
	passingPrints keptPrints
	wrongSteps    wrongSteps
	// crashed says that a run has died. The rest probably will too, and one that
	// spins takes too long to run a second time for its record.
	crashed atomic.Bool
	// stopped, once it is set, says why the remaining stages are not run.
	stopped string
	// raftResults is set if that is because of the Raft that this package needs.
	raftResults map[string]progress.Result
	// hasRun says that some scenario or script has been judged.
	hasRun atomic.Bool
}

// Main is the TestMain of the package that holds one of [scenario.Parts].
func Main(m *testing.M, part string) {
	session.settings.declare(flag.CommandLine)
	flag.Bool("own", false, "also run your own scenarios, which are in ./mytests")
	flag.Parse()
	run := flag.Lookup("test.run").Value
	session.part, session.pattern, session.memory = part, run.String(), recall(part)
	chosen := chosenScenarios(session.pattern, part)
	err := checkChoice(session.pattern, part)
	if err == nil {
		err = selectScenarios(run)
	}
	if err == nil {
		err = runAll(m, part, chosen)
	}
	switch {
	case errors.Is(err, errOtherPackage):
		fmt.Println(noTests)
	case errors.Is(err, errFound):
		os.Exit(1)
	case err != nil:
		exit(err)
	}
}

// exit is for a command that cannot be carried out.
func exit(err error) {
	fmt.Println(suite.Printable(err.Error()))
	os.Exit(2)
}

func runAll(m *testing.M, part string, chosen []scenario.Scenario) error {
	scratch, err := os.MkdirTemp("", "raftlab-test-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()

	session.ctx = ctx
	tools, err := suite.FindToolchain(ctx, scratch)
	if err != nil {
		return err
	}
	tools.OnSlowBuild(tellTerminal)
	build := suite.StarterBuild(moduleRoot, filepath.Join(scratch, "worker.exe"), part)
	session.program = tools.Program(ctx, build, runtime.GOMAXPROCS(0))

	switch settings := &session.settings; {
	case len(chosen) == 0 && !isAlone(): // only tests of the student's own are left here
	case settings.debug:
		return prepareDebugging(tools, build, chosen)
	case settings.hunt > 0 || settings.exhaustive > 0:
		return goHunting(chosen)
	}
	status, err := session.coverage.during(m.Run)
	session.passingPrints.show(status == 0) // the testing package exits with that status
	show(session.wrongSteps.String(), status == 0)
	fmt.Print(session.failures.summary())
	if err == nil && ctx.Err() == nil {
		conclude(status == 0)
	}
	return err
}

// conclude remembers the results, and says what to do next.
func conclude(passed bool) {
	if !session.hasRun.Load() && session.raftResults == nil {
		return
	}
	if session.stopped != "" && session.raftResults == nil && len(chosenScenarios(session.pattern, session.part)) > 1 {
		fmt.Printf("\n%s\n", session.stopped)
	}
	if len(session.settings.without) > 0 { // a run with moves left out says nothing about the whole test
		return
	}
	for _, f := range session.failures.failed {
		session.memory.failed(f.Name, failedRun{Seed: f.seed, Race: f.Cause.Rule == record.DataRace, Record: f.saved})
	}
	if err := session.memory.save(); err != nil {
		show(fmt.Sprintf("These results could not be saved: %v\n", err), passed)
	}
	showProgress(passed)
}

// worker builds the one that the tests run on.
var worker = sync.OnceValues(func() (*suite.Worker, error) {
	if err := touchSources(); err != nil {
		return nil, err
	}
	return session.program.WorkerFor(session.settings.job())
})

// touchSources makes the module's sources inputs of the test. The student's code
// is not linked into the test binary, so otherwise go test would answer an edit
// with the last pass from its cache. It notes files only while tests are running.
// The file of results changes with every run, so the progress is always shown afresh too.
func touchSources() error {
	_, _ = os.Lstat(memoryFile(session.part))
	return filepath.WalkDir(moduleRoot, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
		case entry.IsDir() && (entry.Name() == ".git" || entry.Name() == recordsFolder):
			err = filepath.SkipDir
		case filepath.Ext(path) == ".go" || entry.Name() == "go.mod":
			_, err = os.Lstat(path)
		}
		return err
	})
}

func underRaceDetector() bool {
	info, ok := debug.ReadBuildInfo()
	return ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}

// Run runs each scenario of a stage as a subtest. The stage's opening tests run first,
// and if one fails, the rest of this stage and the later stages are skipped.
func Run(t *testing.T, stage scenario.Stage) {
	t.Helper()
	skipIfOff(t, stage)
	begin(t, stage)
	opening := len(openingOf(stage))
	for i, s := range testsOf(stage) {
		_, name := suite.GoTest(s)
		passed := t.Run(name, func(t *testing.T) {
			if i >= opening {
				inParallel(t)
			}
			job := session.settings.job()
			job.Record = job.Record || session.crashed.Load()
			runTest(t, s, job.Seeds(s, session.settings.seeds))
			if suite.IsPursued(s) && len(job.Skip) == 0 {
				pursue(t, s)
			}
		})
		if !passed && i < opening {
			session.stopped = fmt.Sprintf("The tests after %s were not run. Make that test pass first.", s.Name)
			return
		}
	}
}

// begin builds the worker, and ends the test if the stage cannot pass yet.
func begin(t *testing.T, stage scenario.Stage) {
	t.Helper()
	if session.stopped != "" {
		t.Skip(session.stopped)
	}
	_, err := worker()
	if err == nil && stage == scenario.KV && session.pattern == "" {
		session.raftResults, err = checkRaft(stage)
	}
	if err != nil {
		session.stopped = "An earlier test could not start."
		stop(t, err.Error())
	}
}

// stop fails a test, with no line number of the lab's before the reason.
func stop(t *testing.T, reason string) {
	fmt.Fprintln(t.Output(), reason)
	t.FailNow()
}

// inParallel honours -failfast, which the testing package ignores for parallel tests that are waiting.
func inParallel(t *testing.T) {
	if flag.Lookup("test.failfast").Value.String() != "true" {
		t.Parallel()
	}
}

// runTest stops at the first job that does not pass.
func runTest(t *testing.T, s scenario.Scenario, jobs []suite.Job) {
	for outcome, err := range session.program.Test(session.ctx, jobs, session.program.Jobs) {
		if err != nil {
			t.Fatal(err)
		}
		if session.coverage.add(outcome.Counts); outcome.Crashed {
			session.crashed.Store(true)
		}
		switch outcome.Status {
		case record.Skipped:
			session.memory.forget(s.Stage)
			endAsOff(t, s.Stage)
		case record.Pass:
			if session.hasRun.Store(true); len(outcome.Job.Skip) == 0 {
				session.memory.passed(s.Name, outcome.Job.Seed)
			}
			if !testing.Verbose() {
				session.passingPrints.keep(s, outcome.Job.Seed, printed(outcome))
			}
			fmt.Fprint(t.Output(), describePass(outcome))
		default:
			fail(t, s, outcome.Job.Seed, outcome, session.settings.shrink)
		}
	}
}

// fail takes the seed with which the test comes to this failure again.
func fail(t *testing.T, s scenario.Scenario, seed uint64, outcome suite.Outcome, shrinking bool) {
	failed, err := newFailure(s, outcome, shrinking)
	if err != nil {
		t.Fatal(err)
	}
	failed.seed = seed
	session.hasRun.Store(true)
	session.failures.add(failed)
	fmt.Fprint(t.Output(), describeFailure(failed))
	t.FailNow()
}
