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

	"github.com/raftlab/raftlab/internal/lab/suite"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/lab/scenario"
)

const (
	moduleRoot    = ".." // the starter, seen from the package under test
	recordsFolder = "records"
)

// session is the state of the one test binary.
var session struct {
	ctx      context.Context
	part     string
	settings settings
	program  *suite.Program
	failures failures
	coverage coverage
	// passingPrints are those that the testing package would not show.
	passingPrints keptPrints
	wrongSteps    wrongSteps
	// crashed says that a run has died. The rest probably will too, and one that
	// spins is too dear to run a second time for its record.
	crashed atomic.Bool
}

// Main is the TestMain of the package that holds one of [scenario.Parts].
func Main(m *testing.M, part string) {
	session.settings.declare(flag.CommandLine)
	flag.Parse()
	run := flag.Lookup("test.run").Value
	chosen := chosenScenarios(run.String(), part)
	err := checkStarted(run.String(), part)
	if err == nil {
		err = selectScenarios(run, part)
	}
	if err == nil {
		err = runAll(m, part, chosen)
	}
	if errors.Is(err, errFound) {
		os.Exit(1)
	} else if err != nil {
		fmt.Println(err)
		os.Exit(2)
	}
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
	build.Probed = testing.CoverMode() != ""
	session.part, session.program = part, tools.Program(ctx, build, runtime.GOMAXPROCS(0))

	switch settings := &session.settings; {
	case len(chosenScenarios("", part)) == 0: // every stage is off, so there is nothing to hunt in or debug
	case settings.debug:
		return prepareDebugging(tools, build, chosen)
	case settings.hunt > 0 || settings.exhaustive > 0:
		return goHunting(chosen)
	}
	status, err := session.coverage.during(m.Run)
	session.passingPrints.show(status == 0) // the testing package exits with that status
	show(session.wrongSteps.String(), status == 0)
	fmt.Print(session.failures.summary(), session.failures.whereToStart())
	return err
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
func touchSources() error {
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

// Run runs each scenario of a stage as a subtest.
func Run(t *testing.T, stage scenario.Stage) {
	t.Helper()
	skipIfOff(t, stage)
	if _, err := worker(); err != nil {
		t.Fatal(err)
	}
	for _, s := range scenario.All() {
		if s.Stage == stage {
			_, name := suite.GoTest(s)
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				job := session.settings.job()
				job.Record = job.Record || session.crashed.Load()
				runTest(t, s, job.Seeds(s, session.settings.seeds))
				if suite.IsPursued(s) && len(job.Skip) == 0 {
					pursue(t, s)
				}
			})
		}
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
			t.Skip("turn this stage on in OptionalStages")
		case record.Pass:
			if !testing.Verbose() {
				session.passingPrints.keep(s, outcome.Job.Seed, printed(outcome))
			}
			fmt.Fprint(t.Output(), describePass(outcome))
		default:
			fail(t, s, outcome, session.settings.shrink)
		}
	}
}

func fail(t *testing.T, s scenario.Scenario, outcome suite.Outcome, shrinking bool) {
	failed, err := newFailure(s, outcome, shrinking)
	if err != nil {
		t.Fatal(err)
	}
	session.failures.add(failed)
	fmt.Fprint(t.Output(), describeFailure(failed))
	t.FailNow()
}
