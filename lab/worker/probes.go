package worker

import (
	"time"

	"github.com/raftlab/raftlab/internal/lab/probe"
	"github.com/raftlab/raftlab/internal/lab/sim"
	"github.com/raftlab/raftlab/internal/lab/wire"
	"github.com/raftlab/raftlab/lab/record"
)

// A stall repeats itself, so the probes see only so much of it.
const (
	stallTime   = 4 * time.Second
	stallEvents = 4000
)

// startProbes watches the run up to its failure, and returns the sink for its events.
func startProbes(job wire.Job, verdict *wire.Verdict) func(record.Event) {
	steps, ofStall := 0, 0
	probe.Start(job.Code, func(step *probe.Step) {
		steps++
		sendSoon(wire.Frame{Step: step})
	})
	sim.BeforeDying(flush)
	return func(e record.Event) {
		probe.Flush()
		sendSoon(wire.Frame{Event: &e})
		if job.Watch.Stalled && e.At > job.Watch.Since {
			ofStall++
		}
		hasFailed := e.Kind == record.Checked && e.Check.Status == record.Fail
		hasSeenEnough := ofStall > 0 && (ofStall > stallEvents || e.At > job.Watch.Since+stallTime) || 0 < job.Watch.Events && job.Watch.Events <= e.Seq
		if verdict.Watched || steps > probe.MaxSteps || !hasFailed && !hasSeenEnough {
			return
		}
		probe.Stop()
		if verdict.Watched = true; job.Watch.Only && !hasFailed {
			verdict.Status, verdict.Digest = record.Inconclusive, "-"
			finish(*verdict)
		}
	}
}
