package kvsrv

import (
	"math/rand/v2"
	"time"

	"github.com/raftlab/raftlab/labrpc"
)

const retryPause = 10 * time.Millisecond

// Clerk is a client of the store. It takes one call at a time.
type Clerk struct {
	server *labrpc.ClientEnd
	id     ClerkID
	seq    int64
}

// MakeClerk returns a clerk.
func MakeClerk(server *labrpc.ClientEnd) *Clerk {
	return &Clerk{server: server, id: ClerkID(rand.Uint64())}
}

// MakeClerkWithID returns a clerk with an id that no other clerk may have. A
// lesson uses it in place of a random id, so that it plays the same every time.
func MakeClerkWithID(server *labrpc.ClientEnd, id ClerkID) *Clerk {
	return &Clerk{server: server, id: id}
}

// Get returns the value of key, or "" if it has none.
func (ck *Clerk) Get(key string) string { return ck.call("KVServer.Get", key, "") }

// Put sets key to value.
func (ck *Clerk) Put(key, value string) { ck.call("KVServer.Put", key, value) }

// Append adds value to the end of the value of key, and returns the value from before.
func (ck *Clerk) Append(key, value string) string { return ck.call("KVServer.Append", key, value) }

// call numbers the request outside the loop, so that every attempt has the same identity.
func (ck *Clerk) call(method, key, value string) string {
	ck.seq++
	args := Args{Clerk: ck.id, Seq: ck.seq, Key: key, Value: value}
	for {
		var reply Reply
		if ck.server.Call(method, &args, &reply) {
			return reply.Value
		}
		time.Sleep(retryPause)
	}
}
