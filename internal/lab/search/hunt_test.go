package search_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/raftlab/raftlab/internal/dev/gallery"
	"github.com/raftlab/raftlab/internal/lab/search"
	"github.com/raftlab/raftlab/internal/lab/suite"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/lab/scenario"
)

var scratch string

func TestMain(m *testing.M) {
	var err error
	if scratch, err = os.MkdirTemp("", "raftlab-hunt-test-"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(scratch)
	m.Run()
}

// flawed loses an overwritten entry in a restart, and is correct without crashes.
var flawed = sync.OnceValues(func() (*suite.Worker, error) {
	ctx, bugs, dir := context.Background(), gallery.Bugs(), filepath.Join(scratch, "starter")
	toolchain, err := suite.FindToolchain(ctx, scratch)
	if err != nil {
		return nil, err
	}
	bug := bugs[slices.IndexFunc(bugs, func(e gallery.Exhibit) bool { return e.Name == "saves-when-length-changes" })]
	program, err := bug.Program(ctx, toolchain, os.DirFS("../../.."), dir)
	if err != nil {
		return nil, err
	}
	return program.Probed()
})

func hunted(t *testing.T, test string, config search.Config) *search.Report {
	t.Helper()
	worker, err := flawed()
	require.NoError(t, err)
	chosen, err := scenario.Find(test)
	require.NoError(t, err)
	config.Worker, config.Scenarios, config.Seed = worker, []scenario.Scenario{chosen}, 1
	report, err := search.Run(t.Context(), config)
	require.NoError(t, err)
	return report
}

func TestAFailureIsFoundShrunkAndTriedFirstNextTime(t *testing.T) {
	memory := filepath.Join(t.TempDir(), "hunt.json")
	first := hunted(t, "persistence/search", search.Config{Runs: 2000, Jobs: 2, Memory: memory})
	require.Len(t, first.Failures, 1)
	found := first.Failures[0]
	assert.NotContains(t, first.String(), "No run failed")

	program := suite.Program{Plain: flawed, Jobs: 2}
	shrunk, err := program.Shrink(t.Context(), found, nil)
	require.NoError(t, err)
	assert.Less(t, len(shrunk.Job.Script.Actions()), len(found.Job.Script.Actions()))
	assert.Equal(t, found.Cause.Rule, shrunk.Cause.Rule)

	folder := t.TempDir()
	require.NoError(t, shrunk.SaveScript(folder))
	saved := shrunk.Job.File
	text, err := os.ReadFile(saved)
	require.NoError(t, err)
	job, err := suite.ScriptJob(saved, text)
	require.NoError(t, err)
	again, err := program.Run(t.Context(), job)
	require.NoError(t, err)
	assert.Equal(t, shrunk.Digest, again.Digest)

	require.NoError(t, shrunk.SaveScript(folder))
	assert.Equal(t, saved, shrunk.Job.File, "the same script needs no second file")
	require.NoError(t, os.WriteFile(saved, []byte("edited"), 0o600))
	require.NoError(t, shrunk.SaveScript(folder))
	assert.NotEqual(t, saved, shrunk.Job.File)
	text, _ = os.ReadFile(saved)
	assert.Equal(t, "edited", string(text))

	second := hunted(t, "persistence/search", search.Config{Runs: 1, Memory: memory})
	assert.Equal(t, first.Runs, second.Earlier)
	require.Len(t, second.Failures, 1)
	assert.Equal(t, found.Digest, second.Failures[0].Digest)
}

func TestAHuntThatFindsNothingSaysWhatNeverRan(t *testing.T) {
	alone := hunted(t, "replication/search", search.Config{Runs: 40, Jobs: 1})
	assert.Empty(t, alone.Failures)
	assert.Contains(t, alone.String(), "Hunted in replication: 40 runs")
	ran := func(function string) bool {
		return !slices.ContainsFunc(alone.NeverRan, func(p record.Place) bool { return p.Function == function })
	}
	assert.False(t, ran("(*Node).InstallSnapshot"))
	assert.True(t, ran("(*Raft).GetState"))

	assert.Equal(t, alone.String(), hunted(t, "replication/search", search.Config{Runs: 40, Jobs: 3}).String())
	assert.NotEqual(t, alone.Events, hunted(t, "replication/search", search.Config{Runs: 40, Jobs: 2, Shard: 2, Shards: 2}).Events)
}

func TestAHuntSaysWhichSituationsNeverArose(t *testing.T) {
	report := hunted(t, "replication/search", search.Config{Runs: 64, Jobs: 2, Program: &suite.Program{Probed: flawed}})
	assert.Contains(t, report.String(), "\n  no follower was sent a snapshot")
	assert.Contains(t, report.String(), "\n  no server restarted")
	assert.NotContains(t, report.String(), "no leader learned of a later term")
	assert.NotContains(t, report.String(), "no follower had a conflicting entry")
	assert.NotContains(t, report.String(), "could not be read")
	assert.Zero(t, report.Aimed, "this stage needs no disk")
}

func TestAnExhaustiveHuntSaysJustWhatItCoveredAndResumes(t *testing.T) {
	config := search.Config{Exhaustive: 1, Runs: 11, Jobs: 2, Shard: 1, Shards: 4, Memory: filepath.Join(t.TempDir(), "hunt.json")}
	assert.Contains(t, hunted(t, "replication/search", config).Covered, "replication passed all 1 with 0, 10 of 30 with 1 of these faults")
	config.Runs = 0
	rest := hunted(t, "replication/search", config)
	assert.Equal(t, 20, rest.Runs)
	assert.Contains(t, rest.Covered, "all 30 with 1")
}

func TestAFileOfVersion1Resumes(t *testing.T) {
	sample, err := os.ReadFile("testdata/hunt-v1.json")
	require.NoError(t, err)
	memory := filepath.Join(t.TempDir(), "hunt.json")
	require.NoError(t, os.WriteFile(memory, append([]byte("\ufeff"), sample...), 0o600))
	report := hunted(t, "persistence/search", search.Config{Runs: 1, Memory: memory})
	assert.Equal(t, 64, report.Earlier)
	assert.Len(t, report.Failures, 1)
}

func TestAnOldRunThatCannotBePlayedIsDropped(t *testing.T) {
	const old = `{"format":"raftlab-hunt","version":1,"kept":[
		{"test":"kv/search","plan":"level,fly"}, {"test":"kv/search","plan":"five,client.p.sound,cut.a.a,crash-at.b.call.1,hold.replies.c,wait.term"}]}`
	memory := filepath.Join(t.TempDir(), "hunt.json")
	require.NoError(t, os.WriteFile(memory, []byte(old), 0o600))
	report, err := search.Run(t.Context(), search.Config{Memory: memory, Worker: new(suite.Worker)})
	require.NoError(t, err)
	assert.Equal(t, "A run of kv/search from an earlier hunt cannot be played, and was dropped: there is no step \"fly\".\n", report.String())
	after, err := os.ReadFile(memory)
	require.NoError(t, err)
	assert.Contains(t, string(after), `cluster 5\nstage kv\nwith search\nwith seed 0\ndisturb p none\ncrash-at b call skip 1\nhold every answer from all to c\nwait for term\n`)
}

func TestAFileThatIsNoHuntsIsLeftAlone(t *testing.T) {
	for text, why := range map[string]string{
		"{\n\"format\": oops}":                    "line 2",
		`{"format":"raftlab-report"}`:             "not a file that a hunt has written",
		`{"format":"raftlab-hunt","version":3}`:   "reads up to 2",
		`{"format":"raftlab-hunt","kept":[null]}`: "has no script",
	} {
		memory := filepath.Join(t.TempDir(), "hunt.json")
		require.NoError(t, os.WriteFile(memory, []byte(text), 0o600))
		_, err := search.Run(t.Context(), search.Config{Memory: memory})
		require.ErrorContains(t, err, why)
		after, _ := os.ReadFile(memory)
		assert.Equal(t, text, string(after))
	}
}

func ExampleReport_Progress() {
	fmt.Println((&search.Report{Runs: 2, Events: 900, States: 7}).Progress())
	// Output: 2 runs, 900 events, 0 virtual minutes, 7 states of the cluster
}
