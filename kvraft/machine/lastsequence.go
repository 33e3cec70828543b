package machine

import "github.com/raftlab/raftlab/kvraft/kvapi"

// LastSequence is the policy of most course solutions. A client picks its own
// unique id and needs no Register. The table holds only the highest number
// that each id has run, and anything at or below that is taken for a repeat.
//
// That is right for serial Put and Append. It cannot return an original
// result, and it silently drops a request that a later one overtakes. Since
// an unknown id may be a new client, an id that ends leaves a tombstone for
// ever, so the table grows with the clients that there have ever been.
type LastSequence struct{}

// Apply implements [Policy].
func (LastSequence) Apply(state *State, request kvapi.Request) kvapi.Reply {
	id, op := request.Session, request.Command.Op
	session, live := state.Sessions[id]
	switch {
	case op == kvapi.Register || id == 0:
		return kvapi.Reply{Code: kvapi.Malformed}
	case state.Tombstones[id]:
		return kvapi.Reply{Code: kvapi.SessionExpired}
	case !live && !op.IsBusiness():
		// This may have overtaken the id's first request, which must not open
		// a session that its client has been told is over.
		state.Tombstones[id] = true
		return kvapi.Reply{Code: kvapi.SessionExpired}
	case !op.IsBusiness():
		reply := manage(state, session, request)
		if state.Sessions[id] == nil {
			state.Tombstones[id] = true
		}
		return reply
	case !live && len(state.Sessions) >= state.Quota:
		return kvapi.Reply{Code: kvapi.QuotaExceeded}
	case !live:
		session = &Session{}
		state.Sessions[id] = session
	}

	session.LastUsed = state.Applied
	if request.Seq <= session.Highest {
		return repeat(state, request.Command)
	}
	session.Highest = request.Seq
	return answer(state.Execute(request.Command))
}

// repeat answers a duplicate as well as can be done with no saved result.
func repeat(state *State, command kvapi.Command) kvapi.Reply {
	switch command.Op {
	case kvapi.Put, kvapi.Append:
		return answer(kvapi.Result{}) // they return nothing
	case kvapi.Get:
		return answer(state.Execute(command)) // it changes nothing, so it may as well run now
	default:
		return kvapi.Reply{Code: kvapi.ResultForgotten}
	}
}

// Lookup implements [Policy]. It never has a result.
func (LastSequence) Lookup(state *State, s kvapi.SessionID, q int64) (Saved, kvapi.Code) {
	switch session, live := state.Sessions[s]; {
	case state.Tombstones[s]:
		return Saved{}, kvapi.SessionExpired
	case live && q <= session.Highest:
		return Saved{}, kvapi.ResultForgotten
	default:
		return Saved{}, kvapi.NotSoFar
	}
}
