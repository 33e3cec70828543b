// Package kvsrv is the reference for the warm-up: a key/value store on one
// server that never crashes, behind a network that loses requests and replies.
// A clerk resends until it has an answer, and each write takes effect once.
//
// It is kvraft's session table without the log. A clerk has one call under way
// at a time, so one row for each clerk is enough.
package kvsrv

import "sync"

// ClerkID is chosen at random, from so many that no two clerks share one.
type ClerkID uint64

// Args is one attempt at a request. All attempts at it are equal.
type Args struct {
	Clerk      ClerkID
	Seq        int64 // from 1
	Key, Value string
}

// Reply is the key's value for a Get, and its value from before for an Append.
type Reply struct{ Value string }

// row is a clerk's last write, and what that returned.
type row struct {
	seq    int64
	result string
}

// KVServer is the store. It is safe for concurrent use.
type KVServer struct {
	mu   sync.Mutex
	data map[string]string
	rows map[ClerkID]row
}

// StartKVServer returns an empty store.
func StartKVServer() *KVServer {
	return &KVServer{data: map[string]string{}, rows: map[ClerkID]row{}}
}

// Get needs no row. To read again is harmless, and the later value is as right
// as the first, since the call is still under way.
func (kv *KVServer) Get(args *Args, reply *Reply) {
	kv.mu.Lock()
	defer kv.mu.Unlock()
	if last, known := kv.rows[args.Clerk]; known && last.seq < args.Seq {
		kv.rows[args.Clerk] = row{seq: last.seq} // the clerk has that result, or it would not have moved on
	}
	reply.Value = kv.data[args.Key]
}

// Put must not run twice either: another clerk may have written in between.
func (kv *KVServer) Put(args *Args, _ *Reply) {
	kv.once(args, func() string {
		kv.data[args.Key] = args.Value
		return ""
	})
}

// Append gives a retry the saved result, as the value has changed since.
func (kv *KVServer) Append(args *Args, reply *Reply) {
	reply.Value = kv.once(args, func() string {
		old := kv.data[args.Key]
		kv.data[args.Key] = old + args.Value
		return old
	})
}

// once runs write if the request is new. Nobody waits for the answer to one
// that is older than the row.
func (kv *KVServer) once(args *Args, write func() (result string)) string {
	kv.mu.Lock()
	defer kv.mu.Unlock()
	if args.Seq > kv.rows[args.Clerk].seq {
		kv.rows[args.Clerk] = row{args.Seq, write()}
	}
	return kv.rows[args.Clerk].result
}
