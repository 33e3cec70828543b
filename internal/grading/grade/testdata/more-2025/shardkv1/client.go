package shardkv

import (
	"time"

	"6.5840/bug"
	"6.5840/kvsrv1/rpc"
	"6.5840/kvtest1"
	"6.5840/shardkv1/shardcfg"
	"6.5840/shardkv1/shardctrler"
	"6.5840/shardkv1/shardgrp"
	"6.5840/tester1"
)

type Clerk struct {
	clnt *tester.Clnt
	sck  *shardctrler.ShardCtrler
}

func MakeClerk(clnt *tester.Clnt, sck *shardctrler.ShardCtrler) kvtest.IKVClerk {
	return &Clerk{clnt, sck}
}

func (ck *Clerk) do(verb string, put rpc.PutArgs) (got rpc.GetReply, inDoubt bool) {
	request := shardgrp.Request{Verb: verb, Shard: shardcfg.Key2Shard(put.Key), Put: put}
	for ; ; time.Sleep(50 * time.Millisecond) {
		config := ck.sck.Query()
		reply, answered, doubt := shardgrp.Try(ck.clnt, config.Groups[config.Shards[request.Shard]], request)
		if inDoubt = inDoubt && !bug.Is("doubt-stays-behind") || doubt; answered && reply.Got.Err != rpc.ErrWrongGroup {
			return reply.Got, inDoubt
		}
	}
}

func (ck *Clerk) Get(key string) (string, rpc.Tversion, rpc.Err) {
	got, _ := ck.do("get", rpc.PutArgs{Key: key})
	return got.Value, got.Version, got.Err
}

func (ck *Clerk) Put(key, value string, version rpc.Tversion) rpc.Err {
	got, inDoubt := ck.do("put", rpc.PutArgs{Key: key, Value: value, Version: version})
	if got.Err == rpc.ErrVersion && inDoubt {
		return rpc.ErrMaybe
	}
	return got.Err
}
