package shardctrler

import (
	"6.5840/labrpc"
	"6.5840/raft"
)

const NShards = 10

type Config struct {
	Num    int
	Shards [NShards]int
	Groups map[int][]string
}

type ShardCtrler struct{ rf *raft.Raft }

func StartServer(servers []*labrpc.ClientEnd, me int, persister *raft.Persister) *ShardCtrler {
	return &ShardCtrler{raft.Make(servers, me, persister, make(chan raft.ApplyMsg))}
}

func (sc *ShardCtrler) Query(args *int, reply *Config) { /* to do */ }
func (sc *ShardCtrler) Kill()                          { sc.rf.Kill() }
func (sc *ShardCtrler) Raft() *raft.Raft               { return sc.rf }

type Clerk struct{}

func MakeClerk([]*labrpc.ClientEnd) *Clerk { return new(Clerk) }

func (*Clerk) Join(map[int][]string) {}
func (*Clerk) Leave([]int)           {}
func (*Clerk) Move(shard, gid int)   {}
func (*Clerk) Query(int) Config      { return Config{} }
