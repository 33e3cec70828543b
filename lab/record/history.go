package record

import "github.com/raftlab/raftlab/linearizability"

// History returns what the clients saw, in the order of their calls. An
// operation that never returned has an unknown outcome. The stamps are places
// in r.Events counted from 1, and Line is the call's line in the saved record.
func (r *Record) History() linearizability.History {
	var history linearizability.History
	open := map[int]int{} // Event.Op → its place in history
	for i, e := range r.Events {
		stamp := int64(i + 1)
		switch e.Kind {
		case Call:
			open[e.Op] = len(history)
			history = append(history, linearizability.Operation{
				Client: e.Node, Input: *e.Input, Call: stamp, Line: i + 2,
				Output: linearizability.Output{Outcome: linearizability.Unknown},
			})
		case Return:
			// A client may give up on an operation, and learn its result later.
			if at, ok := open[e.Op]; ok && history[at].Output.Outcome == linearizability.Unknown {
				history[at].Output, history[at].Return = *e.Output, stamp
			}
		}
	}
	return history
}
