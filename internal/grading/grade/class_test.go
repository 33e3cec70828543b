package grade

import (
	"context"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"mvdan.cc/sh/v3/shell"

	"github.com/raftlab/raftlab/internal/grading/report"
	"github.com/raftlab/raftlab/internal/grading/submission"
	"github.com/raftlab/raftlab/internal/lab/suite"
	"github.com/raftlab/raftlab/lab/record"
)

func scores(r *Grades) []string {
	var lines []string
	for _, s := range r.Submissions {
		lines = append(lines, s.Name+": "+string(s.Status)+" "+s.Score.String()+"/"+s.MaxScore.String())
	}
	return lines
}

func TestAClass(t *testing.T) {
	t.Parallel()
	const odd = `=o'dd! "$name"`
	correct := classic(t)
	racy := correct.replacing(t, "(int, bool) {\n\trf.mu.Lock()\n\tdefer rf.mu.Unlock()", "(int, bool) {\n\tsay()").
		doing(t, `"log"`, `}; func say() { log.Println("a print must not hide the race")`).
		replacing(t, "\trf.persist()\n", "\trf.persist(); say()\n")
	class := correct.doing(t, `"fmt"; "os"`, `fmt.Println("PASS"); os.Exit(0)`).under(odd).
		with(racy.under("racy")).with(files{"ann.zip": correct.zipped(t), "empty/notes.txt": ""})

	g := newGrader(t)
	folder := class.save(t, t.TempDir())
	found, err := g.Find([]string{folder}, submission.Auto)
	require.NoError(t, err)
	sources := found.Sources
	options := only("elections")
	records := make(chan *record.Record, 100)
	options.OnFailure = func(_ string, _ *report.Test, run *record.Record) error { records <- run; return nil }
	result, err := g.Grade(t.Context(), sources, options)
	require.NoError(t, err)

	assert.Equal(t, []string{odd + ": fail 0/10", "ann: pass 10/10", "empty: error 0/10"}, scores(result)[:3])
	assert.Equal(t, class, load(t, folder), "the submissions are as they were")
	assert.NotEmpty(t, (<-records).Events)

	words, err := shell.Fields(result.Submissions[0].Tests[0].Replay, nil)
	require.NoError(t, err)
	assert.Contains(t, result.Submissions[0].Tests[0].Replay, `/=o'\''dd! "$name"' `, "in double quotes, a shell takes ! for its history")
	assert.Equal(t, []string{"raftlab", "replay", sources[0].Path, "--test", firstTest, "--seed", "1"}, words)

	if len(result.Caveats) == 0 {
		assert.Regexp(t, `^Data Race: .* at raft/raft.go:\d+ .* at raft/raft.go:\d+`, result.Submissions[3].Cause)
	}
}

func TestTheRubricMayRequireAStageThatALayoutLacks(t *testing.T) {
	t.Parallel()
	g := newGrader(t)
	sources := g.find(t, classic(t), submission.One)
	options := only("rsm", "sessions")
	options.Rubric.Require = []string{"sessions"}
	result, err := g.Grade(t.Context(), sources, options)
	require.NoError(t, err)
	assert.Equal(t, []report.Stage{{Name: "rsm", Status: report.Skipped}, {Name: "sessions", Status: report.Fail, MaxScore: 10}}, result.Submissions[0].Stages)
}

// quitters is a class whose tests all end at once.
func quitters(t *testing.T, names ...string) files {
	t.Helper()
	class := files{}
	for _, name := range names {
		class = class.with(classic(t).doing(t, `"os"`, "os.Exit(1)").under(name))
	}
	return class
}

func TestAnInterruptedClassResumes(t *testing.T) {
	t.Parallel()
	g := newGrader(t)
	sources := g.find(t, quitters(t, "a", "b", "c"), submission.Class)
	options := only("elections")
	options.Resume = t.TempDir()

	interrupted, interrupt := context.WithCancel(t.Context())
	options.Progress = &listener{onGraded: interrupt}
	_, err := g.Grade(interrupted, sources, options)
	require.ErrorIs(t, err, context.Canceled)
	kept := len(load(t, options.Resume))
	require.NotZero(t, kept)

	progress := &listener{resumed: make(chan string, len(sources))}
	options.Progress = progress
	result, err := g.Grade(t.Context(), sources, options)
	require.NoError(t, err)
	assert.Equal(t, []string{"a: fail 0/10", "b: fail 0/10", "c: fail 0/10"}, scores(result))
	assert.Len(t, progress.resumed, kept)
	assert.Len(t, load(t, options.Resume), len(sources), "the report may yet be lost")
	require.NoError(t, result.Delivered())
	assert.Empty(t, load(t, options.Resume), "a finished class keeps nothing")
}

func TestTheJournalForgetsCodeThatHasChanged(t *testing.T) {
	sample, err := os.ReadFile("testdata/journal-v1.json")
	require.NoError(t, err)
	kept := journal(t.TempDir())
	require.NoError(t, os.WriteFile(kept.file("ann"), sample, 0o600))
	entry, ok := kept.recall("ann", "0123456789abcdef")
	require.True(t, ok)
	assert.Equal(t, "15", entry.Submission.Score.String())
	_, ok = kept.recall("ann", "other code")
	assert.False(t, ok)

	fingerprint := func(f files) string {
		g := newGrader(t)
		c, err := g.read(g.find(t, f, submission.One)[0])
		require.NoError(t, err)
		return c.fingerprint()
	}
	assert.Equal(t, fingerprint(classic(t)), fingerprint(classic(t).with(files{"notes.txt": ""})))
	assert.NotEqual(t, fingerprint(classic(t)), fingerprint(classic(t).replacing(t, "500 * time", "400 * time")))
}

func TestShardsGradeEachSubmissionOnce(t *testing.T) {
	g := newGrader(t)
	sources := g.find(t, files{"a/x": "", "b/x": "", "c/x": ""}, submission.Class)
	var shares [][]string
	for index := range 2 {
		options := only("kv")
		options.Shard = report.Shard{Index: index + 1, Count: 2}
		result, err := g.Grade(t.Context(), sources, options)
		require.NoError(t, err)
		shares = append(shares, scores(result))
	}
	assert.Equal(t, [][]string{{"a: error 0/10", "c: error 0/10"}, {"b: error 0/10"}}, shares)
}

func TestAFailureReplaysAndShrinks(t *testing.T) {
	t.Parallel()
	forgetful := classic(t).doing(t, `"fmt"`, `fmt.Println("hello from Make")`).
		replacing(t, "args.Entries[i:]...)\n\t\t\trf.persist()", "args.Entries[i:]...)", "rf.votedFor, rf.base, rf.log}", "rf.votedFor, rf.base, rf.log[:1]}")
	built := ready(t, forgetful)
	graded := built.result(t, "persistence/random")
	require.Equal(t, report.Fail, graded.Status)

	var printed strings.Builder
	job := suite.Job{Scenario: graded.Name, Seed: graded.Seed, Output: &printed}
	again := built.replayed(t, job, false)
	assert.Equal(t, graded.Cause, again.Test.Cause)
	assert.Equal(t, graded.Replay, again.Test.Replay)
	assert.Contains(t, printed.String(), "hello from Make")

	small := built.replayed(t, job, true)
	assert.Equal(t, graded.Rule, small.Test.Rule)
	var kept, moves int
	_, err := fmt.Sscanf(small.Shrunk, "\nShrunk to %d of %d moves", &kept, &moves)
	require.NoError(t, err)
	assert.Less(t, kept, moves/4)
	assert.Contains(t, small.Test.Replay, " --without ")
}
