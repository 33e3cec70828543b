// Package labtest runs the lab's scenarios under "go test", in a starter.
//
// The student's code does not run in the test binary. It is built into a
// worker, and each run gets a process, so a panic or a hang ends only that run.
package labtest

import (
	"context"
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

	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/lab/runner"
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
	worker   func() (*runner.Worker, error)
	failures failures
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
	if err := leaveOutUnstarted(flag.Lookup("test.run").Value, flag.Lookup("test.skip").Value, part); err != nil {
		fmt.Println(err)
		os.Exit(2)
	}
	err := selectScenarios(flag.Lookup("test.run").Value, part)
	if err == nil {
		err = runAll(m, part)
	}
	if err != nil {
		fmt.Println(err)
		os.Exit(2)
	}
}

func runAll(m *testing.M, part string) error {
	scratch, err := os.MkdirTemp("", "raftlab-test-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()

	session.ctx = ctx
	toolchain := sync.OnceValues(func() (*runner.Toolchain, error) { return runner.FindToolchain(ctx, scratch) })
	builder := func(probed bool) func() (*runner.Worker, error) {
		return sync.OnceValues(func() (*runner.Worker, error) {
			tools, err := toolchain()
			if err != nil {
				return nil, err
			}
			return build(ctx, tools, scratch, part, probed)
		})
	}
	session.worker = builder(false)
	session.passingPrints.show(m.Run() == 0) // the testing package exits with that status
	fmt.Print(session.failures.summary(ctx, builder(true)))
	return nil
}

func build(ctx context.Context, toolchain *runner.Toolchain, scratch, part string, probed bool) (*runner.Worker, error) {
	spec := runner.StarterBuildFor(moduleRoot, filepath.Join(scratch, "worker.exe"), part)
	if probed {
		spec.Output, spec.Probed = filepath.Join(scratch, "probed.exe"), true
		return toolchain.Build(ctx, spec)
	}
	if err := touchSources(); err != nil {
		return nil, err
	}
	spec.Race = underRaceDetector()
	worker, err := toolchain.Build(ctx, spec)
	if err == nil && !worker.Exact {
		fmt.Printf("note: with %s the tests run, but a seed may not repeat exactly, and a lock held across\n"+
			"a sleep stops the clock: %v\n", worker.Go, worker.Misfit)
	}
	return worker, err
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
func runScenario(t *testing.T, worker *runner.Worker, s scenario.Scenario) {
	var seeds []uint64
	for i := range session.settings.seeds {
		seeds = append(seeds, s.Seeds(session.settings.seed+i)...)
	}
	for batch := range slices.Chunk(seeds, runtime.GOMAXPROCS(0)) {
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
				failed := failure{Scenario: s, seed: batch[i], outcome: outcome}
				session.failures.add(failed)
				fmt.Fprint(t.Output(), describeFailure(failed))
				t.FailNow()
			}
		}
	}
}

func runBatch(worker *runner.Worker, s scenario.Scenario, seeds []uint64) ([]runner.Outcome, error) {
	outcomes := make([]runner.Outcome, len(seeds))
	runs, ctx := errgroup.WithContext(session.ctx)
	for i, seed := range seeds {
		runs.Go(func() (err error) {
			job := runner.Job{Scenario: s.Name, Seed: seed, Env: session.settings.env, Record: session.settings.print || session.crashed.Load()}
			if outcomes[i], err = worker.Explain(ctx, job); outcomes[i].Crashed {
				session.crashed.Store(true)
			}
			return err
		})
	}
	return outcomes, runs.Wait()
}
