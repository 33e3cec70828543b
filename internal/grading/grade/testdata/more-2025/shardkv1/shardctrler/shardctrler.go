package shardctrler

import (
	"encoding/json"
	"time"

	"6.5840/bug"
	"6.5840/kvsrv1"
	"6.5840/kvsrv1/rpc"
	"6.5840/kvtest1"
	"6.5840/shardkv1/shardcfg"
	"6.5840/shardkv1/shardgrp"
	"6.5840/tester1"
)

type ShardCtrler struct {
	clnt  *tester.Clnt
	store kvtest.IKVClerk
}

type state struct{ Current, Next *shardcfg.ShardConfig }

func MakeShardCtrler(clnt *tester.Clnt) *ShardCtrler {
	return &ShardCtrler{clnt, kvsrv.MakeClerk(clnt, tester.ServerName(tester.GRP0, 0))}
}

func (sck *ShardCtrler) load() (s state, version rpc.Tversion) {
	text, version, _ := sck.store.Get("state")
	_ = json.Unmarshal([]byte(text), &s)
	return s, version
}

func (sck *ShardCtrler) save(s state, version rpc.Tversion) {
	text, _ := json.Marshal(s)
	sck.store.Put("state", string(text), version)
}

func (sck *ShardCtrler) InitConfig(first *shardcfg.ShardConfig) { sck.save(state{Current: first}, 0) }

func (sck *ShardCtrler) Query() *shardcfg.ShardConfig {
	s, _ := sck.load()
	return s.Current
}

func (sck *ShardCtrler) InitController() {
	if s, version := sck.load(); s.Next != nil && !bug.Is("no-recovery") {
		sck.finish(s, version)
	}
}

func (sck *ShardCtrler) ChangeConfigTo(next *shardcfg.ShardConfig) {
	if s, version := sck.load(); s.Next == nil && next.Num == s.Current.Num+1 {
		sck.save(state{s.Current, next}, version)
	}
	if s, version := sck.load(); s.Next != nil {
		if bug.Is("loser-goes-on") {
			s.Next = next
		}
		sck.finish(s, version)
	}
}

func (sck *ShardCtrler) finish(s state, version rpc.Tversion) {
	for shard, to := range s.Next.Shards {
		if from := s.Current.Shards[shard]; from != to {
			request := shardgrp.Request{Shard: shard, Num: s.Next.Num}
			for _, verb := range []string{"freeze", "install", "delete"} {
				servers := s.Current.Groups[from]
				if request.Verb = verb; verb == "install" {
					servers = s.Next.Groups[to]
				}
				reply, answered, _ := shardgrp.Try(sck.clnt, servers, request)
				for ; !answered; reply, answered, _ = shardgrp.Try(sck.clnt, servers, request) {
					if time.Sleep(50 * time.Millisecond); sck.Query().Num >= s.Next.Num {
						return
					}
				}
				request.Data = reply.Data
			}
		}
	}
	sck.save(state{Current: s.Next}, version)
}
