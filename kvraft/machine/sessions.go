package machine

import "github.com/raftlab/raftlab/kvraft/kvapi"

// Sessions is the policy of registered sessions with saved results, serial or
// with a window (Ongaro's thesis, §6.3).
type Sessions struct{}

// Apply implements [Policy].
func (Sessions) Apply(state *State, request kvapi.Request) kvapi.Reply {
	if request.Command.Op == kvapi.Register {
		return register(state, request.Window)
	}
	session, live := state.Sessions[request.Session]
	if !live {
		// To open it now would be to forget whatever it has already run.
		return kvapi.Reply{Code: kvapi.SessionExpired}
	}
	if !request.Command.Op.IsBusiness() {
		return manage(state, session, request)
	}
	session.LastUsed = state.Applied
	if session.Window > 0 {
		return session.applyInWindow(state, request)
	}
	return session.applySerially(state, request)
}

// Lookup implements [Policy].
func (Sessions) Lookup(state *State, s kvapi.SessionID, q int64) (Saved, kvapi.Code) {
	switch session, live := state.Sessions[s]; {
	case !live:
		return Saved{}, kvapi.SessionExpired
	case session.Window > 0:
		return session.lookupInWindow(q)
	default:
		return session.lookupSerially(q)
	}
}

// register never gives an id out twice. That, and refusing unknown ids, is
// what lets a session end without leaving a tombstone.
func register(state *State, window int) kvapi.Reply {
	if len(state.Sessions) >= state.Quota {
		return kvapi.Reply{Code: kvapi.QuotaExceeded}
	}
	state.LastID++
	state.Sessions[state.LastID] = &Session{LastUsed: state.Applied, Window: window}
	return kvapi.Reply{Code: kvapi.OK, Session: state.LastID}
}

// manage applies a KeepAlive, Close or Expire to a live session. When an
// expiry races a keep-alive, log order decides, and so every replica agrees.
func manage(state *State, session *Session, request kvapi.Request) kvapi.Reply {
	switch op := request.Command.Op; {
	case op == kvapi.KeepAlive:
		session.LastUsed = state.Applied
	case op == kvapi.Expire && request.IdleSince != 0 && session.LastUsed > request.IdleSince:
		return kvapi.Reply{Code: kvapi.SessionActive}
	default:
		delete(state.Sessions, request.Session)
	}
	return kvapi.Reply{Code: kvapi.OK}
}

// replay answers a retry with what the first attempt got. To work the answer
// out afresh would report a state that the request never saw.
func (s Saved) replay(command kvapi.Command) kvapi.Reply {
	if command != s.Command {
		return kvapi.Reply{Code: kvapi.IdentityConflict}
	}
	return answer(s.Result)
}
