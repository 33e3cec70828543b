package judgement

import (
	"slices"
	"strings"

	"github.com/raftlab/raftlab/linearizability"
)

// usualInitial is what many of Jepsen's tests put in a register before they begin.
const usualInitial = "0"

// Judge checks the history. If it fails only because its keys start at 0, the
// report says so.
func (r *Report) Judge(opts linearizability.Options) {
	h := r.File.History
	r.Result = linearizability.Check(h, opts)
	if r.Result.Violation == nil || opts.Initial != "" || !slices.ContainsFunc(h, mayShowZero) {
		return
	}

	// An initial value also drops the reads of nil. If that alone mends the
	// history, then one of them is wrong, and to suggest it would hide that.
	if slices.ContainsFunc(h, readsNil) {
		h = slices.DeleteFunc(slices.Clone(h), readsNil)
		if linearizability.Check(h, opts).Verdict != linearizability.NotLinearizable {
			return
		}
	}
	opts.Initial = usualInitial
	if linearizability.Check(h, opts).Verdict == linearizability.Linearizable {
		r.SuggestedInitial = usualInitial
	}
}

func mayShowZero(o linearizability.Operation) bool {
	return strings.HasPrefix(o.Output.Value, usualInitial) || o.Input.Expect == usualInitial
}

func readsNil(o linearizability.Operation) bool {
	return o.Input.Kind == linearizability.Read && o.Output == linearizability.Output{Outcome: linearizability.OK}
}
