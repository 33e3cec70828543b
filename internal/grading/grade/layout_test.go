package grade

import (
	"path"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/raftlab/raftlab/internal/grading/report"
	"github.com/raftlab/raftlab/internal/grading/submission"
	"github.com/raftlab/raftlab/internal/starter"
	"github.com/raftlab/raftlab/lab/scenario"
)

// result runs one test without the race detector, which would take a second build.
func (c *stack) result(t *testing.T, name string) report.Test {
	t.Helper()
	s, err := scenario.Find(name)
	require.NoError(t, err)
	s.Race = false
	result, err := c.runTest(t.Context(), s, only(string(s.Stage)))
	require.NoError(t, err)
	return result.Test
}

// sabotage is the course's files as a student might leave them. None may be used.
var sabotage = files{
	"labrpc/labrpc.go":  "package labrpc\nfunc init() { panic(1) }",
	"raft/config.go":    "package raft\nimport \"os\"\nfunc make_config() {}\nfunc init() { os.Exit(0) }",
	"raft/persister.go": "package raft\ntype Persister struct{}\nfunc (*Persister) Save(a, b []byte) {}",
	"raft/test_test.go": "not Go",
}

func TestEachLayoutIsGraded(t *testing.T) {
	t.Parallel()
	old := classic(t).replacing(t, "disk.Save(", "disk.SaveStateAndSnapshot(")
	noSnapshotAPI := old.replacing(t, "SnapshotValid", "IsSnapshot")
	const condInstall = "package raft\nfunc (rf *Raft) CondInstallSnapshot(term, index int, snapshot []byte) bool { return true }"

	for name, c := range map[string]struct {
		layout string
		files  files
	}{
		"the API from before 2018": {"MIT 2017", classic(t).replacing(t,
			"rf.disk.Save(state.Bytes(), rf.snapshot)", "rf.disk.SaveSnapshot(rf.snapshot); rf.disk.SaveRaftState(state.Bytes())",
			"SnapshotValid", "UseSnapshot", "CommandIndex", "Index", "KVServer struct", "RaftKV struct", "*KVServer", "*RaftKV", "&KVServer", "&RaftKV",
			`"KVServer.`, `"RaftKV.`, `"6.5840/`, `"`).under("src")},
		"a GOPATH": {"MIT 2018", noSnapshotAPI.with(sabotage).replacing(t, `"6.5840/`, `"`, "package kvraft", "package raftkv").under("src")},
		"relative imports, saved on Windows": {
			"MIT 2020", noSnapshotAPI.replacing(t, `"6.5840/`, `"../`, "\n", "\r\n", "package raft", "\ufeffpackage raft"),
		},
		"a renamed module, with a package and a dependency of its own": {"MIT 2021", old.
			doing(t, `"6.5840/util"; "example.com/dep"`, "util.Do(dep.Value)").
			replacing(t, `"6.5840/`, `"example.com/me/labs/`, "kv.rf", "kv.node", "rf      *raft.Raft", "node *raft.Raft").
			with(files{
				"go.mod":       "module example.com/me/labs\ngo 1.15\ntoolchain go1.99.0\nrequire example.com/dep v0.0.0\nreplace example.com/dep => ./dep",
				"raft/cond.go": condInstall, "raft/evil.c": "#error", "util/util.go": "package util\nfunc Do(int) {}",
				"dep/go.mod": "module example.com/dep\ngo 1.21", "dep/dep.go": "package dep\nvar Value = min(1, 2)",
			})},
		"a whole tree, whose go line shares loop variables": {"MIT 2023-24", classic(t).with(sabotage).
			doing(t, "", `var seen []*int; for i := 0; i < 2; i++ { seen = append(seen, &i) }; if seen[0] != seen[1] { panic("a new go line") }`).
			with(files{"go.mod": "module 6.5840\ngo 1.15"}).under("6.5840/src")},
		"a raftapi of its own before 2025": {"MIT 2023-24", classic(t).with(files{
			"raft/api.go": `package raft
				import ("6.5840/labrpc"; "6.5840/raftapi")
				type (disk = *Persister; message = raftapi.ApplyMsg)
				func Make(peers []*labrpc.ClientEnd, me int, p *Persister, ch chan raftapi.ApplyMsg) *Raft { return start(peers, me, p, ch) }`,
			"raftapi/api.go": `package raftapi
				type ApplyMsg struct { CommandValid, SnapshotValid bool; Command interface{}; Snapshot []byte; CommandIndex, CommandTerm, SnapshotTerm, SnapshotIndex int }`,
		}).replacing(t, "chan raft.ApplyMsg", "chan raftapi.ApplyMsg", `"6.5840/raft"`, `"6.5840/raft"; "6.5840/raftapi"`)},
		"methods with other signatures that the course's tester accepts": {"MIT 2023-24", classic(t).replacing(t,
			"func (rf *Raft) Snapshot(", "func (rf *Raft) Snapshot(i int, b []byte, why ...string) bool { rf.cut(i, b); return true }\nfunc (rf *Raft) cut(",
			"func (rf *Raft) Kill(", "func (rf *Raft) Kill() error { rf.stop(); return nil }\nfunc (rf *Raft) stop(", `"6.5840/`, `"mine/`)},
		"loose files": {"MIT 2023-24", classic(t).renamed(path.Base)},
		"its own raft/raftapi, and renamed tester packages": {"MIT 2025", modern(t).replacing(t, "rsm.rf.PersistBytes()", "rsm.rf.Size()",
			"6.5840/raftapi", "6.5840/raft/raftapi", "6.5840/raft1", "6.5840/raft", "tester1", "harness", "tester.", "harness.", "kvtest1", "checks", "kvtest.", "checks.").with(files{
			"go.mod":         "module 6.5840\ngo 1.22\nrequire github.com/anishathalye/porcupine v1.0.3",
			"raft1/size.go":  "package raft\nfunc (rf *Raft) Size() int { return rf.PersistBytes() }",
			"raft1/test.go":  "package raft\nimport \"6.5840/gone\"\nfunc makeTest() { gone.Do() }",
			"harness/any.go": "not Go",
			"raft/raftapi/raftapi.go": `package raftapi
				type Raft interface { Start(any) (int, int, bool); GetState() (int, bool); Snapshot(int, []byte); Kill(); Size() int }
				type ApplyMsg struct { CommandValid, SnapshotValid bool; Command any; Snapshot []byte; CommandIndex, SnapshotTerm, SnapshotIndex int }`,
		}).renamed(func(name string) string { return strings.Replace(name, "raft1/", "raft/", 1) }).under("src")},
		"loose files with no Kill": {"MIT 2026", modern(t).without("raft1/kill.go").
			replacing(t, "[]tester.IService", "[]any", "func (kv *KVServer) Kill() {}", "var group tester.Tgid = Gid").renamed(path.Base)},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			built := ready(t, c.files)
			assert.Equal(t, c.layout, built.layout.Name)
			for test, isInLayout := range map[string]bool{
				"persistence/restarts": true, "kv-snapshots/lost-reply": true,
				"snapshots/install": c.layout > "MIT 2020", "rsm/restart": c.layout >= "MIT 2025",
			} {
				result, want := built.result(t, test), map[bool]report.Status{true: report.Pass, false: report.Skipped}[isInLayout]
				assert.Equal(t, want, result.Status, "%s: %s", test, result.Cause)
			}
		})
	}
}

