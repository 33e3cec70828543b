package shardkv

import (
	"6.5840/labrpc"
	"6.5840/raft"
)

type ShardKV struct{ node *raft.Raft }

func StartServer(servers []*labrpc.ClientEnd, me int, persister *raft.Persister, _, _ int, _ []*labrpc.ClientEnd, _ func(string) *labrpc.ClientEnd) *ShardKV {
	return &ShardKV{raft.Make(servers, me, persister, make(chan raft.ApplyMsg))}
}

func (kv *ShardKV) Get(args, reply *string) { /* to do */ }
func (kv *ShardKV) Kill()                   { kv.node.Kill() }

type Clerk struct{}

func MakeClerk([]*labrpc.ClientEnd, func(string) *labrpc.ClientEnd) *Clerk { return new(Clerk) }

func (*Clerk) Get(string) string  { return "" }
func (*Clerk) Put(_, _ string)    {}
func (*Clerk) Append(_, _ string) {}
