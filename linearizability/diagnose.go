package linearizability

import (
	"math"
	"slices"
	"strings"
)

// Pattern names a well-known way to be wrong.
type Pattern string

// The patterns that Check recognises.
const (
	StaleRead       Pattern = "stale read"
	LostWrite       Pattern = "lost write"
	AppliedTwice    Pattern = "applied twice"
	FailedWriteSeen Pattern = "read of a failed write"
)

// maxSuspects bounds the operations that are tried for each pattern.
const maxSuspects = 8

// diagnosis is a pattern, and the operation that it blames.
type diagnosis struct {
	pattern Pattern
	blamed  op
}

// diagnose finds the patterns that fit, by experiment. One fits if supposing it
// makes p linearizable, up to the wrong answer and the suspect's own.
func (p problem) diagnose(wrong op, core, failed []op, b budget, each int64) (fits []diagnosis) {
	suppose := func(pattern Pattern, suspects []op, change func(op) problem) bool {
		for _, o := range slices.Backward(suspects[max(0, len(suspects)-maxSuspects):]) {
			last := wrong
			if !o.optional && byReturn(o, wrong) > 0 {
				last = o
			}
			if change(o).asOf(last).decide(b.atMost(each)).verdict == Linearizable {
				fits = append(fits, diagnosis{pattern, o})
				return true
			}
		}
		return false
	}

	// A stale read misses a write too, but needs no write to have gone astray.
	if p.heldBefore(wrong) {
		fits = append(fits, diagnosis{StaleRead, wrong})
	} else if !wrong.Input.Kind.reads() || !suppose(StaleRead, []op{wrong}, p.calledFirst) {
		suppose(LostWrite, filter(core, func(o op) bool { return o.mayWrite() && o.index != wrong.index }), p.without)
		suppose(AppliedTwice, p.repeatable(wrong), p.withLateCopy)
	}
	suppose(FailedWriteSeen, filter(failed, func(o op) bool { return wrong.mayShow(o, 1) }), p.withLateCopy)
	return fits
}

// neverWritten reports whether a read, or a CAS, saw a value of which no write supplies any part.
func (p problem) neverWritten(o op) bool {
	sawValue := (o.Input.Kind.reads() || o.Input.Kind == CAS) && o.Output.Refusal == ""
	computed := slices.ContainsFunc(p.ops, func(w op) bool { return w.Input.Kind.counts() })
	return sawValue && !computed && o.saw() != p.start.value && len(p.sources(o)) == 0
}

// heldBefore spares the experiment when the key is known to have held what a
// read saw, before the read began.
func (p problem) heldBefore(read op) bool {
	saw := read.leaves()
	return read.Input.Kind.reads() && saw.form == exact && (saw == p.start || slices.ContainsFunc(p.ops, func(o op) bool {
		return !o.optional && o.deadline < read.call && o.leaves() == saw
	}))
}

// mayShow reports whether o's answer could hold the effect of w, so many times.
func (o *op) mayShow(w op, times int) bool {
	switch {
	case w.call > o.deadline:
		return false
	case w.Input.Kind.counts() || o.Input.Kind.counts() || o.Input.Kind == PutVersioned || o.Output.Refusal != "":
		return true
	case w.Input.Value == "":
		return o.saw() == ""
	default:
		return strings.Count(o.saw(), w.Input.Value) >= times
	}
}

// repeatable returns the operations whose second run could explain wrong.
func (p problem) repeatable(wrong op) []op {
	return filter(p.ops, func(o op) bool {
		return o.mayWrite() && (o.Input.Kind == Append || o.Input.Kind.counts()) && wrong.mayShow(o, 2)
	})
}

// calledFirst lets a read see any earlier state.
func (p problem) calledFirst(read op) problem {
	read.call = math.MinInt64
	return p.without(read).with(read)
}

// withLateCopy lets o run once more, at any time after its call.
func (p problem) withLateCopy(o op) problem {
	o.index = -1
	return p.with(o.unanswered())
}

func (p problem) without(gone op) problem {
	return problem{p.start, filter(p.ops, func(o op) bool { return o.index != gone.index })}
}

func (p problem) with(o op) problem {
	return problem{p.start, slices.Insert(slices.Clone(p.ops), len(p.calledBy(o.call)), o)}
}
