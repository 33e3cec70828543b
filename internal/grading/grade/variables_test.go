package grade

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/raftlab/raftlab/internal/grading/report"
	"github.com/raftlab/raftlab/internal/lab/suite"
)

// of2026 is a correct solution whose servers the course would run as processes.
func of2026(t *testing.T) files {
	t.Helper()
	return modern(t).without("raft1/kill.go").replacing(t, "[]tester.IService", "[]any", "func (kv *KVServer) Kill() {}", "")
}

// starting makes a Raft of 2025 or 2026 call the function started, which code declares from line 2 on.
func (f files) starting(t *testing.T, code string) files {
	t.Helper()
	return f.replacing(t, "\treturn start(", "\tstarted(); return start(").with(files{"raft1/started.go": "package raft\n" + code})
}

// everyKindOfVariable panics unless each is as in a new process.
const everyKindOfVariable = `import (_ "embed"; "encoding/binary"; "flag"; "net/url"; "sync"; "sync/atomic"; . "6.5840/count"; n "6.5840/count")
var (
	late, order = early + 1, binary.BigEndian
	early       = func() int { Next++; return Next }()
	table       [3]int
	alias       = &table[1]
	once        sync.Once
	starts      atomic.Int32
	found, ok   = map[int]string{1: "one"}[1]
	verbose     = flag.Bool("verbose", true, "")
	served      chan int
	_           error = nil
)
const size = len(table)
//go:embed motto.txt
var motto string
func init() { table[1] = late; served = make(chan int); go func() { for { served <- *alias } }() }
func init() { *alias *= 10 }
func started() {
	isFirst := false
	once.Do(func() { isFirst = true })
	n.Next++
	_ = make(url.Values, starts.Add(1))
	{ table := struct{ late int }{late: late}; table.late++ }
	if !isFirst || starts.Load() != 1 || Next != 7 || late != 7 || <-served != 70 || alias != &table[1] || !ok || found != "one" ||
		!*verbose || motto != "hi" || order.String() != "BigEndian" || size != 3 {
		panic("this is not a new process")
	}
	table, late, *verbose = [size]int{}, 0, false
}`

func TestIn2026EachServerHasPackageVariablesOfItsOwn(t *testing.T) {
	t.Parallel()
	built := ready(t, of2026(t).starting(t, everyKindOfVariable).
		with(files{
			"raft1/motto.txt": "hi", "count/count.go": "package count\nvar Next = 5",
			"raft1/out.go": "package raft\nvar out chan message",
			"kvraft1/ids.go": `package kvraft
				import "6.5840/count"
				var servers, clerks int
				func isAlone() { if servers++; servers > 1 || clerks > 0 { panic("a server is not alone") } }
				func isWithTester() { count.Next++; if clerks++; servers > 0 || count.Next != 6+clerks { panic("a clerk is not with the others") } }`,
		}).
		replacing(t, "go rf.apply(applyCh)", "out = applyCh; go rf.apply(nil)", "applyCh <- ", "out <- ",
			"kv := &KVServer{", "isAlone(); kv := &KVServer{", "return &Clerk{", "isWithTester(); return &Clerk{"))
	for _, test := range []string{"persistence/restarts", "snapshots/install", "rsm/restart", "kv-snapshots/lost-reply", "kv/lossy"} {
		result := built.result(t, test)
		assert.Equal(t, report.Pass, result.Status, "%s: %s", test, result.Cause)
		assert.Empty(t, result.Warnings, test)
		assert.Equal(t, result.Digest, built.result(t, test).Digest, test)
	}
}

func TestAPackageVariableIsNoDiskIn2026(t *testing.T) {
	t.Parallel()
	inMemory := func(f files) files {
		return f.without("kvraft1/server.go").without("kvraft1/client.go").with(files{"raft1/saved.go": "package raft\nvar saved [9][]byte"}).
			replacing(t, "persister.ReadRaftState()", "saved[me]", "rf.disk.Save(state.Bytes(), rf.snapshot)", "saved[rf.me] = state.Bytes()")
	}
	replayed := ready(t, inMemory(of2026(t))).replayed(t, suite.Job{Scenario: "persistence/restarts", Seed: 1}, false)
	assert.Equal(t, report.Fail, replayed.Test.Status)
	assert.NotNil(t, replayed.Finding)

	assert.Equal(t, report.Pass, ready(t, inMemory(modern(t))).result(t, "persistence/restarts").Status, "in 2025 the servers share one process")
}

func TestLinesStayRightInAServersOwnInitialisation(t *testing.T) {
	t.Parallel()
	f := of2026(t).without("kvraft1/server.go").without("kvraft1/client.go")
	result := ready(t, f.starting(t, "var seen map[int]int\nvar started = func() {\n\tseen[1]++\n}\nvar after = 1")).result(t, firstTest)
	assert.Regexp(t, `^Panic: assignment to entry in nil map\s+at raft1/started.go:4 `, result.Cause)

	result = ready(t, f.starting(t, "var n int\nfunc started() { n = \"\" }")).result(t, firstTest)
	assert.Contains(t, result.Cause, "raft1/started.go:3:22: cannot use")
}

func TestInitialisationThatCannotBeRepeatedIsShared(t *testing.T) {
	t.Parallel()
	const code = `import "encoding/gob"
		var ready bool
		func init() { type own struct{}; gob.RegisterName("own"+string(rune(rand.Int31n(1<<15))), own{}); ready = true }
		func started() { if !ready { panic("not ready") } }`
	f := of2026(t).without("kvraft1/server.go").without("kvraft1/client.go")
	result := ready(t, f.starting(t, `import "math/rand"; `+code)).result(t, firstTest)
	assert.Equal(t, report.Pass, result.Status, result.Cause)
	require.Len(t, result.Warnings, 1)
	assert.Contains(t, result.Warnings[0].Summary, "the servers share their package variables")
}

func TestOnlyARaceWithinAServerIsOneIn2026(t *testing.T) {
	t.Parallel()
	built := ready(t, of2026(t).without("kvraft1/server.go").without("kvraft1/client.go").starting(t, `import ("os"; "time")
		var ticks int
		func tick() { for { time.Sleep(time.Until(time.Now().Truncate(time.Second).Add(time.Second)))
			ticks++ } }
		func started() { go tick(); if os.Getenv("TWICE") != "" { go tick() } }`))
	if _, err := built.workers.Racing(); errors.Is(err, errNoRaceDetector) {
		t.Skip(err)
	}
	for env, cause := range map[string]string{"TWICE=": "^$", "TWICE=1": `(?s)^Data Race.*raft1/started.go:5`} {
		replayed := built.replayed(t, suite.Job{Scenario: firstTest, Seed: 1, Race: true, Env: []string{env}}, false)
		assert.Regexp(t, cause, replayed.Test.Cause)
	}
}
