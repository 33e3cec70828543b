package suite

import (
	"context"
	"fmt"
	"slices"

	"github.com/raftlab/raftlab/internal/lab/diagnose"
	"github.com/raftlab/raftlab/internal/lab/probe"
	"github.com/raftlab/raftlab/internal/lab/wire"
	"github.com/raftlab/raftlab/lab/record"
)

// Followed is a run that was watched statement by statement.
type Followed struct {
	// Outcome has a record with the servers' inferred states, and with a finding if the run failed.
	Outcome
	// Statements is all of the student's, and Work says when each ran.
	Statements []record.Place
	Work       []record.Work
}

// Follow watches a run, whether it passes or not. Unlike [Program.Explain], it makes the run only once.
func (p *Program) Follow(ctx context.Context, job Job) (*Followed, error) {
	worker, err := p.Probed()
	if err != nil {
		return nil, err
	}
	outcome, watched, err := worker.watch(ctx, job, wire.Watch{})
	if err != nil {
		return nil, err
	}
	f := &Followed{outcome, worker.Statements(), workOf(watched)}
	if err := f.infer(watched, p.reading(ctx, worker)); err != nil || !job.Race {
		return f, err
	}
	// No probe sees a race. The detector does, in a run that is otherwise the same.
	racing, err := p.Run(ctx, job.unwatched())
	if cause := racing.Cause; err == nil && cause != nil && cause.Rule == record.DataRace && f.Status != record.Fail {
		f.Status, f.Cause = record.Fail, cause
		end := len(f.Record.Events) - 1
		f.Record.Events = slices.Insert(f.Record.Events, end, record.Event{At: f.Record.Events[end].At, Kind: record.Checked, Check: cause})
		f.Record = withFinding(f.Record, diagnose.FromCheck(cause, ""))
	}
	return f, err
}

// infer adds to the record what the probes have seen.
func (f *Followed) infer(watched diagnose.Run, reading *diagnose.Reading) (err error) {
	defer func() { // what is read is anyone's code in any state
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the lab failed while it read the servers' states: %v", cause)
		}
	}()
	unwatched := f.Record.Events[len(watched.Events):]
	if f.Status != record.Fail || f.Cause.Rule == record.Goal {
		f.Record.Events = slices.Concat(diagnose.States(watched, reading), unwatched)
		return nil
	}
	finding, events := diagnose.Diagnose(watched, reading, true)
	f.Record.Events = slices.Concat(events, unwatched)
	f.Record = withFinding(f.Record, finding)
	return nil
}

func workOf(run diagnose.Run) (work []record.Work) {
	seq, counted := 0, 0
	for _, step := range run.Steps {
		for ; counted < step.Events; counted++ {
			seq = max(seq, run.Events[counted].Seq)
		}
		if len(step.Ran) == 0 || step.Node == "" || step.Kind == probe.Holds || step.Kind == probe.Waits {
			continue
		}
		if n := len(work) - 1; n < 0 || work[n].At != step.At || work[n].Node != step.Node || work[n].Seq != seq {
			work = append(work, record.Work{At: step.At, Node: step.Node, Seq: seq})
		}
		last := &work[len(work)-1]
		last.Statements = append(last.Statements, step.Ran...)
	}
	return work
}