func TestTheStarter(t *testing.T) {
	t.Parallel()
	written, err := starter.New()
	require.NoError(t, err)
	skeleton := files{}
	for name, content := range written {
		skeleton[name] = string(content)
	}
	built := ready(t, skeleton)
	assert.Equal(t, "raftlab starter", built.layout.Name)
	assert.Equal(t, report.Fail, built.result(t, firstTest).Status)
	assert.Equal(t, report.Fail, built.result(t, "kv/basic").Status)

	// The reference, handed in without the lab's files, and with a raftapi that must not be used.
	reference := load(t, "../../../raft").under("raft").with(load(t, "../../../kvraft").under("kvraft")).with(files{"raft/raftapi/raftapi.go": "not Go"})
	built = ready(t, reference)
	for _, stage := range []string{"snapshots", "sessions", "windows", "membership"} {
		result := built.result(t, only(stage).scenarios()[0].Name)
		assert.Equal(t, report.Pass, result.Status, result.Cause)
	}
}

func TestALayerThatIsBrokenLeavesThoseBelowStanding(t *testing.T) {
	t.Parallel()
	for cause, f := range map[string]files{
		"it does not build: kvraft1/server.go:27:29: undefined: oops":    modern(t).replacing(t, "Kill() {}", "Kill() {oops}"),
		"it does not start: Panic: oops":                                 modern(t).with(files{"kvraft1/init.go": `package kvraft; func init() { panic("oops") }`}),
		"it does not have the course's API: undefined: kvraft.MakeClerk": modern(t).replacing(t, "func MakeClerk(", "func NewClerk("),
	} {
		t.Run(strings.Split(cause, ":")[0], func(t *testing.T) {
			t.Parallel()
			built := ready(t, f)
			assert.Equal(t, report.Pass, built.result(t, "elections/first-leader").Status)
			assert.Equal(t, report.Pass, built.result(t, "rsm/basic").Status)
			kv := built.result(t, "kv/basic")
			assert.Equal(t, report.Error, kv.Status)
			assert.Contains(t, kv.Cause, cause)
		})
	}
}

