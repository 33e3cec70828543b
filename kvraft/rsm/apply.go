package rsm

import (
	"fmt"

	"github.com/raftlab/raftlab/kvraft/kvapi"
	"github.com/raftlab/raftlab/raft/raftapi"
)

// applyCommitted is the only writer of the machine. It runs alike on the
// leader and on followers, whether or not anybody waits for the result.
func (r *Replica[C, R]) applyCommitted(applyCh <-chan raftapi.ApplyMsg) {
	for {
		select {
		case msg := <-applyCh:
			r.apply(msg)
		case <-r.alive.Done():
			return
		}
	}
}

func (r *Replica[C, R]) apply(msg raftapi.ApplyMsg) {
	r.mu.Lock()
	defer r.mu.Unlock()
	switch {
	case msg.SnapshotValid:
		if err := r.machine.Restore(msg.Snapshot); err != nil {
			// Raft has discarded the entries, so there is no other way forward.
			panic(fmt.Errorf("rsm: cannot install the leader's snapshot: %w", err))
		}
		r.applied = msg.SnapshotIndex
		r.answerWaiters(outcome[R]{code: kvapi.LeadershipLost})

	case msg.CommandValid:
		if r.options.OnEntry != nil {
			r.options.OnEntry(msg.CommandIndex, msg.Command)
		}
		command, _ := msg.Command.(C) // a no-op or a change of membership has none
		result := r.machine.Apply(msg.CommandIndex, command)
		r.applied = msg.CommandIndex
		r.answerWaiters(outcome[R]{result, kvapi.OK})
		if limit := r.options.MaxRaftState; limit > 0 && r.rf.PersistBytes() >= limit {
			r.rf.Snapshot(r.machine.Snapshot())
		}
	}
}

// TakeSnapshot takes a snapshot now, whatever the size of the log.
func (r *Replica[C, R]) TakeSnapshot() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.rf.Snapshot(r.machine.Snapshot())
}
