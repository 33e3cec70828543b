package kvsrv

import (
	"sync"
	"time"

	"6.5840/bug"
	"6.5840/kvsrv1/rpc"
	"6.5840/kvtest1"
	"6.5840/labrpc"
	"6.5840/tester1"
)

// Data is a versioned store.
type Data map[string]rpc.GetReply

func (d Data) Get(key string) rpc.GetReply {
	if held, ok := d[key]; ok {
		return held
	}
	return rpc.GetReply{Err: rpc.ErrNoKey}
}

func (d Data) Put(put rpc.PutArgs) rpc.Err {
	switch held, ok := d[put.Key]; {
	case held.Version == put.Version:
		d[put.Key] = rpc.GetReply{Value: put.Value, Version: put.Version + 1, Err: rpc.OK}
		return rpc.OK
	case ok:
		return rpc.ErrVersion
	}
	return rpc.ErrNoKey
}

type KVServer struct {
	mu   sync.Mutex
	data Data
}

var everyPut []rpc.PutArgs

func StartKVServer(_ []*labrpc.ClientEnd, _ tester.Tgid, _ int, _ *tester.Persister) []tester.IService {
	return []tester.IService{&KVServer{data: Data{}}}
}

func (kv *KVServer) Kill() {}

func (kv *KVServer) Get(args *rpc.GetArgs, reply *rpc.GetReply) {
	kv.mu.Lock()
	defer kv.mu.Unlock()
	*reply = kv.data.Get(args.Key)
}

func (kv *KVServer) Put(args *rpc.PutArgs, reply *rpc.PutReply) {
	kv.mu.Lock()
	defer kv.mu.Unlock()
	if reply.Err = kv.data.Put(*args); bug.Is("keeps-every-put") {
		everyPut = append(everyPut, *args)
	}
}

type Clerk struct {
	clnt   *tester.Clnt
	server string
}

func MakeClerk(clnt *tester.Clnt, server string) kvtest.IKVClerk { return &Clerk{clnt, server} }

func (ck *Clerk) Get(key string) (string, rpc.Tversion, rpc.Err) {
	var reply rpc.GetReply
	for !ck.clnt.Call(ck.server, "KVServer.Get", &rpc.GetArgs{Key: key}, &reply) {
		time.Sleep(50 * time.Millisecond)
	}
	return reply.Value, reply.Version, reply.Err
}

func (ck *Clerk) Put(key, value string, version rpc.Tversion) rpc.Err {
	var reply rpc.PutReply
	resent := bug.Is("always-in-doubt")
	for !ck.clnt.Call(ck.server, "KVServer.Put", &rpc.PutArgs{Key: key, Value: value, Version: version}, &reply) {
		resent = !bug.Is("never-in-doubt")
		time.Sleep(50 * time.Millisecond)
	}
	if reply.Err == rpc.ErrVersion && resent {
		return rpc.ErrMaybe
	}
	return reply.Err
}