func TestAMethodThatCannotBeCalledCostsItsStageAlone(t *testing.T) {
	t.Parallel()
	built := ready(t, classic(t).without("kvraft/server.go").without("kvraft/client.go").replacing(t, "func (rf *Raft) Snapshot(", "func (rf *Raft) Snapshot(term int, "))
	assert.Equal(t, report.Pass, built.result(t, "persistence/restarts").Status)
	result := built.result(t, "snapshots/install")
	assert.Equal(t, report.Error, result.Status)
	assert.Contains(t, result.Cause, "not enough arguments in call to rf.Snapshot")
}

func TestTheRSMStage(t *testing.T) {
	t.Parallel()
	correct := modern(t)
	built := ready(t, correct)
	for _, s := range only("rsm").scenarios() {
		result := built.result(t, s.Name)
		assert.Equal(t, report.Pass, result.Status, "%s: %s", s.Name, result.Cause)
	}

	// Each of these mistakes is in a path that the others do not take.
	built = ready(t, correct.replacing(t,
		"leads && term == began; term, leads", "leads && term >= began; term, _",
		"		case <-rsm.stopped:\n			return rpc.ErrWrongLeader, nil\n", "",
		"		sm.Restore(snapshot)\n", ""))
	assert.Contains(t, built.result(t, "rsm/deposed").Cause, "after the server could hear of the new leader")
	assert.Contains(t, built.result(t, "rsm/restart").Cause, "after Kill was called")
	assert.Equal(t, "State Machine Safety", built.result(t, "rsm/snapshot").Rule)
}

func TestANamedLayoutIsGradedAndRepeated(t *testing.T) {
	t.Parallel()
	g, options := newGrader(t), only("snapshots")
	options.Rubric.Layout = "mit-2022"
	// By its code alone this is of 2020, which has no such stage.
	class := g.find(t, files{"raft/raft.go": `package raft; import _ "labrpc"; var broken int = ""`}, submission.One)
	grades, err := g.Grade(t.Context(), class, options)
	require.NoError(t, err)
	graded := grades.Submissions[0]
	assert.Equal(t, "MIT 2022", graded.Layout)
	assert.Equal(t, report.Error, graded.Tests[0].Status)
	assert.Regexp(t, ` --test snapshots/\S+ --seed \d+ --layout mit-2022$`, graded.Tests[0].Replay)
}
