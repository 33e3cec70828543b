package shardgrp

import (
	"encoding/json"

	"6.5840/bug"
	"6.5840/kvraft1/rsm"
	"6.5840/kvsrv1"
	"6.5840/kvsrv1/rpc"
	"6.5840/labgob"
	"6.5840/labrpc"
	"6.5840/shardkv1/shardcfg"
	"6.5840/tester1"
)

type Request struct {
	Verb  string
	Shard int
	Num   shardcfg.Tnum
	Put   rpc.PutArgs
	Data  kvsrv.Data
}

type Reply struct {
	Got  rpc.GetReply
	Data kvsrv.Data
}

type shard struct {
	Num    shardcfg.Tnum
	Served bool
	Data   kvsrv.Data
}

type KVServer struct {
	rsm    *rsm.RSM
	shards [shardcfg.NShards]shard
}

func StartServerShardGrp(servers []*labrpc.ClientEnd, gid tester.Tgid, me int, persister *tester.Persister, maxraftstate int) []tester.IService {
	labgob.Register(rsm.Op{})
	labgob.Register(Request{})
	kv := new(KVServer)
	for i := range kv.shards {
		kv.shards[i] = shard{Served: gid == 1, Data: kvsrv.Data{}}
	}
	kv.rsm = rsm.MakeRSM(servers, me, persister, maxraftstate, kv)
	return []tester.IService{kv, kv.rsm.Raft()}
}

func (kv *KVServer) Kill() {}

func copyOf(data kvsrv.Data) kvsrv.Data {
	copied := kvsrv.Data{}
	for key, held := range data {
		copied[key] = held
	}
	return copied
}

func (kv *KVServer) DoOp(request any) any {
	r := request.(Request)
	s, reply := &kv.shards[r.Shard], Reply{Got: rpc.GetReply{Err: rpc.OK}}
	switch {
	case (r.Verb == "get" || r.Verb == "put") && !s.Served:
		reply.Got.Err = rpc.ErrWrongGroup
	case r.Verb == "get":
		reply.Got = s.Data.Get(r.Put.Key)
	case r.Verb == "put":
		reply.Got.Err = s.Data.Put(r.Put)
	case r.Verb == "freeze" && r.Num >= s.Num:
		s.Num, s.Served, reply.Data = r.Num, false, copyOf(s.Data)
	case r.Verb == "install" && (r.Num > s.Num || r.Num == s.Num && bug.Is("installs-again")):
		*s = shard{r.Num, true, copyOf(r.Data)}
	case r.Verb == "delete" && r.Num == s.Num && !bug.Is("never-deletes"):
		s.Data = nil
	}
	return reply
}

func (kv *KVServer) Snapshot() []byte {
	snapshot, _ := json.Marshal(kv.shards)
	return snapshot
}

func (kv *KVServer) Restore(snapshot []byte) {
	kv.shards = [shardcfg.NShards]shard{}
	_ = json.Unmarshal(snapshot, &kv.shards)
}

func (kv *KVServer) Do(args *Request, reply *Reply) {
	err, result := kv.rsm.Submit(*args)
	if reply.Got.Err = err; err == rpc.OK {
		*reply = result.(Reply)
	}
}

// Try asks each server once. Doubt says that an attempt may have run unheard.
func Try(clnt *tester.Clnt, servers []string, request Request) (reply Reply, answered, doubt bool) {
	for _, server := range servers {
		reply = Reply{}
		if clnt.Call(server, "KVServer.Do", &request, &reply) && reply.Got.Err != rpc.ErrWrongLeader {
			return reply, true, doubt
		}
		doubt = true
	}
	return reply, false, doubt
}
