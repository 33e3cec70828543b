package machine

import "github.com/raftlab/raftlab/kvraft/kvapi"

// Generations is [LastSequence] with one number in place of the tombstones.
// Clients choose ids that rise with time, and each Size consecutive ids are a
// generation. When an id ends, its generation and all earlier ones close: their
// live ids carry on, and any other is refused.
//
// The price is that a new client whose first request comes after its generation
// has closed is refused too, and cannot be told from an old one. So no client
// may choose an id far ahead of the others.
type Generations struct {
	Size kvapi.SessionID // 0 counts as 1
}

// Apply implements [Policy].
func (g Generations) Apply(state *State, request kvapi.Request) kvapi.Reply {
	if isClosed(state, request.Session) {
		return kvapi.Reply{Code: kvapi.SessionExpired}
	}
	reply := LastSequence{}.Apply(state, request)
	if id, size := request.Session, max(g.Size, 1); state.Tombstones[id] {
		delete(state.Tombstones, id)
		lastOfGeneration := id - id%size + size - 1 // it wraps round in the very last
		state.LastID = max(state.LastID, id, lastOfGeneration)
	}
	return reply
}

// Lookup implements [Policy].
func (Generations) Lookup(state *State, s kvapi.SessionID, q int64) (Saved, kvapi.Code) {
	if isClosed(state, s) {
		return Saved{}, kvapi.SessionExpired
	}
	return LastSequence{}.Lookup(state, s, q)
}

func isClosed(state *State, id kvapi.SessionID) bool {
	return id != 0 && id <= state.LastID && state.Sessions[id] == nil
}
