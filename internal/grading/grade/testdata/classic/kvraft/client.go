package kvraft

import (
	"math/rand"
	"time"

	"6.5840/labrpc"
)

type Clerk struct {
	servers []*labrpc.ClientEnd
	leader  int
	id, seq int64
}

func MakeClerk(servers []*labrpc.ClientEnd) *Clerk { return &Clerk{servers: servers, id: rand.Int63()} }

func (ck *Clerk) Get(key string) string    { return ck.do("get", key, "") }
func (ck *Clerk) Put(key, value string)    { ck.do("put", key, value) }
func (ck *Clerk) Append(key, value string) { ck.do("append", key, value) }

func (ck *Clerk) do(kind, key, value string) string {
	ck.seq++
	for {
		var answer Answer
		if ck.servers[ck.leader].Call("KVServer.Do", &Op{ck.id, ck.seq, kind, key, value}, &answer) && answer.OK {
			return answer.Value
		}
		ck.leader = (ck.leader + 1) % len(ck.servers)
		time.Sleep(10 * time.Millisecond)
	}
}
