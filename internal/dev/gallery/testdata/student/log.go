package raft

import "slices"

type LogEntry struct {
	Term    int
	Command any
}

func (rf *Raft) snapshotIndex() int { return rf.lastIncludedIndex }

// slot returns an entry's place in the slice.
func (rf *Raft) slot(index int) int { return index - rf.snapshotIndex() }

func (rf *Raft) lastIndex() int { return len(rf.log) - 1 - rf.slot(0) }

func (rf *Raft) termAt(index int) int {
	return rf.log[rf.slot(index)].Term
}

func (rf *Raft) commandAt(index int) any { return rf.log[rf.slot(index)].Command }

func (rf *Raft) holds(index, term int) bool {
	return index <= rf.lastIndex() && rf.termAt(index) == term
}

func (rf *Raft) after(index int) []LogEntry { return slices.Clone(rf.log[rf.slot(index+1):]) }

// put makes entry the last one.
func (rf *Raft) put(index int, entry LogEntry) {
	rf.log = append(rf.log[:rf.slot(index)], entry)
}

// compact drops what a snapshot covers, and the rest too if that does not follow the snapshot.
func (rf *Raft) compact(index, term int) {
	kept := []LogEntry{{Term: term}}
	if rf.holds(index, term) {
		kept = append(kept, rf.after(index)...)
	}
	rf.log = kept
	rf.lastIncludedIndex = index
}
