package raft

import "slices"

// A lesson or a test uses these to look inside a server and to work its timers
// by hand. None of them can do what chance could not have done.

// Status is a copy of a server's state.
type Status struct {
	Role   string // follower, pre-candidate, candidate or leader
	Commit int
	Stable
}

// Status returns the server's state. It copies the log, but the snapshot's
// data is shared, and for reading only.
func (rf *Raft) Status() Status {
	rf.mu.Lock()
	defer rf.mu.Unlock()
	stable := rf.node.Stable()
	stable.Entries = slices.Clone(stable.Entries)
	return Status{Role: string(rf.node.Role()), Commit: int(rf.node.CommitIndex()), Stable: stable}
}

// Campaign makes the election timer run out now. A leader ignores it.
func (rf *Raft) Campaign() { rf.step(rf.node.Campaign) }

// Heartbeat makes a leader send its heartbeats now. Others ignore it.
func (rf *Raft) Heartbeat() { rf.step(rf.node.Heartbeat) }

// Freeze stops the server's clock, as a suspended machine's stops. Keeping
// messages from it meanwhile is up to the network.
func (rf *Raft) Freeze() { rf.step(rf.clock.freeze) }

// Resume starts the clock again from where it stopped.
func (rf *Raft) Resume() { rf.step(rf.clock.resume) }
