// Package record is the one account of a run: a header, then events in order.
// Narration, the stepper, the HTML page and the history for Porcupine are all
// derived from it. On disk it is JSON Lines; see [Write] and [Read].
package record

import (
	"hash/crc32"
	"time"

	"github.com/raftlab/raftlab/linearizability"
)

// Record is a whole run.
type Record struct {
	Header Header
	Events []Event
	// Cut is set when the file stopped before the run's End event.
	Cut bool
}

// Header says what ran.
type Header struct {
	Name string `json:"name"` // the lesson or scenario
	Seed uint64 `json:"seed"`
	// Go is the release that ran it. A seed holds for one release only.
	Go string `json:"go,omitempty"`
	// Replay is a shell command that repeats a run of a student's code.
	Replay string `json:"replay,omitempty"`
}

// Kind names an event. Each constant lists the fields that it fills.
type Kind string

// The kinds of event.
const (
	Step Kind = "step" // a script line or a part of a scenario begins: Text, Line, Prose
	Note Kind = "note" // a remark of the script or the lab: Text, sometimes Node
	Move Kind = "move" // a fault is played; Text is the line of script that would play it

	// For a message, Node is the sender and Peer the receiver, whatever the kind.
	Sent       Kind = "sent"       // Message, with its Body
	Delivered  Kind = "delivered"  // Message
	Lost       Kind = "lost"       // Message; Text says why
	Duplicated Kind = "duplicated" // Message is the new copy, with CopyOf
	Held       Kind = "held"       // Message waits in the network until it is released

	Group     Kind = "group"     // Members are the servers of one Raft group
	Boot      Kind = "boot"      // Node starts for the first time
	Crash     Kind = "crash"     // Node, a server or a client; Text may say at which point
	Restart   Kind = "restart"   // Node, a server or a client
	Freeze    Kind = "freeze"    // Node stands still, and so does its clock unless Text says otherwise
	Resume    Kind = "resume"    // Node
	Partition Kind = "partition" // Cuts is every link now down, none when healed; Text; Sides, if it splits the network

	Role Kind = "role" // Node's Term or Leader changed
	// Node took the command Text at Index in Term. A command that is started
	// only once has a number, Op, and was offered just after the event Since.
	Start Kind = "start"
	// Node applied the command Text, empty for a no-op, at Index. Op is as for
	// Start. Term, if known, is one that Node gave afterwards.
	Apply     Kind = "apply"
	Save      Kind = "save"      // Node wrote its Disk
	Snapshot  Kind = "snapshot"  // Node's service took a snapshot at Index; Disk may describe it
	Installed Kind = "installed" // Node's service jumped to a snapshot at Index; Disk may describe it

	RaftState     Kind = "raft"     // Node shows Raft
	ServiceState  Kind = "service"  // Node shows Service
	InferredState Kind = "inferred" // Node was seen to hold Inferred; only a diagnosed run has these
	// Node, or the network if there is none, shows its Outlook. Only a script's run has these.
	OutlookState Kind = "outlook"

	Assigned Kind = "assigned" // the controller of a sharded store has made Assignment

	Call   Kind = "call"   // client Node begins operation Op with Input
	Return Kind = "return" // client Node ends operation Op, with Input and Output; Text may name the error

	Log       Kind = "log"     // Node, where known, printed Text
	Checked   Kind = "check"   // Check
	Diagnosed Kind = "finding" // Finding explains the run's failure
	End       Kind = "end"     // the run is over; Text is its digest
)

// Event is one thing that happened. Its [Kind] says which fields count.
type Event struct {
	// Seq numbers, from 1, the events that enter the digest. Others have 0.
	Seq  int           `json:"seq,omitempty"`
	At   time.Duration `json:"at"` // virtual time since the run began
	Kind Kind          `json:"kind"`
	Node string        `json:"node,omitempty"`
	Peer string        `json:"peer,omitempty"`
	Text string        `json:"text,omitempty"`

	Line  int    `json:"line,omitempty"`
	Prose string `json:"prose,omitempty"`
	// Gist is a note's text in a few words, for a picture.
	Gist string `json:"gist,omitempty"`
	// Place is the line of the student's code that a note speaks of. It stays out of the digest.
	Place *Place `json:"place,omitempty"`

	Term   int  `json:"term,omitempty"`
	Leader bool `json:"leader,omitempty"`
	Index  int  `json:"index,omitempty"`
	Since  int  `json:"since,omitempty"`

	Message  Message    `json:"message,omitzero"`
	Members  []string   `json:"members,omitempty"`
	Disk     *Disk      `json:"disk,omitempty"`
	Cuts     []Link     `json:"cuts,omitempty"`
	Sides    [][]string `json:"sides,omitempty"`
	Raft     *Raft      `json:"raft,omitempty"`
	Service  *Service   `json:"service,omitempty"`
	Inferred *Inferred  `json:"inferred,omitempty"`
	Outlook  *Outlook   `json:"outlook,omitempty"`

	Assignment *Assignment `json:"assignment,omitempty"`

	// Voters is set in the Start of a change of membership, and in the Note of one that is refused.
	Voters []string `json:"voters,omitempty"`

	Op     int                     `json:"op,omitempty"` // from 1
	Input  *linearizability.Input  `json:"input,omitempty"`
	Output *linearizability.Output `json:"output,omitempty"`

	Check   *Check   `json:"check,omitempty"`
	Finding *Finding `json:"finding,omitempty"`
}

// Disk describes saved bytes.
type Disk struct {
	StateBytes    int `json:"state_bytes,omitempty"`
	SnapshotBytes int `json:"snapshot_bytes,omitempty"`
	// SnapshotSum is a checksum of the snapshot, in Snapshot and Installed events.
	SnapshotSum uint32 `json:"snapshot_sum,omitempty"`
}

// SnapshotOf describes the bytes of a snapshot, so that they are known again.
func SnapshotOf(data []byte) *Disk {
	return &Disk{SnapshotBytes: len(data), SnapshotSum: crc32.ChecksumIEEE(data)}
}

// Link is one direction between two nodes or clients.
type Link struct {
	From string `json:"from"`
	To   string `json:"to"`
}

// Raft is what a node declares of its Raft.
type Raft struct {
	Role          string  `json:"role"` // follower, pre-candidate, candidate or leader
	Term          int     `json:"term"`
	VotedFor      string  `json:"voted_for,omitempty"`
	Commit        int     `json:"commit"`
	SnapshotIndex int     `json:"snapshot_index,omitempty"`
	Log           []Entry `json:"log,omitempty"` // of a long log, only the end
	// Members is the configuration that it uses, unless that is the first one.
	Members string `json:"members,omitempty"`
}

// Entry is one slot of a log.
type Entry struct {
	Index   int    `json:"index"`
	Term    int    `json:"term"`
	Command string `json:"command,omitempty"`
}

// Service is what a node chooses to show of its state machine: (B, D, a).
type Service struct {
	Data     []Pair `json:"data,omitempty"`     // B, sorted by key
	Sessions []Pair `json:"sessions,omitempty"` // D: "s1" → "(1, add 10, 110)"
	Applied  int    `json:"applied"`            // a
	// Shards is set in a group of a sharded store, and Assignment, the latest, in its controller.
	Shards     *Shards     `json:"shards,omitempty"`
	Assignment *Assignment `json:"assignment,omitempty"`
}

// Pair is one row of a table.
type Pair struct {
	Key   string `json:"key"`
	Value string `json:"value"`
}
