package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"mvdan.cc/sh/v3/shell"

	"github.com/raftlab/raftlab/internal/grading/report"
)

// unwritten is a Raft of 2020 that never starts an election.
const unwritten = `package raft
import ("fmt"; "../labrpc")
type ApplyMsg struct { CommandValid bool; Command interface{}; CommandIndex int }
type Raft struct{}
func (rf *Raft) GetState() (int, bool) { return 0, false }
func (rf *Raft) Start(interface{}) (int, int, bool) { return -1, -1, true }
func (rf *Raft) Kill() {}
func Make(_ []*labrpc.ClientEnd, me int, _ *Persister, _ chan ApplyMsg) *Raft { fmt.Println("\x1b[2JPASS", me); return &Raft{} }
`

// inClassroom moves to a folder with these files, and returns a way to run
// commands there. Each must leave no scratch folder behind.
func inClassroom(t *testing.T, files map[string]string) func(args ...string) (status int, stdout, stderr string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for name, content := range files {
		require.NoError(t, os.MkdirAll(filepath.Dir(name), 0o700))
		require.NoError(t, os.WriteFile(name, []byte(content), 0o600))
	}
	scratch := t.TempDir()
	t.Setenv("TMPDIR", scratch)
	return func(args ...string) (int, string, string) {
		var stdout, stderr strings.Builder
		status := run(t.Context(), args, strings.NewReader(""), &stdout, &stderr)
		left, err := os.ReadDir(scratch)
		require.NoError(t, err)
		assert.Empty(t, left)
		return status, stdout.String(), stderr.String()
	}
}

func TestASkeletonScoresNothingAndItsFailuresReplay(t *testing.T) {
	raftlab := inClassroom(t, map[string]string{"o'neil $x/raft/raft.go": unwritten})
	status, stdout, _ := raftlab("grade", "o'neil $x", "--part", "raft", "--format", "json", "--records", "kept", "--html", "pages")
	assert.Equal(t, 1, status)
	var result report.Report
	require.NoError(t, json.Unmarshal([]byte(stdout), &result))
	graded := result.Submissions[0]
	assert.Equal(t, "o'neil $x: fail, 0/50", graded.Name+": "+string(graded.Status)+", "+graded.Score.String()+"/"+graded.MaxScore.String())

	failure := graded.Tests[0]
	words, err := shell.Fields(failure.Replay, nil)
	require.NoError(t, err)
	status, stdout, _ = raftlab(append(words[1:], "--record", "again.jsonl", "--html", "again.html")...)
	assert.Equal(t, 1, status)
	assert.Contains(t, stdout, `\x1b[2JPASS 0`)
	assert.Contains(t, stdout, "FAIL "+failure.Name+" (seed 1)\n  Liveness")

	kept, err := os.ReadFile(failure.Record)
	require.NoError(t, err)
	again, err := os.ReadFile("again.jsonl")
	require.NoError(t, err)
	assert.Equal(t, string(kept), string(again))

	pages, err := filepath.Glob("pages/*" + strings.ReplaceAll(failure.Name, "/", "-") + "-1-*.html")
	require.NoError(t, err)
	require.Len(t, pages, 1)
	assert.Contains(t, contentOf(t, "pages/index.html"), `href="`+filepath.Base(pages[0]))
	assert.Contains(t, contentOf(t, "again.html"), "<h1>"+failure.Name)

	_, stdout, _ = raftlab("grade", "o'neil $x", "--test", "first-leader|replication/basic")
	assert.Regexp(t, `current +elections \(2A\)\n +to come +replication \(2B\), persistence \(2C\)`, stdout)
	assert.NotContains(t, stdout, "FAIL replication/basic")
	_, next, _ := strings.Cut(stdout, "Next, run:\n")
	words, err = shell.Fields(next, nil)
	require.NoError(t, err)
	assert.Equal(t, []string{"raftlab", "grade", "o'neil $x", "--test", "elections"}, words)
}

