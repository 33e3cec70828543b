package kvraft

import (
	"bytes"

	"6.5840/kvraft1/rsm"
	"6.5840/kvsrv1/rpc"
	"6.5840/labgob"
	"6.5840/labrpc"
	"6.5840/tester1"
)

type KVServer struct {
	rsm  *rsm.RSM
	data map[string]rpc.GetReply
}

func StartKVServer(servers []*labrpc.ClientEnd, _ tester.Tgid, me int, persister *tester.Persister, maxraftstate int) []tester.IService {
	labgob.Register(rsm.Op{})
	labgob.Register(rpc.GetArgs{})
	labgob.Register(rpc.PutArgs{})
	kv := &KVServer{data: map[string]rpc.GetReply{}}
	kv.rsm = rsm.MakeRSM(servers, me, persister, maxraftstate, kv)
	return []tester.IService{kv, kv.rsm.Raft()}
}

func (kv *KVServer) Kill() {}

func (kv *KVServer) DoOp(request any) any {
	if get, ok := request.(rpc.GetArgs); ok {
		if held, ok := kv.data[get.Key]; ok {
			return held
		}
		return rpc.GetReply{Err: rpc.ErrNoKey}
	}
	put := request.(rpc.PutArgs)
	switch held, ok := kv.data[put.Key]; {
	case held.Version == put.Version:
		kv.data[put.Key] = rpc.GetReply{Value: put.Value, Version: put.Version + 1, Err: rpc.OK}
		return rpc.PutReply{Err: rpc.OK}
	case ok:
		return rpc.PutReply{Err: rpc.ErrVersion}
	}
	return rpc.PutReply{Err: rpc.ErrNoKey}
}

func (kv *KVServer) Snapshot() []byte {
	var snapshot bytes.Buffer
	if err := labgob.NewEncoder(&snapshot).Encode(kv.data); err != nil {
		panic(err)
	}
	return snapshot.Bytes()
}

func (kv *KVServer) Restore(snapshot []byte) {
	var data map[string]rpc.GetReply
	if err := labgob.NewDecoder(bytes.NewReader(snapshot)).Decode(&data); err != nil {
		panic(err)
	}
	kv.data = data
}

func (kv *KVServer) Get(args *rpc.GetArgs, reply *rpc.GetReply) {
	err, result := kv.rsm.Submit(*args)
	if reply.Err = err; err == rpc.OK {
		*reply = result.(rpc.GetReply)
	}
}

func (kv *KVServer) Put(args *rpc.PutArgs, reply *rpc.PutReply) {
	err, result := kv.rsm.Submit(*args)
	if reply.Err = err; err == rpc.OK {
		*reply = result.(rpc.PutReply)
	}
}
