package kvraft

import (
	"fmt"

	"github.com/raftlab/raftlab/kvraft/kvapi"
	"github.com/raftlab/raftlab/raft/raftapi"
)

// applyCommitted is the only writer of the state machine. It runs alike on the
// leader and on followers, whether or not anybody waits for the result.
func (kv *KVServer) applyCommitted(applyCh <-chan raftapi.ApplyMsg) {
	for {
		select {
		case msg := <-applyCh:
			kv.apply(msg)
		case <-kv.alive.Done():
			return
		}
	}
}

func (kv *KVServer) apply(msg raftapi.ApplyMsg) {
	kv.mu.Lock()
	defer kv.mu.Unlock()
	switch {
	case msg.SnapshotValid:
		if err := kv.machine.Restore(msg.Snapshot); err != nil {
			// Raft has discarded the entries, so there is no other way forward.
			panic(fmt.Errorf("kvraft: cannot install the leader's snapshot: %w", err))
		}
		kv.answerWaiters(msg.SnapshotIndex, kvapi.Reply{Code: kvapi.LeadershipLost})

	case msg.CommandValid:
		if kv.options.OnEntry != nil {
			kv.options.OnEntry(msg.CommandIndex, msg.Command)
		}
		request, _ := msg.Command.(kvapi.Request) // a no-op or a change of membership has none
		kv.answerWaiters(msg.CommandIndex, kv.machine.Apply(msg.CommandIndex, request))
		if limit := kv.options.MaxRaftState; limit > 0 && kv.rf.PersistBytes() >= limit {
			kv.rf.Snapshot(kv.machine.Snapshot())
		}
	}
}

// TakeSnapshot takes a snapshot now, whatever the size of the log.
func (kv *KVServer) TakeSnapshot() {
	kv.mu.Lock()
	defer kv.mu.Unlock()
	kv.rf.Snapshot(kv.machine.Snapshot())
}
