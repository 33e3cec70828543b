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

	"golang.org/x/sync/errgroup"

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
	settings settings
	worker   func() (*suite.Worker, error)
	failures failures
	coverage coverage
	// passingPrints are those that the testing package would not show.
	passingPrints keptPrints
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
	builder := func(name string, adjust func(*suite.Build)) func() (*suite.Worker, error) {
		return sync.OnceValues(func() (*suite.Worker, error) {
			if err := touchSources(); err != nil {
				return nil, err
			}
			spec := suite.StarterBuild(moduleRoot, filepath.Join(scratch, name), part)
			adjust(&spec)
			return tools.Build(ctx, spec)
		})
	}
	probed := builder("probed.exe", func(b *suite.Build) { b.Probed = true })
	session.worker = builder("worker.exe", func(b *suite.Build) { b.Race, b.Probed = underRaceDetector(), testing.CoverMode() != "" })

	switch settings := &session.settings; {
	case len(chosenScenarios("", part)) == 0: // every stage is off, so there is nothing to hunt in or debug
	case settings.debug:
		return prepareDebugging(builder("", forDebugging), chosen)
	case settings.hunt > 0 || settings.exhaustive > 0:
		return goHunting(probed, chosen)
	}
	status, err := session.coverage.during(m.Run)
	session.passingPrints.show(status == 0) // the testing package exits with that status
	fmt.Print(session.failures.summary(ctx, probed), session.failures.whereToStart())
	return err
}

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
	worker, err := session.worker()
	if err != nil {
		t.Fatal(err)
	}
	for _, s := range scenario.All() {
		if s.Stage == stage {
			t.Run(shortName(s), func(t *testing.T) {
				t.Parallel()
				runScenario(t, worker, s)
			})
		}
	}
}

// runScenario makes the scenario's runs, and stops at the first that does not pass.
func runScenario(t *testing.T, worker *suite.Worker, s scenario.Scenario) {
	for batch := range slices.Chunk(session.settings.seedsOf(s), runtime.GOMAXPROCS(0)) {
		outcomes, err := runBatch(worker, s, batch)
		if err != nil {
			t.Fatal(err)
		}
		for i, outcome := range outcomes {
			switch outcome.Status {
			case record.Skipped:
				t.Skip("turn this stage on in OptionalStages")
			case record.Pass:
				if !testing.Verbose() {
					session.passingPrints.keep(s, batch[i], printed(outcome))
				}
				fmt.Fprint(t.Output(), describePass(batch[i], outcome))
			default:
				failed := failure{Scenario: s, job: session.settings.job(s.Name, batch[i]), outcome: outcome}
				if session.settings.shrink {
					if err := failed.shrink(worker); err != nil {
						t.Fatal(err)
					}
				}
				session.failures.add(failed)
				fmt.Fprint(t.Output(), describeFailure(failed))
				t.FailNow()
			}
		}
	}
}

func runBatch(worker *suite.Worker, s scenario.Scenario, seeds []uint64) ([]suite.Outcome, error) {
	outcomes := make([]suite.Outcome, len(seeds))
	runs, ctx := errgroup.WithContext(session.ctx)
	for i, seed := range seeds {
		runs.Go(func() (err error) {
			job := session.settings.job(s.Name, seed)
			job.Record, job.Cover = session.settings.print || session.crashed.Load(), testing.CoverMode() != ""
			if outcomes[i], err = worker.Explain(ctx, job); outcomes[i].Crashed {
				session.crashed.Store(true)
			}
			session.coverage.add(outcomes[i].Counts)
			return err
		})
	}
	return outcomes, runs.Wait()
}
