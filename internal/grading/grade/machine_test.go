package grade

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/raftlab/raftlab/internal/grading/report"
	"github.com/raftlab/raftlab/internal/grading/submission"
	"github.com/raftlab/raftlab/internal/lab/suite"
	"github.com/raftlab/raftlab/lab/scenario"
)

func TestAnEmptyModuleCacheAndNoProxyGradeNobody(t *testing.T) {
	t.Setenv("GOPROXY", "off")
	t.Setenv("GOMODCACHE", t.TempDir())
	g := newGrader(t)
	_, err := g.Grade(t.Context(), g.find(t, classic(t), submission.One), only("elections"))
	require.ErrorContains(t, err, "this machine cannot build code that is known to be good")
	assert.ErrorContains(t, err, "GOPROXY=off")
}

func TestGoMustHaveItsCaches(t *testing.T) {
	for _, env := range []map[string]string{{"GOCACHE": "off"}, {"HOME": "", "USERPROFILE": "", "GOPATH": "", "GOMODCACHE": ""}} {
		t.Run(fmt.Sprint(env), func(t *testing.T) {
			for name, value := range env {
				t.Setenv(name, value)
			}
			_, err := New(t.Context(), 1)
			assert.ErrorContains(t, err, "set HOME, or those")
		})
	}
}

func TestAFailedBuildIsBlamedByWhatItSays(t *testing.T) {
	t.Parallel()
	built := ready(t, classic(t))
	const full = "/usr/bin/ld: final link failed: No space left on device\ncollect2: error: ld returned 1 exit status"
	_, err := built.blame(t.Context(), built.program, full, true)
	require.ErrorContains(t, err, "this machine cannot build", "a full disk is no missing C compiler")

	_, err = built.blame(t.Context(), built.program, `../student/raft/raft.go:3:9: cannot use "x: no space left on device" (untyped string constant)`, false)
	require.ErrorAs(t, err, new(refusal))

	_, err = built.blame(t.Context(), built.program, `../student/raft/raft.go:3:9: example.com/log@v1.0.0: module lookup disabled by GOPROXY=off`, false)
	require.ErrorAs(t, err, new(obstacle))

	built.env.CC = "no-such-compiler"
	_, err = built.blame(t.Context(), built.program, `cgo: C compiler "no-such-compiler" not found`, true)
	require.ErrorIs(t, err, errNoRaceDetector)
}

func TestAWorkerThatCannotRunIsNoFailure(t *testing.T) {
	t.Parallel()
	if runtime.GOOS != "linux" {
		t.Skip("it needs a shell, and the sandbox's launcher")
	}
	built := ready(t, classic(t))
	built.plain().Prepare = func(cmd *exec.Cmd) error {
		cmd.Path, cmd.Args = "/bin/sh", []string{"sh", "-c", "kill -KILL $$"}
		return nil
	}
	killed := built.result(t, firstTest)
	assert.True(t, killed.NotRun)
	require.ErrorContains(t, (&Grades{Report: &report.Report{Submissions: []report.Submission{{Tests: []report.Test{killed}}}}}).Obstacle(), "stopped from outside")

	// As in a folder that is mounted noexec.
	good, err := built.proveBuilds(t.Context(), false)
	require.NoError(t, err)
	require.NoError(t, os.Chmod(good.Path, 0o644))
	_, err = built.guard(t.Context(), good, func() (suite.Outcome, error) { return good.Run(t.Context(), suite.Job{}) })
	assert.ErrorContains(t, err, "this machine cannot run code that is known to be good")
}

func TestTestsThatTheDeadlineCutsOffAreNotRun(t *testing.T) {
	g := newGrader(t)
	options := only("elections")
	options.Deadline = time.Now()
	result, err := g.Grade(t.Context(), g.find(t, classic(t), submission.One), options)
	require.NoError(t, err)
	assert.Equal(t, []string{result.Submissions[0].Name + ": inconclusive 0/10"}, scores(result))
	assert.True(t, result.Submissions[0].Provisional)
	assert.NoError(t, result.Obstacle())
}

func TestTheFolderOfAKilledGraderIsSwept(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir())
	killed, lock, err := newScratch()
	require.NoError(t, err)
	living := newGrader(t)
	assert.DirExists(t, killed)
	require.NoError(t, lock.Close())
	newGrader(t)
	assert.NoDirExists(t, killed)
	assert.DirExists(t, living.scratch)
}

func TestAStudentsPackagesLeaveTheBuildCache(t *testing.T) {
	const mark = "a constant that only this student has"
	g := newGrader(t)
	c, err := g.read(g.find(t, classic(t).doing(t, "", `println("`+mark+`")`), submission.One)[0])
	require.NoError(t, err)
	c.once = true
	began := time.Now().Add(-time.Second)
	require.NoError(t, c.makeWorkers(t.Context(), scenario.Elections))
	cached, err := filepath.Glob(filepath.Join(g.env.GOCACHE, "*", "*-d"))
	require.NoError(t, err)
	for _, file := range cached {
		if info, err := os.Stat(file); err == nil && info.ModTime().After(began) {
			content, _ := os.ReadFile(file) // another test may have removed it
			assert.False(t, bytes.Contains(content, []byte(mark)) && bytes.Contains(content, []byte("student/raft.extra")) && !bytes.Contains(content, []byte("testify")), file)
		}
	}
}
