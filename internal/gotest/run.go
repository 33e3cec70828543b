package gotest

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/raftlab/raftlab/internal/lab/sim"
)

// job is one test on one seed.
type job struct {
	test
	seed uint64
}

func (s *Session) jobs() (jobs []job) {
	seed := s.Seed
	for round := range s.Seeds {
		for i, t := range s.tests {
			if s.Shard.Holds(round + i) { // so that no shard gets the slow tests on every seed
				jobs = append(jobs, job{t, seed})
			}
		}
		seed++
	}
	return jobs
}

// Count returns how many runs [Session.Test] will make.
func (s *Session) Count() int { return len(s.jobs()) }

// Test makes every run, and calls step after each.
func (s *Session) Test(ctx context.Context, step func()) (*Report, error) {
	jobs := s.jobs()
	runs := make([]Run, len(jobs))
	var prints io.Writer
	if len(jobs) == 1 {
		prints = s.Prints
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(s.Jobs)
	for i, j := range jobs {
		group.Go(func() error {
			defer step()
			ended := &ending{prints: prints}
			if err := s.start(ctx, j, ended, s.arguments(j.test)...); err != nil {
				return err
			}
			if need := ended.need(); need != "" && ended.status != 0 {
				return fmt.Errorf("%s needs %s, and only what is inside one process can run in virtual time.\n"+
					"For MIT's labs of 2026, run raftlab grade, which brings its own tests. For MapReduce and the like, use go test", j.name, need)
			}
			runs[i] = s.judge(ended)
			runs[i].Package, runs[i].Test, runs[i].Seed = j.pkg, j.name, j.seed
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return s.summarise(runs), nil
}

// pattern names a job's test alone, with any subtests that the user has chosen.
func (s *Session) pattern(name string) string {
	if _, subtests, found := strings.Cut(s.Run, "/"); found {
		return "^" + name + "$/" + subtests
	}
	return "^" + name + "$"
}

func (s *Session) arguments(t test) []string {
	return []string{"-test.v", "-test.paniconexit0", "-test.run=" + s.pattern(t.name), "-test.timeout=" + s.Timeout.String()}
}

// variables are those that a run depends on. An old go.mod would choose timers that
// virtual time cannot serve, and random numbers that are the same on every seed.
func (s *Session) variables(seed uint64) []string {
	return []string{
		fmt.Sprintf("%s=%d", sim.SeedVariable, seed), "RAFTLAB_SIM_PACKAGES=" + strings.Join(slices.Sorted(maps.Keys(s.own)), ","),
		"GOMAXPROCS=1", "GODEBUG=asynctimerchan=0,randautoseed=1",
	}
}

// start runs a test binary to its end. It runs in a folder of its own, with a copy of the package's testdata.
func (s *Session) start(ctx context.Context, j job, e *ending, args ...string) error {
	dir, err := os.MkdirTemp(s.scratch, "run")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	if _, err := os.Stat(filepath.Join(j.dir, "testdata")); err == nil {
		if err := os.CopyFS(filepath.Join(dir, "testdata"), os.DirFS(filepath.Join(j.dir, "testdata"))); err != nil {
			return err
		}
	}
	cmd := exec.CommandContext(ctx, j.binary, args...)
	cmd.Dir, cmd.Stderr = dir, &e.stderr
	cmd.Env = slices.Concat(os.Environ(), s.variables(j.seed), []string{"GOGC=400", "GOMEMLIMIT=1GiB", "GOTRACEBACK=single", "GORACE=atexit_sleep_ms=0"})
	if e.recording {
		cmd.Env = append(cmd.Env, "RAFTLAB_SIM_TAP=1")
	}
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	e.read(stdout)
	err = cmd.Wait()
	if _, exited := errors.AsType[*exec.ExitError](err); ctx.Err() != nil || err != nil && !exited {
		return errors.Join(ctx.Err(), err)
	}
	if e.status = cmd.ProcessState.ExitCode(); e.status < 0 {
		return fmt.Errorf("a test was stopped from outside (%w), as when memory runs short; try --jobs 1", err)
	}
	e.cpu = cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
	return nil
}
