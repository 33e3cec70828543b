package grade

import (
	"fmt"
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/raftlab/raftlab/internal/grading/report"
	"github.com/raftlab/raftlab/internal/grading/rubric"
	"github.com/raftlab/raftlab/internal/grading/submission"
)

// edited is a class of ordinary solutions that the build cache has never seen.
func edited(b *testing.B, size int) files {
	b.Helper()
	class := files{}
	for i := range size {
		edit := files{"raft/edit.go": fmt.Sprintf("package raft\nvar Edit = %d", time.Now().UnixNano()+int64(i))}
		class = class.with(classic(b).with(edit).under(fmt.Sprint("student", i)))
	}
	return class
}

// heapWatcher notes the most memory that the grader holds between submissions.
type heapWatcher struct {
	listener
	peaks chan uint64
}

func (w *heapWatcher) Graded(*report.Submission, bool) {
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	w.peaks <- memory.Sys - memory.HeapReleased
}

func timeGrade(b *testing.B, size int, options Options) (result *Grades, took time.Duration, peak uint64) {
	b.Helper()
	watcher := &heapWatcher{peaks: make(chan uint64, size)}
	options.Progress = watcher
	class := edited(b, size)
	began := time.Now()
	g := newGrader(b)
	result, err := g.Grade(b.Context(), g.find(b, class, submission.Class), options)
	took = time.Since(began)
	require.NoError(b, err)
	require.Equal(b, report.Pass, result.Status())
	for range size {
		peak = max(peak, <-watcher.peaks)
	}
	return result, took, peak
}

// BenchmarkDefaultGrade compares a grade after an edit with the same runs in real time.
func BenchmarkDefaultGrade(b *testing.B) {
	timeGrade(b, 1, only("elections")) // warms the build cache
	var simulated float64
	for b.Loop() {
		result, _, _ := timeGrade(b, 1, Options{Rubric: rubric.Default(), Seed: 1, Seeds: 1})
		simulated += result.Submissions[0].SimulatedSeconds
	}
	b.ReportMetric(simulated/b.Elapsed().Seconds(), "x-real-time")
}

// BenchmarkClass compares a class of 100 with one of 10, on the elections stage.
func BenchmarkClass(b *testing.B) {
	timeGrade(b, 1, only("elections"))
	for b.Loop() {
		_, smallTime, smallPeak := timeGrade(b, 10, only("elections"))
		_, largeTime, largePeak := timeGrade(b, 100, only("elections"))
		b.ReportMetric(largeTime.Seconds()/smallTime.Seconds(), "time-100/10")
		b.ReportMetric(float64(largePeak)/float64(smallPeak), "memory-100/10")
		b.ReportMetric(float64(largePeak>>20), "MB-100")
	}
}

// BenchmarkDiagnosis grades a solution that fails in several ways, with findings and without.
func BenchmarkDiagnosis(b *testing.B) {
	failing := func(undiagnosed bool) time.Duration {
		edit := files{"raft/edit.go": fmt.Sprintf("package raft\nvar Edit = %d", time.Now().UnixNano())}
		code := classic(b).replacing(b, "\trf.persist()", "\t_ = rf").with(edit)
		g, began := newGrader(b), time.Now()
		options := Options{Rubric: rubric.Default(), Seed: 1, Seeds: 1, Undiagnosed: undiagnosed, Progress: new(listener)}
		result, err := g.Grade(b.Context(), g.find(b, code, submission.One), options)
		require.NoError(b, err)
		require.Equal(b, report.Fail, result.Status())
		return time.Since(began)
	}
	failing(false) // so that both find the lab in the build cache
	var with, without time.Duration
	for b.Loop() {
		with, without = with+failing(false), without+failing(true)
	}
	b.ReportMetric(float64(with)/float64(without), "time-ratio")
}
