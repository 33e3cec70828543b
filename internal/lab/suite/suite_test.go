package suite

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/raftlab/raftlab/internal/starter"
	"github.com/raftlab/raftlab/lab/record"
)

var scratch string

func TestMain(m *testing.M) {
	var err error
	if scratch, err = os.MkdirTemp("", "raftlab-runner-"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(scratch)
	m.Run()
}

var toolchain = sync.OnceValues(func() (*Toolchain, error) { return FindToolchain(context.Background(), scratch) })

// builder builds testdata/_raft.go as a student's Raft, once. That file solves
// the first stage, so its name has the mark that go:embed leaves out.
func builder(name string, options Build) func() (*Worker, error) {
	return sync.OnceValues(func() (*Worker, error) {
		found, err := toolchain()
		if err != nil {
			return nil, err
		}
		files, err := starter.New()
		if err != nil {
			return nil, err
		}
		if files["raft/raft.go"], err = os.ReadFile("testdata/_raft.go"); err != nil {
			return nil, err
		}
		dir := filepath.Join(scratch, name)
		if err := files.Write(dir); err != nil {
			return nil, err
		}
		build := StarterBuild(dir, filepath.Join(dir, "worker.exe"), "raft")
		build.Race, build.Probed = options.Race, options.Probed
		return found.Build(context.Background(), build)
	})
}

var (
	plain  = builder("plain", Build{})
	racing = builder("race", Build{Race: true, Probed: true})
	probed = builder("probed", Build{Probed: true})
)

func run(t *testing.T, build func() (*Worker, error), habit string, job Job) Outcome {
	t.Helper()
	built, err := build()
	if runtime.GOOS == "windows" && err != nil && strings.Contains(err.Error(), "-race requires cgo") {
		t.Skip("the race detector needs a C compiler")
	}
	require.NoError(t, err)
	worker := *built
	worker.Limits.Memory = 150 << 20
	worker.Prepare = func(cmd *exec.Cmd) error {
		cmd.Env = append(cmd.Env, "HABIT="+habit)
		return nil
	}
	if job.Scenario == "" {
		job.Scenario = "elections/new-leader"
	}
	outcome, err := worker.Run(t.Context(), job)
	require.NoError(t, err)
	if outcome.Status != record.Pass {
		program := Program{Plain: func() (*Worker, error) { return &worker, nil }}
		program.Racing = program.Plain
		outcome.Record, err = program.Recorded(t.Context(), outcome)
		require.NoError(t, err)
	}
	return outcome
}

// place returns where the line marked "// habit" stands.
func place(t *testing.T, habit string) string {
	t.Helper()
	source, err := os.ReadFile("testdata/_raft.go")
	require.NoError(t, err)
	before, _, found := bytes.Cut(source, []byte("// "+habit+"\n"))
	require.True(t, found)
	return fmt.Sprintf("raft/raft.go:%d in ", 1+bytes.Count(before, []byte("\n")))
}

func TestASeedGivesOneRun(t *testing.T) {
	job := Job{Scenario: "elections/random", Seed: 5}
	first := run(t, plain, "", job)
	require.Equal(t, record.Pass, first.Status, first.Cause)

	recorded := job
	recorded.Record = true
	for name, again := range map[string]func(*testing.T) Outcome{
		"again":           func(t *testing.T) Outcome { return run(t, plain, "", job) },
		"with prints":     func(t *testing.T) Outcome { return run(t, plain, "print", job) },
		"on another heap": func(t *testing.T) Outcome { return run(t, plain, "collect", job) },
		"recorded":        func(t *testing.T) Outcome { return run(t, plain, "print", recorded) },
		"under -race too": func(t *testing.T) Outcome { return run(t, racing, "print", recorded) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel() // so that they load each other
			assert.Equal(t, first.Digest, again(t).Digest)
		})
	}
	assert.NotEqual(t, first.Digest, run(t, plain, "", Job{Scenario: job.Scenario, Seed: 6}).Digest)
}

func TestMisbehaviourIsTracedToItsLine(t *testing.T) {
	for habit, rule := range map[string]record.Rule{
		"panic": record.Panic, "recurse": record.Panic, "deadlock": record.Deadlock, "spin": record.Deadlock, "count": record.BusyLoop, "race": record.DataRace,
	} {
		t.Run(habit, func(t *testing.T) {
			t.Parallel()
			build := plain
			if habit == "race" {
				build = racing
			}
			outcome := run(t, build, habit, Job{Scenario: "elections/random"})
			require.Equal(t, record.Fail, outcome.Status)
			assert.Equal(t, rule, outcome.Cause.Rule)
			assert.Contains(t, fmt.Sprint(outcome.Cause.Places()), place(t, habit))
			assert.NotContains(t, outcome.Cause.Detail, ".go:", "a place is a value")
			assert.Equal(t, habit == "spin", strings.Contains(outcome.Cause.String(), "spinning at"))
			assert.Equal(t, habit == "recurse", strings.Contains(outcome.Cause.String(), "endless recursion"))

			events := outcome.Record.Events
			assert.True(t, slices.ContainsFunc(events, func(e record.Event) bool { return e.Leader }), "the record holds what led there")
			assert.Equal(t, rule, events[len(events)-2].Check.Rule)
		})
	}
}

