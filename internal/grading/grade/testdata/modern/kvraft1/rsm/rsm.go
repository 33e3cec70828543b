package rsm

import (
	"math/rand"
	"sync"
	"time"

	"6.5840/kvsrv1/rpc"
	"6.5840/labrpc"
	"6.5840/raft1"
	"6.5840/raftapi"
	"6.5840/tester1"
)

type StateMachine interface {
	DoOp(any) any
	Snapshot() []byte
	Restore([]byte)
}

type Op struct {
	ID      int64
	Request any
}

type RSM struct {
	mu      sync.Mutex
	rf      raftapi.Raft
	waiting map[int64]chan any
	stopped chan struct{}
}

func MakeRSM(servers []*labrpc.ClientEnd, me int, persister *tester.Persister, maxraftstate int, sm StateMachine) *RSM {
	applyCh := make(chan raftapi.ApplyMsg)
	rsm := &RSM{waiting: map[int64]chan any{}, stopped: make(chan struct{})}
	if snapshot := persister.ReadSnapshot(); len(snapshot) > 0 {
		sm.Restore(snapshot)
	}
	rsm.rf = raft.Make(servers, me, persister, applyCh)
	go func() {
		defer close(rsm.stopped)
		for next := range applyCh {
			if next.SnapshotValid {
				sm.Restore(next.Snapshot)
				continue
			}
			op := next.Command.(Op)
			result := sm.DoOp(op.Request)
			rsm.mu.Lock()
			if waiter, ok := rsm.waiting[op.ID]; ok {
				waiter <- result
			}
			rsm.mu.Unlock()
			if maxraftstate >= 0 && rsm.rf.PersistBytes() >= maxraftstate {
				rsm.rf.Snapshot(next.CommandIndex, sm.Snapshot())
			}
		}
	}()
	return rsm
}

func (rsm *RSM) Raft() raftapi.Raft { return rsm.rf }

func (rsm *RSM) Submit(request any) (rpc.Err, any) {
	op, waiter := Op{rand.Int63(), request}, make(chan any, 1)
	rsm.mu.Lock()
	rsm.waiting[op.ID] = waiter
	rsm.mu.Unlock()
	defer func() {
		rsm.mu.Lock()
		defer rsm.mu.Unlock()
		delete(rsm.waiting, op.ID)
	}()

	_, began, leads := rsm.rf.Start(op)
	for term := began; leads && term == began; term, leads = rsm.rf.GetState() {
		select {
		case result := <-waiter:
			return rpc.OK, result
		case <-rsm.stopped:
			return rpc.ErrWrongLeader, nil
		case <-time.After(100 * time.Millisecond):
		}
	}
	return rpc.ErrWrongLeader, nil
}
