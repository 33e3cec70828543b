package kvraft

import (
	"time"

	"6.5840/kvsrv1/rpc"
	"6.5840/kvtest1"
	"6.5840/tester1"
)

type Clerk struct {
	clnt    *tester.Clnt
	servers []string
	leader  int
}

func MakeClerk(clnt *tester.Clnt, servers []string) kvtest.IKVClerk {
	return &Clerk{clnt: clnt, servers: servers}
}

func (ck *Clerk) Get(key string) (string, rpc.Tversion, rpc.Err) {
	for ; ; ck.moveOn() {
		var reply rpc.GetReply
		if ck.clnt.Call(ck.servers[ck.leader], "KVServer.Get", &rpc.GetArgs{Key: key}, &reply) && reply.Err != rpc.ErrWrongLeader {
			return reply.Value, reply.Version, reply.Err
		}
	}
}

func (ck *Clerk) Put(key, value string, version rpc.Tversion) rpc.Err {
	args := rpc.PutArgs{Key: key, Value: value, Version: version}
	for first := true; ; first = false {
		var reply rpc.PutReply
		if ck.clnt.Call(ck.servers[ck.leader], "KVServer.Put", &args, &reply) && reply.Err != rpc.ErrWrongLeader {
			if reply.Err == rpc.ErrVersion && !first {
				return rpc.ErrMaybe
			}
			return reply.Err
		}
		ck.moveOn()
	}
}

func (ck *Clerk) moveOn() {
	ck.leader = (ck.leader + 1) % len(ck.servers)
	time.Sleep(10 * time.Millisecond)
}