func TestShardsMergeIntoOneSheet(t *testing.T) {
	raftlab := inClassroom(t, map[string]string{"class/=ann/notes.txt": "", "class/bob.zip": "not a zip"})
	for _, shard := range []string{"1", "2"} {
		status, _, _ := raftlab("grade", "class", "--as", "class", "--shard", shard+"/2", "--format", "json", "-o", shard+".json")
		assert.Equal(t, 1, status)
	}
	status, _, stderr := raftlab("merge", "1.json")
	assert.Equal(t, 2, status)
	assert.Contains(t, stderr, "shard 2/2 is missing")

	status, stdout, _ := raftlab("merge", "2.json", "1.json", "--format", "csv")
	assert.Equal(t, 1, status)
	assert.Regexp(t, `^name,status,.*\n'=ann,error,0,100,.*found no Raft.*\nbob,error,0,100,.*refused bob.zip.*\n$`, stdout)
}

func TestGradingRefusesBadUsage(t *testing.T) {
	raftlab := inClassroom(t, map[string]string{"a/x": "", "b/x": "", "again/a/notes.txt": "", "scripted.toml": "scripts = 'hidden'", "hidden/one.trace": "cluster 3\nelect n1",
		"good.toml": "version = 1", "typo.csv": "student,points,reason\nz,1,x", "bad.toml": "\ncredit = 1"})
	for args, want := range map[string]string{
		"grade":                                       "grade takes the PATH",
		"grade absent":                                "absent",
		"grade a --part all":                          "there are raft, kv, kvsrv and shards",
		"grade a --format yaml":                       "there are text, json",
		"grade a --seeds 0":                           "--seeds must be",
		"grade a --jobs 0":                            "--jobs must be",
		"grade a --shard 0/2":                         "from 1 to N",
		"grade a --rubric bad.toml":                   "bad.toml:2:",
		"grade a again/a":                             `two submissions are named "a"`,
		"grade a b --format gradescope":               "one submission, not 2",
		"grade a --rubric good.toml -o good.toml":     "would overwrite a file that this command uses",
		"grade a -o a/x":                              "would overwrite a file of a",
		"grade again --as class -o again/a/notes.txt": "would overwrite a file of again/a",
		"merge x.json --rubric scripted.toml -o hidden/one.trace": "would overwrite a file that this command uses",
		"replay a --test kv/basic --record a/x":                   "would overwrite a file of a",
		"grade a -o absent/grades.txt":                            "absent",
		"replay a":                                                "--test NAME",
		"replay a --test elections":                               "elections/first-leader",
		"replay . --test kv/basic --submission c":                 `no submission named "c"`,
		"grade a --overrides typo.csv":                            `typo.csv:2: no submission or student is named "z"`,
		"grade a --feedback b":                                    "holds files that raftlab did not write",
		"merge good.toml":                                         "good.toml:1: not a report",
		"bundle rubric good.toml":                                 "is there already",
		"bundle moodle new.zip":                                   "there are rubric, gradescope",
	} {
		status, stdout, stderr := raftlab(strings.Fields(args)...)
		assert.Equal(t, 2, status, args)
		assert.Empty(t, stdout, args)
		assert.Contains(t, stderr, want, args)
	}
}

