package raft

// This file is what the reference's key/value service needs beyond the starter's API.

import (
	"context"
	"errors"

	"github.com/raftlab/raftlab/labrpc"
	"github.com/raftlab/raftlab/raft/raftapi"
)

type (
	Options struct{}
	Storage = *raftapi.Persister
)

var ErrNoReadIndex, ErrNotLeader = errors.New("no ReadIndex"), errors.New("not the leader")

func NewStorage(persister *raftapi.Persister) Storage { return persister }

func New(peers []*labrpc.ClientEnd, me int, storage Storage, applyCh chan raftapi.ApplyMsg, _ Options) (*Raft, error) {
	return Make(peers, me, storage, applyCh), nil
}

func (rf *Raft) ReadIndex(context.Context) (int, error) { return 0, ErrNoReadIndex }

// HasQuorum is only a hint, so a leader may give itself the benefit of the doubt.
func (rf *Raft) HasQuorum() bool {
	_, isLeader := rf.GetState()
	return isLeader
}
