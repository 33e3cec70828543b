package raft

import (
	"bytes"

	"github.com/raftlab/raftlab/raft/raftapi"
)

// applyCommitted is the only sender on applyCh, which keeps snapshots and
// entries in order. It holds no lock while it sends, so a slow service delays
// nothing else, and may call back into Raft.
func (rf *Raft) applyCommitted(applyCh chan<- raftapi.ApplyMsg) {
	for {
		select {
		case <-rf.committed:
		case <-rf.killed:
			return
		}
		for _, msg := range rf.takeCommitted() {
			if rf.isKilled() {
				return
			}
			select {
			case applyCh <- msg:
			case <-rf.killed:
				return
			}
		}
	}
}

func (rf *Raft) wakeApplier() {
	select {
	case rf.committed <- struct{}{}:
	default: // it has a wake-up waiting already
	}
}

func (rf *Raft) takeCommitted() []raftapi.ApplyMsg {
	rf.mu.Lock()
	next := rf.node.TakeCommitted()
	rf.mu.Unlock()

	msgs := make([]raftapi.ApplyMsg, 0, len(next.Entries))
	if snapshot := next.Snapshot; snapshot != nil {
		msgs = append(msgs, raftapi.ApplyMsg{
			SnapshotValid: true,
			Snapshot:      bytes.Clone(snapshot.Data),
			SnapshotTerm:  int(snapshot.Term),
			SnapshotIndex: int(snapshot.Index),
		})
	}
	for i, entry := range next.Entries {
		msgs = append(msgs, raftapi.ApplyMsg{CommandValid: true, Command: forService(entry.Command), CommandIndex: int(next.First) + i})
	}
	return msgs
}
