// Package timeline turns a record into what a view needs: moments to stand at,
// grouped into steps, and everyone's state at any of them. The stepper and the
// page both draw a Timeline, so they cannot tell two different stories.
//
// All text in a Timeline is printable. Its parts refer to each other by index.
package timeline

import (
	"time"

	"github.com/raftlab/raftlab/lab/record"
)

// None stands in for an index where there is nothing to point at.
const None = -1

// Timeline is a whole run. It has at least one moment and one step.
type Timeline struct {
	Name string `json:"name"`
	Seed uint64 `json:"seed,string"`
	// Cut is set if the record stops before the run did.
	Cut bool `json:"cut"`
	// Opaque is set if the servers do not show their logs, as a student's do
	// not. A lane's Log then holds the latest entries that it has applied.
	Opaque bool `json:"opaque"`
	// Inferred is set if the servers' state was read out of a student's structs.
	Inferred bool `json:"inferred"`
	// Verdict is "PASS" or the failure's. It is empty if the record is cut off before one.
	Verdict string `json:"verdict"`
	// Replay is the command that repeats the run.
	Replay string `json:"replay"`
	// CanBeDebugged is set if that command runs a student's code, and so takes --debug.
	CanBeDebugged bool `json:"-"`
	// Digest is the same for two runs only if they went the same way.
	Digest string `json:"digest"`

	Lanes    []Lane         `json:"lanes,omitempty"` // servers first
	Steps    []Step         `json:"steps"`
	Moments  []Moment       `json:"moments"`
	Messages []Message      `json:"messages,omitempty"`
	Network  Track[Network] `json:"network,omitempty"`
	Shards   Track[Strip]   `json:"shards,omitempty"`
	Failure  *Failure       `json:"failure,omitempty"`
	// Faults are a script's lines that wait for a message.
	Faults Track[[]string] `json:"faults,omitempty"`
	Goals  []Goal          `json:"goals,omitempty"`
	// Design is a script's flaws and options, as lines.
	Design []string `json:"design,omitempty"`
	// Code is set if the run's statements were followed. See [Timeline.AddCode].
	Code *Code `json:"code,omitempty"`

	eventMoments []int // the moment that each event of the record belongs to
}

// WhatIfProse heads the lines that a reader has put in the place of a script's own.
const WhatIfProse = "What if the run goes on like this instead?"

// Step is a line of a script or a move of a scenario, with all that followed.
// Setup and expectations that have no prose of their own join the step before them.
type Step struct {
	Text string   `json:"text"`
	Line int      `json:"line"`           // 0 outside a script
	Kind LineKind `json:"kind,omitempty"` // of that line
	// Prose is the step's own, or else that of the passage which it continues.
	Prose     string `json:"prose"`
	Continues bool   `json:"continues"`
	// WhatIf is set if that prose is [WhatIfProse].
	WhatIf bool `json:"whatIf,omitempty"`
	First  int  `json:"first"`
	Last   int  `json:"last"`
	// Until is when it ends, which may be later than its last moment.
	Until time.Duration `json:"until"`

	Lines []Line `json:"lines,omitempty"` // of a script
	// Questions are what a reader may predict before the step is played.
	Questions []Expectation `json:"questions,omitempty"`
}

// Moment is one event, together with the changes of state that it brought.
type Moment struct {
	At      time.Duration `json:"at"`
	Kind    record.Kind   `json:"kind"`
	Lane    int           `json:"lane"`
	Message int           `json:"message"`
	Index   int           `json:"index,omitempty"` // in the log
	Text    string        `json:"text"`            // a sentence
	Tag     string        `json:"tag,omitempty"`   // the same in brief, to stand on its lane
	Level   Level         `json:"level"`
	Mark    Mark          `json:"mark,omitempty"`
	Seq     int           `json:"seq,omitempty"` // its event's number in the record, if that has one
}

// Level says how much a moment matters. A view hides those below some level.
type Level int

// The levels, rising.
const (
	Routine  Level = iota // heartbeats
	Detail                // other messages between servers, and log lines
	Outline               // roles, applies, faults, and what clients see
	Evidence              // what led to the failure
)

// Mark names a kind of moment that a reader can jump to.
type Mark string

// The marks.
const (
	Election  Mark = "election"
	Fault     Mark = "fault"
	Apply     Mark = "apply"
	Violation Mark = "violation"
)

// New reads a record, which may be cut off or may contradict itself.
func New(r *record.Record) *Timeline {
	b := newBuilder(r)
	annotator := record.NewAnnotator()
	for _, e := range r.Events {
		annotator.Annotate(&e)
		b.addFindingBefore(&e)
		b.add(&e)
		b.eventMoments = append(b.eventMoments, b.now())
	}
	return b.finish()
}

// Scripted reports whether the run is of a script, and not of a scenario.
func (t *Timeline) Scripted() bool { return len(t.Steps) > 0 && t.Steps[0].Line > 0 }
