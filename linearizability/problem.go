package linearizability

import (
	"cmp"
	"math"
	"slices"
)

// never is the deadline of an operation whose outcome is unknown.
const never = math.MaxInt64

// op is an operation as the search sees it. A required op runs once between
// call and deadline. An optional op runs once in that time or not at all.
type op struct {
	*Operation
	index          int // in the history
	call, deadline int64
	optional       bool
	checked        bool      // if it runs, it must give the recorded answer
	excused        bool      // may have found any state: see problem.excusing
	anyAnswerBut   *[]Output // makes the op a probe: see problem.otherAnswers
}

func newOp(h History, index int) op {
	o := op{Operation: &h[index], index: index, call: h[index].Call, deadline: h[index].Return, checked: true}
	if o.Output.Outcome != OK {
		return o.unanswered()
	}
	return o
}

// unanswered is o as if its client had never heard back.
func (o op) unanswered() op {
	o.optional, o.checked, o.deadline = true, false, never
	return o
}

// step returns the state after o, or false if o cannot run in state s.
func (o *op) step(s state) (state, bool) {
	kind := o.Input.Kind
	if !kind.overwrites() {
		switch {
		case o.excused, s.form == anything && o.checked:
			return o.leaves(), true
		case s.form == anything:
			return s, true
		case s.form == unread:
			return s, kind == Append
		}
	}
	next, answer := apply(s, o.Input)
	if o.probes() {
		return next, !slices.Contains(*o.anyAnswerBut, answer)
	}
	return next, !o.checked || o.got(answer)
}

func (o *op) probes() bool { return o.anyAnswerBut != nil }

// observes reports whether o can be wrong: whether it is required, and its
// answer depends on the state.
func (o *op) observes() bool {
	kind := o.Input.Kind
	return !o.optional && (o.Output.Refusal != "" || !kind.overwrites() && kind != Append)
}

// mayWrite reports whether o can change the state.
func (o *op) mayWrite() bool {
	return !o.Input.Kind.reads() && (!o.checked || o.Output.Refusal == "")
}

// problem is one question for the search: can these operations on one key be
// ordered, from this state?
type problem struct {
	start state
	ops   []op // in the order of their calls
}

func byCall(a, b op) int     { return cmp.Compare(a.call, b.call) }
func byDeadline(a, b op) int { return cmp.Compare(a.deadline, b.deadline) }

// required returns the required operations, in the order of their returns.
func (p problem) required() []op {
	required := filter(p.ops, func(o op) bool { return !o.optional })
	slices.SortStableFunc(required, byDeadline)
	return required
}

func (p problem) countOptional() int {
	n := 0
	for i := range p.ops {
		if p.ops[i].optional {
			n++
		}
	}
	return n
}

// The three methods below only ever make a problem easier. If what they return
// cannot be ordered, neither can the original.

// until is the problem as it stood at an instant: what had not returned yet is
// optional, and what had not been called is gone.
func (p problem) until(end int64) problem {
	return p.requiringOnly(end, func(o op) bool { return o.deadline <= end })
}

// around requires only the given operations. What ended before the first of
// them began is replaced by a start that stands for any state.
func (p problem) around(core []op) problem {
	begin, end := slices.MinFunc(core, byCall).call, slices.MaxFunc(core, byDeadline).deadline
	tail := problem{start: p.start}
	for _, o := range p.calledBy(end) {
		if o.deadline >= begin {
			tail.ops = append(tail.ops, o)
		} else if o.mayWrite() {
			tail.start = state{form: anything}
		}
	}
	inCore := indexSet(core)
	return tail.requiringOnly(end, func(o op) bool { return inCore[o.index] })
}

func (p problem) requiringOnly(end int64, keep func(op) bool) problem {
	called := p.calledBy(end)
	easier := problem{start: p.start, ops: make([]op, 0, len(called))}
	for _, o := range called {
		if !o.optional && !keep(o) {
			if !o.mayWrite() {
				continue
			}
			o.optional, o.anyAnswerBut = true, nil
		}
		easier.ops = append(easier.ops, o)
	}
	return easier
}

func (p problem) calledBy(instant int64) []op {
	n, _ := slices.BinarySearchFunc(p.ops, instant, func(o op, instant int64) int {
		if o.call <= instant {
			return -1
		}
		return 1
	})
	return p.ops[:n]
}

func filter(ops []op, keep func(op) bool) []op {
	var kept []op
	for _, o := range ops {
		if keep(o) {
			kept = append(kept, o)
		}
	}
	return kept
}

func indexSet(ops []op) map[int]bool {
	set := make(map[int]bool, len(ops))
	for _, o := range ops {
		set[o.index] = true
	}
	return set
}
