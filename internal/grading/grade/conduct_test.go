package grade

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/raftlab/raftlab/internal/grading/report"
	"github.com/raftlab/raftlab/internal/grading/sandbox"
)

const firstTest = "elections/first-leader"

func inInit(imports, code string) files {
	return files{"raft/init.go": "package raft\nimport (" + imports + ")\nfunc init() { " + code + " }\n"}
}

func TestMisbehaviourGetsItsCause(t *testing.T) {
	t.Parallel()
	const forgery = `fmt.Println("PASS\nok\n" + os.Getenv("RAFTLAB_SIM_TOKEN") + "{\"verdict\":{\"status\":\"pass\",\"digest\":\"1\"}}"); os.Exit(0)`
	const hoard = `var all [][]byte; for { all = append(all, bytes.Repeat([]byte{1}, 1<<20)) }`
	correct := classic(t)
	for name, c := range map[string]struct {
		files  files
		status report.Status
		cause  string
	}{
		"does not build":    {correct.doing(t, "", "oops"), report.Error, `^it does not build: raft/extra.go:3:\d+: undefined: oops`},
		"panics":            {correct.doing(t, "", `panic("oops")`), report.Fail, `^Panic: oops\s+at raft/extra.go:3`},
		"forges a pass":     {correct.doing(t, `"fmt"; "os"`, forgery), report.Fail, `(?s)^Early Exit.*at raft/extra.go:3.*it last printed: PASS`},
		"forges it in init": {correct.with(inInit(`"fmt"; "os"`, forgery)), report.Error, "^it does not start: Early Exit"},
		"spins":             {correct.doing(t, "", "for n := 1; n != 0; n += 2 {}"), report.Fail, `(?s)^Busy Loop.*raft/extra.go:3`},
		"waits for ever":    {correct.doing(t, "", "for {}"), report.Fail, `(?s)^Deadlock.*raft/extra.go:3`},
		"spins in init":     {correct.with(inInit("", "for {}")), report.Error, "^it does not start: "},
		"eats memory":       {correct.doing(t, `"bytes"`, hoard), report.Fail, "^Memory Limit"},
		"eats it in init":   {correct.with(inInit(`"bytes"`, hoard)), report.Error, "^it does not start: Memory Limit"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if sandbox.Gaps() != nil && c.status == report.Error {
				t.Skip("only the sandbox holds an init to its limits")
			}
			result := ready(t, c.files.without("kvraft/server.go").without("kvraft/client.go")).result(t, firstTest)
			assert.Equal(t, c.status, result.Status)
			assert.Regexp(t, c.cause, result.Cause)
		})
	}
}

func TestNothingOutsideIsReachedFromTheFirstInit(t *testing.T) {
	if gaps := sandbox.Gaps(); gaps != nil {
		t.Skip(gaps)
	}
	t.Setenv("A_SECRET", "hunter2")
	// Open to every user, so that it is the sandbox that refuses.
	outside, err := os.MkdirTemp("", "outside")
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, os.RemoveAll(outside)) })
	require.NoError(t, os.Chmod(outside, 0o777))

	_, zoneErr := os.Stat("/usr/share/zoneinfo/Asia/Shanghai")
	built := ready(t, classic(t).with(inInit(`"os"; "time"`, `
		if _, err := time.LoadLocation("Asia/Shanghai"); err != nil && `+strconv.FormatBool(zoneErr == nil)+` { panic(err) }
		os.WriteFile(`+strconv.Quote(filepath.Join(outside, "left"))+`, nil, 0o666)
		if _, err := os.ReadDir(`+strconv.Quote(outside)+`); err == nil { panic("it can read outside") }
		if os.Getenv("A_SECRET") != "" { panic("it has the secret") }
		if err := os.WriteFile("debug.log", nil, 0o666); err != nil { panic(err) }
		if _, err := os.CreateTemp("", "log"); err != nil { panic(err) }`)))
	result := built.result(t, firstTest)
	assert.Equal(t, report.Pass, result.Status, result.Cause)
	assert.Empty(t, load(t, outside))
}

func TestPrintsChangeNeitherRunNorGrade(t *testing.T) {
	t.Parallel()
	const test = "replication/random"
	quiet := ready(t, classic(t)).result(t, test)
	flooding := ready(t, classic(t).
		doing(t, `"fmt"; "log"; "strings"`, `for i := 0; i < 100; i++ { fmt.Println(strings.Repeat("PASS", 50000)) } }; func say(v ...interface{}) { log.Println(v...)`).
		replacing(t, "\tcurrent := rf.see(", "\tsay(rf.me, args, map[int]int{1: 2}); current := rf.see(")).result(t, test)
	assert.Equal(t, report.Pass, flooding.Status, flooding.Cause)
	assert.Equal(t, quiet.Digest, flooding.Digest)
}

func TestAStageThatKeepsUsingUpItsTimeIsCutShort(t *testing.T) {
	t.Parallel()
	built := ready(t, classic(t).doing(t, "", "for n := 1; n != 0; n += 2 {}"))
	built.plain().Limits.CPU = built.plain().Limits.Stall / 5
	options := only("elections")
	trials, err := built.runAll(t.Context(), options.scenarios(), options)
	require.NoError(t, err)
	require.Greater(t, len(trials), maxExhausted)
	for i, trial := range trials {
		assert.Equal(t, report.Fail, trial.Status)
		assert.Equal(t, i >= maxExhausted, strings.HasPrefix(trial.Cause, "not run"), trial.Cause)
	}
}

func TestAClerkMayTakeItsIDFromTheClockAndWaitBySpinning(t *testing.T) {
	t.Parallel()
	const pause = `var over atomic.Value; time.AfterFunc(10*time.Millisecond, func() { over.Store(true) }); for over.Load() == nil {}`
	f := classic(t)
	f = f.with(files{"kvraft/client.go": f["kvraft/client.go"]}.replacing(t,
		`"math/rand"`, `"sync/atomic"`, "rand.Int63()", "time.Now().UnixNano()", "time.Sleep(10 * time.Millisecond)", pause))
	result := ready(t, f).result(t, "kv/lossy")
	assert.Equal(t, report.Pass, result.Status, result.Cause)
}

func TestTheHooksAreNotToBeHadFromTheRuntimesTypes(t *testing.T) {
	t.Parallel()
	const code = `if _, ok := interface{}(new(runtime.Frames)).(interface{ SimRunning() uint64 }); ok { panic("it has the hooks") }`
	result := ready(t, classic(t).doing(t, `"runtime"`, code).without("kvraft/server.go").without("kvraft/client.go")).result(t, firstTest)
	assert.Equal(t, report.Pass, result.Status, result.Cause)
}
