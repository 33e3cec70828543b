// Package kvapi is the wire contract of the key/value service: one RPC,
// [SubmitRPC], which takes a [Request] and fills in a [Reply].
//
// Raft agrees on log slots. It does not know that two slots hold two attempts
// at one request, so the state machine has to. A client registers a session s
// and numbers its requests q = 1, 2, 3…; every attempt at a request carries
// the same (s, q, command). All those attempts together have at most one
// effect, and while the result is retained a retry gets that first result.
//
// Everything is decided when an entry is applied, from replicated state alone,
// so that every replica decides alike.
//
// # Serial sessions
//
// The server keeps D[s] = (h, command, result): the last completed sequence
// number, 0 at first, with its whole command and its result.
//
//	s is not live            SessionExpired; it is never registered implicitly
//	q = h+1                  execute, save command and result, set h = q
//	q = h, same command      the saved result, never a recomputed one
//	q = h, another command   IdentityConflict
//	q < h                    ResultForgotten
//	q > h+1                  SequenceGap
//
// # Window sessions
//
// A session registered with a [Request.Window] w may have w requests open at
// once, which take effect in log order. The server keeps a watermark m, 0 at
// first, and the command and result of each completed request above it. Each
// request first raises m to its [Request.Acked], which frees the results at or
// below that. Then:
//
//	s is not live            SessionExpired
//	q <= m                   ResultForgotten
//	q > m+w                  SequenceGap
//	q saved, same command    the saved result
//	q saved, another command IdentityConflict
//	otherwise                execute, save command and result
package kvapi

// SubmitRPC is the name of the service's only RPC. Its handler has the form
//
//	func (kv *KVServer) Submit(request *kvapi.Request, reply *kvapi.Reply)
const SubmitRPC = "KVServer.Submit"

// Op names what a command does.
type Op string

// The business operations. Each needs a session and a sequence number.
//
// A balance is a value that spells an int64 in base 10, under the same keys as
// any other value. An absent key or "" counts as 0.
const (
	Get      Op = "get"      // Key → its value, "" if absent
	Put      Op = "put"      // Key, Value
	Append   Op = "append"   // Key, Value; on an absent key, as Put
	Add      Op = "add"      // Key, Amount → the new balance
	Withdraw Op = "withdraw" // Key, Amount → the new balance
)

// The operations on sessions. None uses up a sequence number or changes a
// saved result. One that names a session that is not live is answered
// [SessionExpired].
const (
	// Register opens a session with [Request.Window], and returns an id that
	// was never used before in [Reply.Session]. Each attempt opens its own.
	Register Op = "register"
	// KeepAlive says that the client of [Request.Session] is still there.
	KeepAlive Op = "keep-alive"
	// Close is the client's way to delete [Request.Session], results and all.
	Close Op = "close"
	// Expire is the cluster's way to do the same; see [Request.IdleSince].
	Expire Op = "expire"
	// SetQuota limits the live sessions to Amount. It ends none of them.
	SetQuota Op = "set-quota"
	// Status asks, linearizably, whether ([Request.Session], [Request.Seq]) has
	// run. The answer is [OK] with its result, [NotSoFar], or, if the server
	// can no longer tell, [ResultForgotten] or [SessionExpired].
	Status Op = "status"
)

// Read is a Get outside any session: it has no sequence number and leaves no
// saved result, so a server may answer it without a log entry. Repeating a
// read does no harm. No stage of the coursework asks for it.
const Read Op = "read"

// IsBusiness reports whether op is one of the business operations.
func (op Op) IsBusiness() bool {
	return op == Get || op == Put || op == Append || op == Add || op == Withdraw
}

// Command is what a client wants done. Two commands are the same if they are ==.
type Command struct {
	Op     Op
	Key    string
	Value  string
	Amount int64
}

// SessionID names a session. No session has the id 0.
type SessionID uint64

// Request is one attempt at a command.
type Request struct {
	Session SessionID
	Seq     int64 // from 1
	Command Command

	// Acked, in a window session, is the highest sequence number up to which
	// the client has every result. A serial session ignores it.
	Acked int64
	// Window, in a Register, is how many requests the session may have open
	// at once. 0 asks for a serial session.
	Window int
	// IdleSince, in an Expire, is the log index at which the proposer last saw
	// the session used. If a later entry has used it, the Expire is answered
	// [SessionActive] and does nothing. With 0 it deletes the session anyway.
	IdleSince int
}

// Reply is the answer to one attempt.
type Reply struct {
	Code    Code
	Result  Result    // of a business operation, Read or Status, if Code is OK
	Session SessionID // of a Register, if Code is OK
}

// Result is what a business operation returned on the one time that it ran.
type Result struct {
	Value   string  // "" for Put and Append, and with a Refusal
	Refusal Refusal // "" if the operation succeeded
}

// Refusal is a failure of the business rules. It is a result like any other:
// it is saved, and a retry gets it again even if the cause has gone.
type Refusal string

// The refusals. Each leaves the key as it was.
const (
	InsufficientFunds Refusal = "INSUFFICIENT_FUNDS" // the balance is less than the amount
	NotANumber        Refusal = "NOT_A_NUMBER"       // the value is not a balance
	Overflow          Refusal = "OVERFLOW"           // the new balance would not fit an int64
)
