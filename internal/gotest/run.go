package gotest

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/raftlab/raftlab/internal/fileio"
	"github.com/raftlab/raftlab/internal/lab/sim"
	"github.com/raftlab/raftlab/lab/record"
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
			ended, err := s.start(ctx, j.test, j.seed, prints, s.arguments(j)...)
			if err != nil {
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

func (s *Session) arguments(j job) []string {
	return []string{"-test.v", "-test.paniconexit0", "-test.run=" + s.pattern(j.name), "-test.timeout=" + s.Timeout.String()}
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
func (s *Session) start(ctx context.Context, t test, seed uint64, prints io.Writer, args ...string) (*ending, error) {
	dir, err := os.MkdirTemp(s.scratch, "run")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	if _, err := os.Stat(filepath.Join(t.dir, "testdata")); err == nil {
		if err := os.CopyFS(filepath.Join(dir, "testdata"), os.DirFS(filepath.Join(t.dir, "testdata"))); err != nil {
			return nil, err
		}
	}
	e := &ending{prints: prints}
	cmd := exec.CommandContext(ctx, t.binary, args...)
	cmd.Dir, cmd.Stderr = dir, &e.stderr
	cmd.Env = slices.Concat(os.Environ(), s.variables(seed), []string{"GOGC=400", "GOMEMLIMIT=1GiB", "GOTRACEBACK=single", "GORACE=atexit_sleep_ms=0"})
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	e.read(stdout)
	err = cmd.Wait()
	if _, exited := errors.AsType[*exec.ExitError](err); ctx.Err() != nil || err != nil && !exited {
		return nil, errors.Join(ctx.Err(), err)
	}
	if e.status = cmd.ProcessState.ExitCode(); e.status < 0 {
		return nil, fmt.Errorf("a test was stopped from outside (%w), as when memory runs short; try --jobs 1", err)
	}
	e.cpu = cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
	return e, nil
}

// ending is all that a process has left behind.
type ending struct {
	status         int
	cpu, simulated time.Duration
	stderr         limitedBuffer
	// said is the lines of package testing, and complaints those among them that fail a test.
	said, complaints []string
	// fatal is what a Fatalf of the tester's own has printed.
	fatal string
	// last is the latest lines of all, with their times. Every line goes to prints, if that is set.
	last    []string
	prints  io.Writer
	pending string
}

const keptLines = 15

// read takes the frames that overlay/testing.go.txt writes. Any other line went past os.Stdout.
func (e *ending) read(stdout io.Reader) {
	for lines := bufio.NewReader(stdout); ; {
		line, err := lines.ReadString('\n')
		if parts := strings.SplitN(strings.TrimSuffix(line, "\n"), " ", 3); len(parts) == 3 && strings.HasPrefix(line, "\x01") {
			now, _ := strconv.ParseInt(parts[1], 10, 64)
			text, _ := strconv.Unquote(parts[2])
			e.simulated = time.Duration(now)
			e.hear(parts[0][1:], text)
		} else if line != "\n" {
			e.hear("p", line)
		}
		if err != nil {
			e.hear("p", "\n")
			return
		}
	}
}

func (e *ending) hear(writer, text string) {
	switch writer {
	case "f":
		e.complaints = append(e.complaints, strings.TrimSpace(text))
	case "w":
		e.fatal += text
	case "t":
		e.said = append(e.said, strings.TrimSpace(text))
	}
	lines := strings.Split(e.pending+text, "\n")
	e.pending = lines[len(lines)-1]
	for _, line := range lines[:len(lines)-1] {
		if line == "" {
			continue
		}
		line = fmt.Sprintf("%9s  %s", record.Clock(e.simulated), line)
		e.last = append(e.last[max(0, len(e.last)-keptLines+1):], line)
		if e.prints != nil {
			fmt.Fprintln(e.prints, fileio.PrintableText(line))
		}
	}
}

// limitedBuffer keeps the start of what is written to it.
type limitedBuffer struct{ kept bytes.Buffer }

func (b *limitedBuffer) Write(text []byte) (int, error) {
	const limit = 32 << 20
	b.kept.Write(text[:min(len(text), limit-b.kept.Len())])
	return len(text), nil
}
