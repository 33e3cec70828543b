package raft

import "6.5840/labrpc"

type ApplyMsg struct {
	CommandValid bool
	Command      interface{}
	CommandIndex int

	SnapshotValid               bool
	Snapshot                    []byte
	SnapshotTerm, SnapshotIndex int
}

type (
	disk    = *Persister
	message = ApplyMsg
)

func Make(peers []*labrpc.ClientEnd, me int, persister *Persister, applyCh chan ApplyMsg) *Raft {
	return start(peers, me, persister, applyCh)
}
