package grade

import (
	"bytes"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/raftlab/raftlab/internal/grading/report"
	"github.com/raftlab/raftlab/internal/grading/rubric"
	"github.com/raftlab/raftlab/internal/grading/submission"
	"github.com/raftlab/raftlab/internal/lab/suite"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/lab/scenario"
	"github.com/raftlab/raftlab/traces"
)

func readyFor(t *testing.T, f files, stages ...scenario.Stage) *candidate {
	t.Helper()
	g := newGrader(t)
	c, err := g.read(g.find(t, f, submission.One)[0])
	require.NoError(t, err)
	require.NoError(t, c.makeWorkers(t.Context(), stages...))
	return c
}

func TestTheLabsOf2025(t *testing.T) {
	t.Parallel()
	c := readyFor(t, modern(t).with(load(t, "testdata/more-2025")), scenario.Lock, scenario.Mover)
	run := func(test, bug string) suite.Outcome {
		s, err := scenario.Find(test)
		require.NoError(t, err)
		outcome, err := c.stackOf(s.Stage).workers.Run(t.Context(), suite.Job{Scenario: test, Seed: 1, Env: []string{"BUG=" + bug}})
		require.NoError(t, err)
		return outcome
	}
	for _, s := range scenario.All() {
		if !s.Stage.Core() && c.has(s.Stage) {
			outcome := run(s.Name, "")
			assert.Equal(t, record.Pass, outcome.Status, "%s: %v", s.Name, outcome.Cause)
		}
	}
	for _, planted := range []struct{ bug, test, says string }{
		{"keeps-every-put", "kvsrv/memory", "what grew most is everyPut"},
		{"always-in-doubt", "kvsrv/basic", "ErrMaybe"},
		{"never-in-doubt", "kvsrv/lost-reply", "Linearizability"},
		{"one-lock-for-all", "lock/two-locks", "no answer to Acquire of m"},
		{"doubt-means-lost", "lock/doubtful-acquire", "Liveness"},
		{"doubt-means-won", "lock/doubtful-acquire", "Mutual Exclusion"},
		{"releases-again", "lock/doubtful-release", "Mutual Exclusion"},
		{"doubt-stays-behind", "shardkv/lost-reply", "Linearizability"},
		{"installs-again", "shardkv/late-transfer", "Linearizability"},
		{"never-deletes", "mover/deletion", "Shard Deletion"},
		{"no-recovery", "mover/recovery", "after InitController, Query gives configuration 1"},
		{"loser-goes-on", "mover/rivals", ""},
	} {
		outcome := run(planted.test, planted.bug)
		if assert.Equal(t, record.Fail, outcome.Status, planted.bug) {
			assert.Contains(t, outcome.Cause.String(), planted.says, planted.bug)
		}
	}

	lesson, err := traces.Find("shard-move-retry")
	require.NoError(t, err)
	for balance, want := range map[string]record.Status{"115": record.Inconclusive, "125": record.Fail} {
		job, err := suite.ScriptJob(lesson.Name, bytes.ReplaceAll(lesson.Script, []byte("got 115"), []byte("got "+balance)))
		require.NoError(t, err)
		outcome, err := c.stackOf(scenario.ShardKV).workers.Run(t.Context(), job)
		require.NoError(t, err)
		assert.Equal(t, want, outcome.Status, "a lesson with add, on a store with versions: %v", outcome.Cause)
	}
}

func TestALabThatDoesNotBuildCostsOnlyItsOwnStages(t *testing.T) {
	t.Parallel()
	begun := classic(t).with(load(t, "testdata/more-2024")).replacing(t, "/* to do */", "println()")
	c := readyFor(t, begun.with(files{"kvraft/broken.go": "package kvraft\nvar _ int = nil"}), scenario.KVServer, scenario.ShardKV)
	assert.Nil(t, c.stackOf(scenario.KV), "only what is asked for is built")
	for _, test := range []string{"kvsrv/lost-reply", "kvsrv/memory"} {
		result := c.stackOf(scenario.KVServer).result(t, test)
		assert.Equal(t, report.Pass, result.Status, result.Cause)
	}
	assert.Contains(t, c.stackOf(scenario.ShardKV).result(t, "shardkv/basic").Cause, "Join of 100 has returned, and no configuration shows it")

	c = readyFor(t, begun.replacing(t, "kv.node.Kill()", "kv.node.Stop()"), scenario.ShardKV)
	built := c.stackOf(scenario.ShardKV)
	assert.Equal(t, "Configuration Change", built.result(t, "controller/basic").Rule)
	assert.Contains(t, built.result(t, "shardkv/basic").Cause, "it does not build: shardkv/shardkv.go:15")
}

func TestASkeletonIsPassedOverUnlessItsLabScores(t *testing.T) {
	t.Parallel()
	g := newGrader(t)
	class := g.find(t, classic(t).with(load(t, "testdata/more-2024")), submission.One)
	options := Options{Rubric: rubric.Default(), Part: "shards", Seed: 1, Seeds: 1, Progress: &listener{}}
	graded, err := g.Grade(t.Context(), class, options)
	require.NoError(t, err)
	assert.False(t, g.hasBuilt.Load())
	s := graded.Submissions[0]
	assert.Equal(t, report.Fail, s.Status)
	assert.Equal(t, []report.Points{0, 45}, []report.Points{s.Score, s.MaxScore})

	rubric.Default().Score(&s)
	assert.Equal(t, report.Skipped, s.Status)
	assert.False(t, slices.ContainsFunc(s.Tests, func(test report.Test) bool { return test.IsFailure() }))
}
