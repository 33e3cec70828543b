package raft

import (
	"6.5840/labrpc"
	"6.5840/raftapi"
	"6.5840/tester1"
)

type (
	disk    = *tester.Persister
	message = raftapi.ApplyMsg
)

func Make(peers []*labrpc.ClientEnd, me int, persister *tester.Persister, applyCh chan raftapi.ApplyMsg) raftapi.Raft {
	return start(peers, me, persister, applyCh)
}

func (rf *Raft) PersistBytes() int { return rf.disk.RaftStateSize() }
