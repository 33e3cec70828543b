package machine

import "github.com/raftlab/raftlab/kvraft/kvapi"

// A serial client sends q+1 only once it has the result of q. So q+1 is also
// its receipt for q, and one saved result for each session is enough.

func (s *Session) applySerially(state *State, request kvapi.Request) kvapi.Reply {
	switch q, h := request.Seq, s.Highest; {
	case q < h:
		return kvapi.Reply{Code: kvapi.ResultForgotten}
	case q == h:
		return s.Last.replay(request.Command)
	case q > h+1:
		return kvapi.Reply{Code: kvapi.SequenceGap}
	}
	s.Highest = request.Seq
	s.Last = Saved{Command: request.Command, Result: state.Execute(request.Command)}
	return answer(s.Last.Result)
}

func (s *Session) lookupSerially(q int64) (Saved, kvapi.Code) {
	switch {
	case q < s.Highest:
		return Saved{}, kvapi.ResultForgotten
	case q == s.Highest:
		return s.Last, kvapi.OK
	default:
		return Saved{}, kvapi.NotSoFar
	}
}