func TestAWorkerThatGivesNoVerdictHasFailed(t *testing.T) {
	for habit, want := range map[string]string{"exit": "giving up", "forge": "Early Exit", "hoard": "Memory Limit"} {
		outcome := run(t, plain, habit, Job{Scenario: "elections/first-leader"})
		require.Equal(t, record.Fail, outcome.Status, habit)
		assert.Contains(t, outcome.Cause.String(), want)
	}
}

func TestWhatARealProcessAllowsIsTolerated(t *testing.T) {
	for _, habit := range []string{"poll", "wait", "clock", "flood"} {
		outcome := run(t, plain, habit, Job{Record: true})
		assert.Equal(t, record.Pass, outcome.Status, "%s: %v", habit, outcome.Cause)
	}
}

func TestPrintsAreRecordedInOrderAndByNode(t *testing.T) {
	var delivered record.Event
	lines := 0
	for _, e := range run(t, plain, "print", Job{Record: true}).Record.Events {
		if e.Kind == record.Delivered && e.Message.ReplyTo == 0 {
			delivered = e
		}
		if _, rest, ok := strings.Cut(e.Text, "server "); ok && e.Kind == record.Log {
			lines++
			assert.Equal(t, "n"+string(rest[0]+1), e.Node)
			assert.InDelta(t, delivered.At, e.At, float64(5*time.Millisecond))
		}
	}
	assert.Positive(t, lines)
}

func TestProbesLeaveEachPrintInItsPlace(t *testing.T) {
	kinds := func(build func() (*Worker, error)) (all []record.Kind) {
		for _, e := range run(t, build, "print", Job{Record: true}).Record.Events {
			all = append(all, e.Kind)
		}
		return all
	}
	assert.Equal(t, kinds(plain), kinds(probed))
}

func TestPrintsAreWholeLinesAndSeeTheJobsVariables(t *testing.T) {
	for _, build := range []func() (*Worker, error){plain, racing} {
		var output strings.Builder
		outcome := run(t, build, "print", Job{Record: true, Output: &output, Env: []string{"WORD=hello"}})
		require.Equal(t, record.Pass, outcome.Status, outcome.Cause)
		assert.Regexp(t, `(?m)^ +\d\.\d{3}s n\d  in pieces: true hello$`, output.String())
		assert.True(t, slices.ContainsFunc(outcome.Record.Events, func(e record.Event) bool { return e.Text == "in pieces: true hello" && e.Node != "" }))
	}
	worker, err := plain()
	require.NoError(t, err)
	for variable, want := range map[string]string{"VERBOSE": "is not NAME=value", "GOGC=1": "the lab sets GOGC itself"} {
		_, err := worker.Run(t.Context(), Job{Env: []string{variable}})
		assert.ErrorContains(t, err, want)
	}
}

func TestGoroutinesThatPrintInPiecesDoNotMix(t *testing.T) {
	var lines strings.Builder
	r := &frameReader{prints: prints{lines: &lines}, unplace: strings.Clone}
	r.readPrint("n1", "7", "log: ")
	r.readPrint("n1", "8", "no newline")
	r.readPrint("n1", "7", "1 2\r\n\nand")
	r.now = time.Second
	r.readPrint("n1", "8", "later")
	r.finishLines()
	assert.Equal(t, "  0.000s n1  log: 1 2\n  0.000s n1  no newline\n  0.000s n1  and\n  1.000s n1  later\n", lines.String())
}

func TestWhatGobLosesHasALine(t *testing.T) {
	var warnings string
	for _, warning := range run(t, plain, "gob", Job{}).Warnings {
		warnings += warning.Summary() + "\n"
	}
	assert.Contains(t, warnings, "capital letter (at "+strings.TrimSuffix(place(t, "hidden"), " in ")+")")
	assert.Contains(t, warnings, "fresh variable (at "+strings.TrimSuffix(place(t, "used"), " in ")+")")
}

func TestAMissingGoIsExplained(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	_, err := FindToolchain(t.Context(), t.TempDir())
	assert.ErrorContains(t, err, "needs Go 1.26 or 1.27")
}

func TestARunThatUsesUpItsTimeOrHangsHasARuleOfItsOwn(t *testing.T) {
	built, err := plain()
	require.NoError(t, err)
	worker := *built
	worker.Limits.CPU, worker.Limits.Stall = 500*time.Millisecond, time.Hour
	worker.Prepare = func(cmd *exec.Cmd) error {
		cmd.Env = append(cmd.Env, "HABIT=count")
		return nil
	}
	outcome, err := worker.Run(t.Context(), Job{Scenario: "elections/first-leader"})
	require.NoError(t, err)
	if !outcome.timedOut { // as it may on a machine that is very busy
		assert.Equal(t, record.CPULimit, outcome.Cause.Rule)
	}
	assert.True(t, outcome.Exhausted)
	assert.Equal(t, record.Hang, diagnoseDeath("", "", nil, true, worker.Code).Rule)
}
