package worker

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"slices"
	"time"

	"github.com/raftlab/raftlab/internal/lab/sim"
	"github.com/raftlab/raftlab/internal/lab/stack"
	"github.com/raftlab/raftlab/internal/lab/wire"
	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/lab/record"
)

const watchEvery = 25 * time.Millisecond

// watch lives in real time, and ends a run that would not end by itself.
func watch(job wire.Job) {
	progress, progressCPU := uint64(0), time.Duration(0)
	// The rest is for what is allocated between two looks, and for finding the culprit.
	usable := job.Limits.Memory * 4 / 5
	sim.LimitMemory(usable + usable/50)
	// Or else endless recursion would end as a lack of memory.
	debug.SetMaxStack(int(job.Limits.Memory / 4))
	for {
		time.Sleep(watchEvery)
		cpu := processorTime()
		if now := sim.Progress(); now != progress {
			progress, progressCPU = now, cpu
		}

		switch {
		case job.Limits.Goroutines > 0 && runtime.NumGoroutine() > job.Limits.Goroutines:
			warning := record.RaceDetector.Warning("races were looked for only until the run had %d goroutines, each of which takes the detector much memory", job.Limits.Goroutines)
			finish(wire.Verdict{Result: lab.Result{Status: record.Pass, Warnings: []record.Check{*warning}}})
		case memoryInUse() > usable:
			giveUp(job, record.MemoryLimit, "the run does not fit in %d MB, with %d goroutines", job.Limits.Memory>>20, runtime.NumGoroutine())
		case cpu-progressCPU > job.Limits.Stall:
			giveUp(job, record.BusyLoop, "the code has run for %v of processor time in one instant, and time passes only when every goroutine sleeps or waits", job.Limits.Stall)
		case cpu > job.Limits.CPU:
			giveUp(job, record.CPULimit, "the run needs more than %v of processor time, as a loop with no pause or much copying can", job.Limits.CPU)
		}
	}
}

func memoryInUse() uint64 {
	samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	metrics.Read(samples)
	return samples[0].Value.Uint64() - samples[1].Value.Uint64()
}

func giveUp(job wire.Job, rule record.Rule, format string, args ...any) {
	check := rule.Broken(nil, format, args...)
	check.More = culprit(job.Code)
	finish(wire.Verdict{Result: lab.Result{Status: check.Status, Cause: check}})
}

// culprit says where the student's code is running or, if none of it is,
// where most of its goroutines are waiting.
func culprit(code lab.Code) []record.Remark {
	running := sim.Running()
	var waiting, recursion []record.Remark
	crowd := map[record.Remark]int{}
	for _, trace := range stack.Dump() {
		calls := code.Students(trace)
		if len(calls) == 0 {
			continue
		}
		id, state := trace.Goroutine()
		if call, found := stack.Recursion(calls); found && (id == running || recursion == nil) {
			recursion = []record.Remark{{Text: "recursion: a call leads back to itself again and again,", At: call}}
		}
		if id == running || running == 0 && state == "runnable" {
			return append([]record.Remark{{Text: "running", At: calls[0]}}, recursion...)
		}
		stands := record.Remark{Text: state, At: calls[0]}
		waiting = append(waiting, stands)
		crowd[stands]++
	}
	if len(waiting) == 0 {
		return nil
	}
	most := slices.MaxFunc(waiting, func(a, b record.Remark) int { return crowd[a] - crowd[b] })
	most.Text = fmt.Sprintf("%d goroutines in %s", crowd[most], most.Text)
	return append([]record.Remark{most}, recursion...)
}
