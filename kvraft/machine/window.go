package machine

import (
	"maps"

	"github.com/raftlab/raftlab/kvraft/kvapi"
)

// With several requests open, 2 may reach the log before 1, and "the highest
// is 2" says nothing of 1. So each result is kept under its own number, until
// the client says that it has it. The window bounds how many that can be.

func (s *Session) applyInWindow(state *State, request kvapi.Request) kvapi.Reply {
	s.raiseWatermark(request.Acked)
	switch saved, code := s.lookupInWindow(request.Seq); {
	case code == kvapi.OK:
		return saved.replay(request.Command)
	case code == kvapi.ResultForgotten:
		return kvapi.Reply{Code: code}
	case request.Seq-s.Watermark > int64(s.Window):
		return kvapi.Reply{Code: kvapi.SequenceGap}
	}
	if s.Results == nil {
		s.Results = map[int64]Saved{}
	}
	result := state.Execute(request.Command)
	s.Results[request.Seq] = Saved{Command: request.Command, Result: result}
	return answer(result)
}

// raiseWatermark never lowers it, though a late request carries an old one.
func (s *Session) raiseWatermark(acked int64) {
	if acked > s.Watermark {
		s.Watermark = acked
		maps.DeleteFunc(s.Results, func(q int64, _ Saved) bool { return q <= acked })
	}
}

func (s *Session) lookupInWindow(q int64) (Saved, kvapi.Code) {
	if q <= s.Watermark {
		return Saved{}, kvapi.ResultForgotten
	}
	if saved, ran := s.Results[q]; ran {
		return saved, kvapi.OK
	}
	return Saved{}, kvapi.NotSoFar
}
