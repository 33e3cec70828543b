package suite

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/raftlab/raftlab/internal/lab/wire"
	"github.com/raftlab/raftlab/lab/record"
)

// Stop is where a debugger halts a run: just before a server or a client runs a statement.
type Stop struct {
	record.Work
	Place record.Place
	// Why says what happens there, in a sentence.
	Why string
}

// StopAt chooses the statement with which the student's code begins its part in the event of this
// number. For 0 it chooses that of the finding, or the run's first if there is none.
func (f *Followed) StopAt(seq int) (Stop, error) {
	if len(f.Work) == 0 {
		return Stop{}, errors.New("none of your code runs in this run")
	}
	if seq == 0 {
		return f.stopAtFinding(), nil
	}
	i := slices.IndexFunc(f.Record.Events, func(e record.Event) bool { return e.Seq == seq })
	if i < 0 {
		last := slices.MaxFunc(f.Record.Events, func(a, b record.Event) int { return a.Seq - b.Seq })
		return Stop{}, fmt.Errorf("there is no event %d; this run's are numbered from 1 to %d", seq, last.Seq)
	}
	e, why := f.Record.Events[i], ""
	node := e.Node
	if e.Kind == record.Delivered {
		node = e.Peer
	}
	// Most events tell of what the code has just done. The others set it to work.
	since := seq
	if slices.Contains([]record.Kind{record.Sent, record.Role, record.Start, record.Apply, record.Snapshot, record.Installed, record.Return}, e.Kind) {
		since = 0
	}
	at := slices.IndexFunc(f.Work, func(w record.Work) bool { return w.At == e.At && w.Node == node && w.Seq >= since })
	if at < 0 {
		why = " None of your code runs for it, so this is the next line that does run."
		at = slices.IndexFunc(f.Work, func(w record.Work) bool { return w.Seq >= seq })
	}
	if at < 0 {
		return Stop{}, fmt.Errorf("none of your code was seen to run at event %d, or after it; choose an earlier one", seq)
	}
	return f.stop(f.Work[at], 0, fmt.Sprintf("Event %d, at %s: %s.%s", seq, record.Clock(e.At), strings.TrimSuffix(f.sentence(i), "."), why)), nil
}

// sentence words an event, for which the earlier ones are needed.
func (f *Followed) sentence(index int) string {
	annotator := record.NewAnnotator()
	var e record.Event
	for _, e = range f.Record.Events[:index+1] {
		annotator.Annotate(&e)
	}
	return e.Sentence().String()
}

func (f *Followed) stop(work record.Work, statement int, why string) Stop {
	return Stop{work, f.Statements[work.Statements[statement]], why}
}

// stopAtFinding prefers a line that the finding names, in the finding's instant.
func (f *Followed) stopAtFinding() Stop {
	finding := f.Record.Finding()
	if finding == nil {
		return f.stop(f.Work[0], 0, "No step of this run is known to be wrong, so this is its first line.")
	}
	isThen := func(w record.Work) bool { return finding.Node == "" || w.At == finding.At && w.Node == finding.Node }
	for _, place := range finding.Where {
		for _, w := range slices.Backward(f.Work) {
			isPlace := func(number int) bool {
				return f.Statements[number].File == place.File && f.Statements[number].Line == place.Line
			}
			if i := slices.IndexFunc(w.Statements, isPlace); isThen(w) && i >= 0 {
				return f.stop(w, i, finding.Headline())
			}
		}
	}
	if i := slices.IndexFunc(f.Work, isThen); i >= 0 && finding.Node != "" {
		return f.stop(f.Work[i], 0, finding.Headline())
	}
	return f.stop(f.Work[0], 0, "No step of this run is known to be wrong, so this is its first line.")
}

// bubbleEpoch is when virtual time begins.
var bubbleEpoch = time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)

// Breakpoint is Delve's name for the stop.
const Breakpoint = "here"

// InDelve returns what [Worker.ByHand] does, and the commands that set Delve to halt at a stop when it next continues.
// File is the stop's, as the worker knows it.
func (w *Worker) InDelve(job Job, stop Stop, file string) (env []string, argument string, commands []string, err error) {
	// A condition is slow to test, so it is set only once the run has come near.
	if job.pause = stop.Seq; stop.Seq > 0 {
		commands = []string{"break near " + wire.PauseFunction, "continue", "clear near"}
	}
	commands = append(commands,
		fmt.Sprintf("break %s %s:%d", Breakpoint, file, stop.Place.Line),
		fmt.Sprintf("condition %s runtime.curg.sim.name == %q && runtime.curg.bubble.now >= %d", Breakpoint, stop.Node, bubbleEpoch.Add(stop.At).UnixNano()))
	env, argument, err = w.ByHand(job)
	return env, argument, commands, err
}
