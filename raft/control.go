package raft

import (
	"fmt"
	"slices"
	"time"

	"github.com/raftlab/raftlab/raft/internal/core"
	"github.com/raftlab/raftlab/raft/raftapi"
)

// A lesson or a test uses these to look inside a server and to work its timers
// by hand. None of them can do what chance could not have done.

// Status is a copy of a server's state.
type Status struct {
	Role   string // follower, pre-candidate, candidate or leader
	Commit int
	Stable

	// Members is the latest configuration in the log, and MembersIndex its index.
	Members      raftapi.Members
	MembersIndex int
}

// Status returns the server's state. It copies the log, but the snapshot's
// data is shared, and for reading only.
func (rf *Raft) Status() Status {
	rf.mu.Lock()
	defer rf.mu.Unlock()
	stable := rf.node.Stable()
	stable.Entries = slices.Clone(stable.Entries)
	for i, entry := range stable.Entries {
		stable.Entries[i].Command = forService(entry.Command)
	}
	members, index := rf.node.Members()
	return Status{
		Role: string(rf.node.Role()), Commit: int(rf.node.CommitIndex()), Stable: stable,
		Members: exportMembers(members), MembersIndex: int(index),
	}
}

// Progress returns a leader's nextIndex and matchIndex for a peer, if it replicates to that.
func (rf *Raft) Progress(peer int) (next, match int, known bool) {
	rf.mu.Lock()
	defer rf.mu.Unlock()
	nextIndex, matchIndex, known := rf.node.Progress(core.ID(peer))
	return int(nextIndex), int(matchIndex), known
}

// ElectionTimer returns the time left on the election timer, if one is set.
func (rf *Raft) ElectionTimer() (left time.Duration, set bool) {
	rf.mu.Lock()
	defer rf.mu.Unlock()
	due := rf.node.ElectionDue()
	if due == core.Never {
		return 0, false
	}
	return rf.clock.until(due), true
}

// SetManualElections changes [Options.ManualElections] while the server runs.
func (rf *Raft) SetManualElections(manual bool) {
	rf.step(func() { rf.node.SetManualElections(manual) })
}

// Campaign makes the election timer run out now. A leader ignores it, as does a
// server that may not stand: it is no voter, or a lease still binds it.
func (rf *Raft) Campaign() { rf.step(rf.node.Campaign) }

// Heartbeat makes a leader send its heartbeats now. Others ignore it.
func (rf *Raft) Heartbeat() { rf.step(rf.node.Heartbeat) }

// Freeze stops the server's clock, as a suspended machine's stops. Keeping
// messages from it meanwhile is up to the network.
func (rf *Raft) Freeze() { rf.step(rf.clock.freeze) }

// Resume starts the clock again from where it stopped.
func (rf *Raft) Resume() { rf.step(rf.clock.resume) }

// SetClockRate makes the server's clock run at rate times the true speed. It
// panics unless rate is within 0.001 to 1,000.
func (rf *Raft) SetClockRate(rate float64) {
	if inRange := rate >= 0.001 && rate <= 1000; !inRange {
		panic(fmt.Sprintf("raft: the clock rate %v is not within 0.001 to 1,000", rate))
	}
	rf.step(func() { rf.clock.set(rate, rf.clock.frozen) })
}
