package suite

import (
	"bytes"
	"encoding/json"
	"strconv"
	"strings"
	"time"

	"github.com/raftlab/raftlab/internal/lab/diagnose"
	"github.com/raftlab/raftlab/internal/lab/wire"
	"github.com/raftlab/raftlab/lab/record"
)

// Bounds on what is kept of a worker's output. The rest is read and dropped.
const (
	maxLine      = 4 << 20
	maxKept      = 200_000 // events
	maxCrashText = 256 << 10
)

// frameReader sorts a worker's standard output into frames and prints.
type frameReader struct {
	token string
	keep  bool
	prints
	// unplace takes the paths of this machine out of a text.
	unplace func(string) string

	partial []byte
	// verdicts has one for each run, and room for no more.
	verdicts []wire.Verdict
	events   []record.Event
	steps    []diagnose.Step
	now      time.Duration
}

func (r *frameReader) Write(data []byte) (int, error) {
	for rest := data; len(rest) > 0; {
		line, after, ended := bytes.Cut(rest, []byte("\n"))
		r.partial = append(r.partial, line[:min(len(line), maxLine-len(r.partial))]...)
		if ended {
			r.readLine(r.partial)
			r.partial = r.partial[:0]
		}
		rest = after
	}
	return len(data), nil
}

func (r *frameReader) readLine(line []byte) {
	if text, ok := bytes.CutPrefix(line, []byte(r.token)); ok {
		r.readFrame(text)
	} else if marked, ok := bytes.CutPrefix(line, []byte(wire.PrintMark)); ok {
		node, rest, _ := strings.Cut(string(marked), " ")
		goroutine, rest, _ := strings.Cut(rest, " ")
		stamp, quoted, _ := strings.Cut(rest, " ")
		// A line that only looks marked comes out empty, and is dropped.
		at, _ := strconv.ParseInt(stamp, 10, 64)
		text, _ := strconv.Unquote(quoted)
		r.now = max(r.now, time.Duration(at))
		r.readPrint(node, goroutine, text)
	} else if len(line) > 0 {
		r.readPrint("", "", string(line)+"\n")
	}
}

func (r *frameReader) readFrame(text []byte) {
	var frame wire.Frame
	switch {
	case json.Unmarshal(text, &frame) != nil: // cut short by the worker's death
	case frame.Verdict != nil && len(r.verdicts) < cap(r.verdicts):
		r.verdicts = append(r.verdicts, *frame.Verdict)
	case frame.Step != nil && len(r.events) < maxKept:
		r.steps = append(r.steps, diagnose.Step{Step: *frame.Step, Events: len(r.events)})
	case frame.Event != nil:
		r.now = frame.Event.At
		if r.keep && frame.Event.Kind != record.End && (len(r.events) < maxKept || frame.Event.Kind == record.Checked) {
			r.events = append(r.events, *frame.Event)
		}
	}
}

// record closes the events with the run's cause, if the worker could not say it.
func (r *frameReader) record(header record.Header, outcome Outcome) *record.Record {
	events := r.events
	if cause := outcome.Cause; cause != nil && (outcome.Crashed || cause.Rule == record.DataRace) {
		events = append(events, record.Event{At: r.now, Kind: record.Checked, Check: cause})
	}
	return &record.Record{Header: header, Events: append(events, record.Event{At: r.now, Kind: record.End, Text: outcome.Digest})}
}

// crashLog keeps the start and the end of standard error, which hold the first
// race report and the panic, whatever was printed between them.
type crashLog struct{ head, tail []byte }

func (l *crashLog) Write(data []byte) (int, error) {
	fits := min(len(data), maxCrashText-len(l.head))
	l.head, l.tail = append(l.head, data[:fits]...), append(l.tail, data[fits:]...)
	if len(l.tail) > 2*maxCrashText {
		l.tail = bytes.Clone(l.tail[len(l.tail)-maxCrashText:])
	}
	return len(data), nil
}

func (l *crashLog) String() string { return string(l.head) + string(l.tail) }
