package kvraft

import (
	"bytes"
	"sync"
	"time"

	"6.5840/labgob"
	"6.5840/labrpc"
	"6.5840/raft"
)

type Op struct {
	Client, Seq      int64
	Kind, Key, Value string
}

type Answer struct {
	OK    bool
	Value string
}

type Store struct {
	Data map[string]string
	Done map[int64]int64
}

type KVServer struct {
	mu      sync.Mutex
	rf      *raft.Raft
	store   Store
	waiting map[Op]chan string
}

func StartKVServer(servers []*labrpc.ClientEnd, me int, persister *raft.Persister, maxraftstate int) *KVServer {
	labgob.Register(Op{})
	applyCh := make(chan raft.ApplyMsg)
	kv := &KVServer{waiting: map[Op]chan string{}}
	kv.restore(persister.ReadSnapshot())
	kv.rf = raft.Make(servers, me, persister, applyCh)
	go func() {
		for next := range applyCh {
			kv.mu.Lock()
			if next.SnapshotValid {
				kv.restore(next.Snapshot)
			} else {
				kv.apply(next.Command.(Op))
				if maxraftstate >= 0 && persister.RaftStateSize() >= maxraftstate {
					var snapshot bytes.Buffer
					if err := labgob.NewEncoder(&snapshot).Encode(kv.store); err != nil {
						panic(err)
					}
					kv.rf.Snapshot(next.CommandIndex, snapshot.Bytes())
				}
			}
			kv.mu.Unlock()
		}
	}()
	return kv
}

func (kv *KVServer) restore(snapshot []byte) {
	kv.store = Store{map[string]string{}, map[int64]int64{}}
	if len(snapshot) > 0 {
		if err := labgob.NewDecoder(bytes.NewReader(snapshot)).Decode(&kv.store); err != nil {
			panic(err)
		}
	}
}

func (kv *KVServer) apply(op Op) {
	if op.Seq > kv.store.Done[op.Client] {
		kv.store.Done[op.Client] = op.Seq
		switch op.Kind {
		case "put":
			kv.store.Data[op.Key] = op.Value
		case "append":
			kv.store.Data[op.Key] += op.Value
		}
	}
	if waiter, ok := kv.waiting[op]; ok {
		waiter <- kv.store.Data[op.Key]
		delete(kv.waiting, op)
	}
}

func (kv *KVServer) Do(op *Op, answer *Answer) {
	waiter := make(chan string, 1)
	kv.mu.Lock()
	_, _, leads := kv.rf.Start(*op)
	if leads {
		kv.waiting[*op] = waiter
	}
	kv.mu.Unlock()
	if leads {
		select {
		case answer.Value = <-waiter:
			answer.OK = true
		case <-time.After(500 * time.Millisecond):
		}
	}
}

func (kv *KVServer) Kill() { kv.rf.Kill() }
