// Package probe watches a student's code from inside, in the second run of a
// failure. It notes each statement that runs, each field that changes, and each
// message and save, with the goroutine and the stack that they came from.
//
// It only looks. It takes no lock, draws no random number and calls none of the
// student's methods, so the run stays the same. The overlay lets one goroutine
// run at a time, which is why nothing here needs a lock either. Until [Start]
// is called, every function does nothing.
package probe

import (
	"hash/crc32"
	"reflect"
	"runtime"
	"slices"
	"time"

	"github.com/raftlab/raftlab/internal/lab/sim"
	"github.com/raftlab/raftlab/internal/lab/stack"
	"github.com/raftlab/raftlab/labrpc"
)

// Step is something that one goroutine did.
type Step struct {
	Kind Kind          `json:"k"`
	At   time.Duration `json:"t"`
	// Owner is an incarnation of a server, or a client. Node is its name.
	Owner     int    `json:"o,omitempty"`
	Node      string `json:"n,omitempty"`
	Goroutine uint64 `json:"g,omitempty"`
	Parent    uint64 `json:"p,omitempty"`
	// Ran is the sites that it passed since its last step, each once, and Last the latest of them.
	Ran  []int `json:"r,omitempty"`
	Last int   `json:"l,omitempty"`
	// Stack is the student's calls, innermost first.
	Stack   []Frame  `json:"s,omitempty"`
	Changes []Change `json:"c,omitempty"`

	Packet  int     `json:"x,omitempty"` // numbers packets as they leave, before they have IDs
	Message int     `json:"m,omitempty"` // a packet's ID
	Entries []Entry `json:"e,omitempty"`
	Type    string  `json:"y,omitempty"` // of a packet's body

	StateSum    uint32 `json:"a,omitempty"`
	SnapshotSum uint32 `json:"b,omitempty"`

	Lock    uintptr `json:"u,omitempty"` // a mutex's address
	WaitsIn string  `json:"w,omitempty"` // as Go says it: "chan send"
}

// Kind names a step. Each constant lists the fields that it fills beside the goroutine's.
type Kind int

// The kinds of step.
const (
	Ran     Kind = iota // only statements
	Started             // Make has returned; Changes is the whole state
	Wrote               // the site Last made Changes; Stack
	Handles             // it is the handler of Message, or with none a call by the lab
	Sent                // Packet, with its Type and Entries, leaves; Stack
	Routed              // Packet is given the ID Message
	Saved               // StateSum, SnapshotSum; Stack
	// These two tell how things stand when the watch ends.
	Holds // it took Lock At that time; Stack
	Waits // Goroutine alone is known of it. WaitsIn, for Lock if that is set; Stack
)

// Frame is a call in the student's code.
type Frame struct {
	File string `json:"f"`
	Line int    `json:"l"`
}

// MaxSteps bounds what a run can send. Past it the probe falls silent.
const MaxSteps = 500_000

var active *watcher

type watcher struct {
	code  stack.Code
	emit  func(*Step)
	began int64
	locks

	step    Step  // the one that is being gathered
	passed  []int // by site: the number of the last step that passed it
	number  int
	states  map[int]*state // by owner
	owners  map[string]int // the latest, by name
	packets map[*labrpc.Packet]int
	left    int
	stacks  map[[maxStack]uintptr][]Frame
}

// Start begins to watch. Emit must not keep the step.
func Start(code stack.Code, emit func(*Step)) {
	active = &watcher{
		code: code, emit: emit, began: time.Now().UnixNano(), number: 1, locks: locks{map[uintptr][]holder{}, map[uint64]uintptr{}},
		states: map[int]*state{}, owners: map[string]int{}, packets: map[*labrpc.Packet]int{}, stacks: map[[maxStack]uintptr][]Frame{},
	}
	sim.Probe(active.pass, active.wrote, active.observe)
}

// Flush emits the statements that no step has told of yet.
func Flush() {
	if active != nil && len(active.step.Ran) > 0 {
		active.finish(Ran)
	}
}

