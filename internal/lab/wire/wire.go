// Package wire is what passes between package suite and the worker that it starts.
//
// The job is the worker's one argument. The worker answers in frames on its
// standard output, one a line. A frame starts with a token that the student's
// code never sees, so nothing that it prints can pass for one.
package wire

import (
	"time"

	"github.com/raftlab/raftlab/internal/lab/probe"
	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/lab/record"
)

// Job asks for one run.
type Job struct {
	Scenario string   `json:"scenario"`
	Seed     uint64   `json:"seed"`
	Skip     []int    `json:"skip,omitempty"`
	Script   string   `json:"script,omitempty"` // if set, it is played in place of a scenario
	Cover    bool     `json:"cover,omitempty"`  // send what the run reached
	Record   bool     `json:"record,omitempty"` // send every event, and what the student prints
	Watch    *Watch   `json:"watch,omitempty"`  // and every step that the probes see
	Code     lab.Code `json:"code"`
	Limits   Limits   `json:"limits,omitzero"`
	ByHand   bool     `json:"by_hand,omitempty"` // a person reads the output, and there are no limits
	// Pause, in a run by hand, is the number of the event after which the worker calls [PauseFunction].
	Pause int `json:"pause,omitempty"`
	// Shared says that standard input has a list of further jobs. The worker runs
	// them in turn, with a verdict for each, until one does not pass.
	Shared bool `json:"shared,omitempty"`
}

// Watch says how much of a run the probes are to see.
type Watch struct {
	// Stalled says that nothing new happens from Since on, so that the beginning of that will do.
	Stalled bool          `json:"stalled,omitempty"`
	Since   time.Duration `json:"since,omitempty"`
	// Events, if set, ends the watch after so many. What the student prints is not counted.
	Events int `json:"events,omitempty"`
	// Only ends the run when the watch ends, with no verdict but that.
	Only bool `json:"only,omitempty"`
}

const (
	// Calibration stands for a scenario. It is the run from which the diagnosis learns to read a Raft.
	Calibration = "calibration"
	// PauseFunction does nothing. It is for a debugger's breakpoint.
	PauseFunction = "worker.pauseForDebugger"
	// AtRest is the text of its note that the Members have had time to apply all that their leader, Node, has.
	AtRest = "at rest"
)

// Limits is what a worker holds itself to. Times are processor time, which a
// busy machine does not stretch.
type Limits struct {
	CPU    time.Duration `json:"cpu"`    // for the whole run
	Stall  time.Duration `json:"stall"`  // for one instant of virtual time
	Memory uint64        `json:"memory"` // bytes
	// Goroutines, if set, ends a run that has more, with a warning and no other
	// verdict. It is for the race detector, which takes memory for each.
	Goroutines int `json:"goroutines,omitempty"`
}

// Frame is one message from the worker. One of its fields is set.
type Frame struct {
	Event   *record.Event `json:"event,omitempty"`
	Step    *probe.Step   `json:"step,omitempty"`
	Verdict *Verdict      `json:"verdict,omitempty"`
}

// Verdict is the last frame of a run.
type Verdict struct {
	lab.Result
	// Moves is how many of the run's faults and operations Job.Skip can name.
	Moves int `json:"moves,omitempty"`
	// Counts says how often each statement with a probe ran, and States has the
	// hashes of the cluster's states. Job.Cover asks for them.
	Counts []uint32 `json:"counts,omitempty"`
	States []uint32 `json:"states,omitempty"`
	// Watched says that the probes saw all that they were asked to.
	Watched bool `json:"watched,omitempty"`
}

const (
	// PrintMark starts a line that is not a frame, but holds what the student
	// printed: the mark, the node, the goroutine, the virtual nanoseconds and the quoted text.
	PrintMark = "\x01"
	// MaxPrinted is how much of that a worker passes on. The rest is dropped.
	MaxPrinted = 8 << 20
)
