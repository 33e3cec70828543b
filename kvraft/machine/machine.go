// Package machine is the replicated state machine of the key/value service.
// It is a pure function of state and entry: no clock, goroutine or chance, so
// replicas that apply the same log hold the same [State].
//
// What to do about a request that reaches the log twice is a [Policy]:
// [Sessions], the protocol that package kvapi describes, [LastSequence] or
// [Generations].
package machine

import "github.com/raftlab/raftlab/kvraft/kvapi"

// State is (B, D, a) and the rest of what is replicated. It is one unit: every
// part of it comes from the same prefix of the log, in memory and in a
// snapshot alike. A part that lags or leads lets a request run twice, or never.
type State struct {
	Data     map[string]string            // B
	Sessions map[kvapi.SessionID]*Session // D: the live sessions
	Applied  int                          // a

	LastID     kvapi.SessionID          // the latest id that Register gave out, or that [Generations] has closed
	Quota      int                      // the most sessions that may be live
	Tombstones map[kvapi.SessionID]bool // client-chosen ids that have ended
}

// Session is one row of D.
type Session struct {
	LastUsed int // the index of the latest entry that its client sent
	Window   int // 0 for a serial session

	// Without a window: the last completed request.
	Highest int64
	Last    Saved

	// With a window: the completed requests above the watermark.
	Watermark int64
	Results   map[int64]Saved
}

// Saved is a completed request. It keeps the whole command, since a digest
// could only make it unlikely that two commands pass for one.
type Saved struct {
	Command kvapi.Command
	Result  kvapi.Result
}

// Policy tells a new request from a repeated one. It keeps all that it knows
// in the [State], where a snapshot finds it. Every replica must use the same.
type Policy interface {
	// Apply decides a valid business operation, Register, KeepAlive, Close or
	// Expire, whose log index is state.Applied.
	Apply(state *State, request kvapi.Request) kvapi.Reply
	// Lookup returns what is known of request (s, q), and changes nothing.
	// The code is OK if its result is saved, or else another answer of a Status.
	Lookup(state *State, s kvapi.SessionID, q int64) (Saved, kvapi.Code)
}

// Machine is one replica. It is not safe for concurrent use.
type Machine struct {
	state  *State
	policy Policy
}

// New returns a replica that has applied nothing.
func New(policy Policy) *Machine { return &Machine{state: newState(), policy: policy} }

func newState() *State {
	return &State{
		Data:       map[string]string{},
		Sessions:   map[kvapi.SessionID]*Session{},
		Quota:      kvapi.MaxQuota,
		Tombstones: map[kvapi.SessionID]bool{},
	}
}

// State returns the replica's own state, not a copy.
func (m *Machine) State() *State { return m.state }

// Apply runs the entry at index. Every entry advances a, be it a duplicate or
// malformed. A no-op comes as the zero request, and does nothing more.
func (m *Machine) Apply(index int, request kvapi.Request) kvapi.Reply {
	m.state.Applied = index
	switch op := request.Command.Op; {
	case request.Validate() != nil:
		return kvapi.Reply{Code: kvapi.Malformed}
	case IsQuery(request):
		return m.Query(request)
	case op == kvapi.SetQuota:
		m.state.Quota = int(request.Command.Amount)
		return kvapi.Reply{Code: kvapi.OK}
	default:
		return m.policy.Apply(m.state, request)
	}
}

// IsQuery reports whether request is a Read or a Status, which change nothing.
// A Get is not one: it uses up a sequence number and saves its result.
func IsQuery(request kvapi.Request) bool {
	return request.Command.Op == kvapi.Read || request.Command.Op == kvapi.Status
}

// Query answers a Read or a Status from this replica's state. Whether that
// state is recent enough is for the caller to establish.
func (m *Machine) Query(request kvapi.Request) kvapi.Reply {
	if request.Command.Op == kvapi.Read {
		return answer(kvapi.Result{Value: m.state.Data[request.Command.Key]})
	}
	saved, code := m.policy.Lookup(m.state, request.Session, request.Seq)
	return kvapi.Reply{Code: code, Result: saved.Result}
}

// Recall returns the saved answer to a retry. A hit is final, however stale
// this replica is. A miss proves nothing.
func (m *Machine) Recall(request kvapi.Request) (reply kvapi.Reply, hit bool) {
	saved, code := m.policy.Lookup(m.state, request.Session, request.Seq)
	return answer(saved.Result), code == kvapi.OK && saved.Command == request.Command
}

func answer(result kvapi.Result) kvapi.Reply { return kvapi.Reply{Code: kvapi.OK, Result: result} }