// Watch follows, from now on, the state of the calling goroutine's server, which these objects hold.
func Watch(roots []any) {
	if w := active.enter(); w != nil {
		s := newState(roots, w.code)
		delete(w.states, w.owners[w.step.Node]) // or the memory of each crashed server would be kept
		w.owners[w.step.Node] = w.step.Owner
		w.states[w.step.Owner], w.step.Changes = s, s.changes(anyField)
		w.finish(Started)
	}
}

// Handling says that the calling goroutine handles the message with this ID, or
// with 0 that it makes a call for the lab.
func Handling(message int) {
	if w := active.enter(); w != nil {
		w.step.Message = message
		w.finish(Handles)
	}
}

// Sending is called by the goroutine that sends a packet.
func Sending(p *labrpc.Packet) {
	if w := active.enter(); w != nil {
		w.left++
		w.packets[p] = w.left
		body := reflect.Indirect(reflect.ValueOf(p.Body()))
		if w.step.Packet, w.step.Entries, w.step.Stack = w.left, entriesIn(body), w.stack(); body.IsValid() {
			w.step.Type = body.Type().Name()
		}
		w.finish(Sent)
	}
}

// Routing is called when a packet has got its ID.
func Routing(p *labrpc.Packet) {
	if w := active.enter(); w != nil {
		w.step.Packet, w.step.Message = w.packets[p], p.ID
		delete(w.packets, p)
		w.finish(Routed)
	}
}

// Saving is called by the goroutine that has saved.
func Saving(state, snapshot []byte) {
	if w := active.enter(); w != nil {
		w.step.StateSum, w.step.SnapshotSum, w.step.Stack = crc32.ChecksumIEEE(state), crc32.ChecksumIEEE(snapshot), w.stack()
		w.finish(Saved)
	}
}

// enter makes the step that is being gathered the calling goroutine's. It returns nil if nothing is watched.
func (w *watcher) enter() *watcher {
	if w == nil || w.number > MaxSteps {
		return nil
	}
	g := sim.Self()
	if at := time.Duration(g.Now - w.began); g.ID != w.step.Goroutine || at != w.step.At || g.Owner.ID != w.step.Owner {
		Flush()
		w.step.At, w.step.Owner, w.step.Node, w.step.Goroutine, w.step.Parent = at, g.Owner.ID, g.Owner.Name, g.ID, g.Parent
	}
	return w
}

func (w *watcher) finish(kind Kind) {
	s := &w.step
	s.Kind = kind
	w.emit(s)
	w.number++
	*s = Step{At: s.At, Owner: s.Owner, Node: s.Node, Goroutine: s.Goroutine, Parent: s.Parent, Ran: s.Ran[:0]}
}

// pass runs before each statement.
func (w *watcher) pass(site int) {
	if w.enter() == nil {
		return
	}
	for site >= len(w.passed) {
		w.passed = append(w.passed, 0)
	}
	if w.step.Last = site; w.passed[site] != w.number {
		w.passed[site], w.step.Ran = w.number, append(w.step.Ran, site)
	}
}

// wrote runs after each statement that may have changed a field, or the items of the named one.
func (w *watcher) wrote(site int, items string) {
	if w.enter() == nil || w.states[w.step.Owner] == nil {
		return
	}
	if w.step.Changes = w.states[w.step.Owner].changes(items); w.step.Changes != nil {
		w.step.Last, w.step.Stack = site, w.stack()
		w.finish(Wrote)
	}
}

const maxStack = 16

func (w *watcher) stack() []Frame {
	var pcs [maxStack]uintptr
	runtime.Callers(3, pcs[:])
	return w.frames(pcs)
}

func (w *watcher) frames(pcs [maxStack]uintptr) []Frame {
	frames, known := w.stacks[pcs]
	if known {
		return frames
	}
	callers := runtime.CallersFrames(slices.DeleteFunc(slices.Clone(pcs[:]), func(pc uintptr) bool { return pc == 0 }))
	for more := true; more; {
		var frame runtime.Frame
		frame, more = callers.Next()
		if path, students := w.code.Path(frame.File); students {
			frames = append(frames, Frame{path, frame.Line})
		}
	}
	w.stacks[pcs] = frames
	return frames
}