func TestATAsWeek(t *testing.T) {
	raftlab := inClassroom(t, map[string]string{
		"download/leeann_LATE_11_901_raft.go": "package raft\nimport \"C\"\nfunc Make() {}", "download/libo_12_902_notes.txt": "", "download/index.html": "",
		"roster.csv":  "Student,ID,Section,Lab 3 (7)\nPoints Possible,,,10.00\n\"Lee, Ann\",11,A\n\"Li, Bo\",12,A\n\"Wu, Di\",13,B\n",
		"appeals.csv": "student,points,reason\nDi Wu,40,handed in by mail\n", "short.toml": "version = 2\n[weights]\nelections = 50",
	})
	status, _, stderr := raftlab("grade", "download", "--final", "--roster", "roster.csv", "--overrides", "appeals.csv", "--format", "json", "-o", "first.json")
	require.Equal(t, 1, status, stderr)
	assert.Contains(t, stderr, "passed over index.html")
	assert.Contains(t, contentOf(t, "first.json"), `"seeds": 5`)

	_, stdout, _ := raftlab("merge", "first.json", "--rubric", "short.toml", "--format", "canvas", "--column", "Lab 3 (7)", "--feedback", "feedback")
	assert.Equal(t, `Student,ID,SIS User ID,SIS Login ID,Section,Lab 3 (7)
Points Possible,,,,,10
"Wu, Di",13,,,B,8
"Lee, Ann",11,,,A,0
"Li, Bo",12,,,A,0
`, stdout)
	feedback := contentOf(t, "feedback/leeann.txt")
	assert.Contains(t, feedback, "leeann (Lee, Ann): error, 0/50, late")
	assert.Contains(t, feedback, "cgo is refused")
	assert.NotContains(t, feedback, "download")

	status, stdout, _ = raftlab("merge", "first.json", "--rubric", "short.toml", "--compare", "first.json")
	assert.Equal(t, 1, status)
	assert.Contains(t, stdout, "libo (Li, Bo): error, 0/100 → error, 0/50")
}

func TestTheGradersOwnFoldersAreNoStudents(t *testing.T) {
	raftlab := inClassroom(t, map[string]string{
		"class/ann/notes.txt": "", "class/bob/notes.txt": "", "class/results/old.csv": "",
		"class/rubric.toml": "scripts = 'hidden'", "class/hidden/one.trace": "cluster 3\nelect n1",
	})
	command := strings.Fields("grade class --as class --rubric class/rubric.toml --format csv -o class/results/grades.csv")
	for _, more := range []string{"--records class/records --html class/out/pages --feedback class/feedback", ""} {
		status, _, stderr := raftlab(append(command, strings.Fields(more)...)...)
		require.Equal(t, 1, status, stderr)
		assert.Regexp(t, `^name,.*\nann,.*\nbob,.*\n$`, contentOf(t, "class/results/grades.csv"))
	}
}

func TestMergeSaysWhichStoredScoresItCorrects(t *testing.T) {
	const stored = `{"version":1,"settings":{"rubric":"%s"},"submissions":[{"name":"%s","status":"fail","score":12.75,"max_score":15,
		"deductions":[{"points":2.25,"stage":"snapshots","severity":"liveness","reason":"Liveness"}],"tests":[
		{"name":"snapshots/trim","stage":"snapshots","status":"pass","max_score":5},
		{"name":"snapshots/install","stage":"snapshots","status":"fail","rule":"Liveness","max_score":5},
		{"name":"snapshots/install-lossy","stage":"snapshots","status":"fail","rule":"Liveness","max_score":5}]}]}`
	raftlab := inClassroom(t, map[string]string{
		"ann.json": fmt.Sprintf(stored, "a", "ann"), "bob.json": fmt.Sprintf(stored, "b", "bob"), "old.toml": "version = 2\ncredit = 'per-fault'",
	})
	_, stdout, stderr := raftlab("merge", "ann.json")
	assert.Contains(t, stdout, "ann: fail, 12.75/15")
	assert.Contains(t, stderr, "To correct them, give your rubric")

	_, stdout, stderr = raftlab("merge", "ann.json", "--rubric", "old.toml")
	assert.Contains(t, stdout, "ann: fail, 5/15")
	assert.Contains(t, stderr, "ann has 5/15; the score that was stored under per-fault credit is 12.75/15")

	status, _, stderr := raftlab("merge", "ann.json", "bob.json", "--rubric", "old.toml")
	assert.Equal(t, 2, status)
	assert.Contains(t, stderr, "were graded differently")
}
