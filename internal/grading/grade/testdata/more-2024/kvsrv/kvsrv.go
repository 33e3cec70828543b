package kvsrv

import (
	"math/rand"
	"sync"

	"6.5840/labrpc"
)

type Args struct {
	Verb, Key, Value string
	Clerk, Seq       int64
}

type row struct {
	seq int64
	old string
}

type KVServer struct {
	mu   sync.Mutex
	data map[string]string
	last map[int64]row
}

func StartKVServer() *KVServer { return &KVServer{data: map[string]string{}, last: map[int64]row{}} }

func (kv *KVServer) Do(args *Args, reply *string) {
	kv.mu.Lock()
	defer kv.mu.Unlock()
	switch old := kv.data[args.Key]; {
	case args.Verb == "get":
		*reply = old
		return
	case kv.last[args.Clerk].seq == args.Seq:
	case args.Verb == "put":
		kv.data[args.Key], kv.last[args.Clerk] = args.Value, row{seq: args.Seq}
	default:
		kv.data[args.Key], kv.last[args.Clerk] = old+args.Value, row{args.Seq, old}
	}
	*reply = kv.last[args.Clerk].old
}

type Clerk struct {
	server  *labrpc.ClientEnd
	id, seq int64
}

func MakeClerk(server *labrpc.ClientEnd) *Clerk { return &Clerk{server: server, id: rand.Int63()} }

func (ck *Clerk) do(verb, key, value string) (reply string) {
	ck.seq++
	for !ck.server.Call("KVServer.Do", &Args{verb, key, value, ck.id, ck.seq}, &reply) {
	}
	return reply
}

func (ck *Clerk) Get(key string) string           { return ck.do("get", key, "") }
func (ck *Clerk) Put(key, value string)           { ck.do("put", key, value) }
func (ck *Clerk) Append(key, value string) string { return ck.do("append", key, value) }
