package suite

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/lab/scenario"
)

// maxTrials bounds the runs that one shrinking takes.
const maxTrials = 400

// mostMoves is more than any scenario has.
const mostMoves = 2000

// Shrunk says how far a failure has been cut down.
type Shrunk struct {
	// Kept is how many of its Moves are left.
	Kept, Moves int
	// Script is the text that plays it, if it is a search's.
	Script string
}

// Shrink leaves out every fault and operation that it can while the same rule
// still breaks, and returns the short run with its record. What that run prints
// goes to output. A search's failure becomes a script, for [Outcome.SaveScript].
func (p *Program) Shrink(ctx context.Context, failed Outcome, output io.Writer) (Outcome, error) {
	whole := failed.Job
	if s, err := scenario.Find(whole.Scenario); whole.Script == nil && err == nil {
		whole.Script = s.Script(whole.Seed)
	}
	total, err := p.countMoves(ctx, whole, failed)
	if err != nil {
		return failed, err
	}
	keeping := func(kept Moves) Job {
		job := whole
		if job.Skip = kept.others(total); job.Script != nil {
			job.Script, job.Skip = job.Script.Without(job.Skip), nil
		}
		return job
	}
	isSame := func(o Outcome) bool { return o.Status == record.Fail && o.Cause.Rule == failed.Cause.Rule }
	all := whole.Skip.others(total)
	fewest, err := shrink(all, p.Jobs, func(kept []int) (bool, error) {
		trial, err := p.Run(ctx, keeping(kept))
		return isSame(trial), err
	})
	if err != nil {
		return failed, err
	}

	// The race detector is kept only if the failure needs it. It may miss a race
	// that is left in just one place, or miss it altogether.
	kept, short := all, keeping(fewest)
	failed.Job = keeping(all)
	for _, short.Race = range slices.Compact([]bool{false, whole.Race}) {
		trial, err := p.Run(ctx, short)
		if err != nil {
			return failed, err
		}
		if isSame(trial) {
			failed, kept = trial, fewest
			break
		}
	}
	job, shrunk := failed.Job, &Shrunk{Kept: len(kept), Moves: total}
	if job.Script != nil { // the last run is of the very text that the student gets
		shrunk.Script = scriptOf(failed)
		written, err := ScriptJob("", []byte(shrunk.Script))
		if err != nil {
			return failed, err
		}
		job.Script = written.Script
	}
	job.Record, job.Output = true, output
	last, err := p.Run(ctx, job)
	if isSame(last) {
		failed = last
	}
	failed.Shrunk = shrunk
	return failed, err
}

func (p *Program) countMoves(ctx context.Context, job Job, failed Outcome) (int, error) {
	if job.Script != nil {
		return len(job.Script.Actions()), nil
	}
	// A run that fails never comes to its later moves, so an empty one counts them.
	job.Skip = Moves{}.others(mostMoves)
	empty, err := p.Run(ctx, job)
	if empty.Crashed {
		return mostMoves, err
	}
	return max(failed.Moves, empty.Moves), err
}

// testsDoings are what a test does to the cluster. The other events follow from these.
var testsDoings = []record.Kind{record.Step, record.Note, record.Move, record.Start, record.Call}

// DescribeShrunk shows what is left of a failure: its script, or else what the test does.
// Unsaved is why the script is in no file, if it is not.
func (o *Outcome) DescribeShrunk(unsaved error) string {
	if o.Shrunk == nil {
		return ""
	}
	var text strings.Builder
	if o.Shrunk.Script != "" {
		fmt.Fprintf(&text, "\nShrunk to %d of %d steps, this is the script:\n\n", o.Shrunk.Kept, o.Shrunk.Moves)
		for line := range strings.Lines(o.Shrunk.Script) {
			text.WriteString("    " + line)
		}
		if unsaved != nil {
			return text.String() + Printable(fmt.Sprintf("\nThe script could not be saved: %v. Copy its lines to a file, and give that as FILE.\n", unsaved))
		}
		return text.String() + Printable(fmt.Sprintf("\nIt is saved as %s\n", o.Job.File))
	}
	if o.Shrunk.Moves == 0 || o.Record == nil {
		return ""
	}
	fmt.Fprintf(&text, "\nShrunk to %d of %d moves, this is what the test does:\n", o.Shrunk.Kept, o.Shrunk.Moves)
	for _, event := range o.Record.Events {
		if event.Kind == record.Checked && event.Check.Status == record.Fail {
			break // later moves only tidy up
		}
		if slices.Contains(testsDoings, event.Kind) {
			fmt.Fprintf(&text, "%10s  %s\n", record.Clock(event.At), Printable(event.Sentence().String()))
		}
	}
	return text.String()
}

// shrink returns as few of the moves as it can find for which fails still
// holds. It drops halves, then quarters, and so on down to single moves.
//
// Up to jobs trials run at once, but they are weighed in order, as if one at a
// time, so the answer does not depend on jobs.
func shrink(moves []int, jobs int, fails func(kept []int) (bool, error)) ([]int, error) {
	trials := 0
	for size := len(moves); size > 0 && len(moves) > 0; {
		before := len(moves)
		// From the end, where moves come after the failure and cost nothing to drop.
		for end := len(moves); end > 0 && trials < maxTrials; {
			var batch [][]int
			for e := end; e > 0 && len(batch) < min(jobs, maxTrials-trials); e -= size {
				batch = append(batch, slices.Concat(moves[:max(e-size, 0)], moves[e:]))
			}
			first, err := firstFailing(batch, fails)
			if err != nil {
				return nil, err
			}
			weighed := len(batch)
			if first >= 0 {
				moves, weighed = batch[first], first+1
			}
			trials, end = trials+weighed, end-weighed*size
		}
		// Dropping one move can free another, so single moves get another pass.
		if size > 1 {
			size = (min(size, len(moves)) + 1) / 2
		} else if len(moves) == before {
			break
		}
	}
	return moves, nil
}

func firstFailing(batch [][]int, fails func(kept []int) (bool, error)) (int, error) {
	failed := make([]bool, len(batch))
	var group errgroup.Group
	for i, kept := range batch {
		group.Go(func() (err error) {
			failed[i], err = fails(kept)
			return err
		})
	}
	err := group.Wait()
	return slices.Index(failed, true), err
}
