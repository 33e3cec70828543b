package linearizability

import (
	"math"
	"slices"
)

// decide answers a problem, and searches only what it must.
func (p problem) decide(b budget) finding {
	if found := p.directly(b); found.verdict != Inconclusive {
		return found
	}
	return p.inPieces(b)
}

// bySearch tries cheap ways before the full search. An order found stride by
// stride is still an order, and a short stretch that has none still condemns the
// whole, so only the last resort needs to be exhaustive.
func (p problem) bySearch(b budget) finding {
	const shortStride, longStride, growth = 32, 256, 8
	stride := longStride
	if p.countOptional() > 0 {
		stride = shortStride
	}
	for ; len(p.ops) > 2*stride; stride *= growth {
		found := p.inStrides(stride, b.half())
		if found.verdict == Linearizable {
			return found
		}
		if p.refutedNear(found.stuck, b.quarter()) {
			return finding{verdict: NotLinearizable, stuck: found.stuck}
		}
	}
	found := p.thriftily(b.atMost(b.left() - b.left()/8))
	if found.verdict == Inconclusive && p.refutedNear(found.stuck, b) {
		found.verdict = NotLinearizable
	}
	return found
}

// thriftily looks for an order with few optional operations before one with
// many. Porcupine would try them first, as they were called first, and use up
// early on the ones that a later read needs.
func (p problem) thriftily(b budget) finding {
	stuck := int64(math.MinInt64)
	for allowance := 0; allowance < p.countOptional(); allowance = max(1, 2*allowance) {
		share := b.quarter()
		found := p.search(allowance, share)
		if found.verdict != Inconclusive {
			return found
		}
		stuck = max(stuck, found.stuck)
		if found.outOfMemory || share.left() == 0 {
			break
		}
	}
	found := p.search(unlimited, b)
	found.stuck = max(stuck, found.stuck)
	return found
}

// inStrides orders two strides of operations, keeps the order of the first, and
// moves on. Porcupine's memory grows with the square of what it is given, and
// this way stays flat. It never goes back, so only Linearizable is a verdict.
func (p problem) inStrides(stride int, b budget) finding {
	var order []op
	open, rest := problem{start: p.start}, p.tightened(b).ops
	for len(rest) > 2*stride {
		open.ops, rest = append(open.ops, rest[:stride]...), rest[stride:]
		horizon := rest[stride].call
		for _, o := range open.ops {
			if !o.optional {
				horizon = max(horizon, o.deadline)
			}
		}
		ahead := problem{ops: rest}.calledBy(horizon)
		found := problem{open.start, slices.Concat(open.ops, ahead)}.until(horizon).thriftily(b)
		if found.verdict != Linearizable {
			return finding{stuck: found.stuck}
		}
		order = append(order, open.settle(found.order)...)
	}
	found := problem{open.start, slices.Concat(open.ops, rest)}.thriftily(b)
	if found.verdict != Linearizable {
		return finding{stuck: found.stuck}
	}
	return finding{verdict: Linearizable, order: append(order, found.order...)}
}

// settle runs order as far as it consists of p's operations, takes those out of
// p, and returns them.
func (p *problem) settle(order []op) []op {
	waiting, now := indexSet(p.ops), int64(math.MinInt64)
	for i, o := range order {
		if !waiting[o.index] {
			order = order[:i]
			break
		}
		delete(waiting, o.index)
		p.start, _ = apply(p.start, o.Input)
		now = max(now, o.call)
	}
	p.ops = slices.DeleteFunc(p.ops, func(o op) bool { return !waiting[o.index] || o.deadline < now })
	return order
}

// refutedNear looks for a short stretch with no order, that ends at the instant
// at which a search got stuck.
func (p problem) refutedNear(stuck int64, b budget) bool {
	returned := p.until(stuck).required()
	for length := 2; length/2 <= len(returned) && b.left() > 0; length *= 2 {
		stretch := p.around(returned[max(0, len(returned)-length):])
		if stretch.refuted(b.quarter()) {
			return true
		}
	}
	return false
}

// refuted reports whether p was shown, within the budget, to have no order. The
// subsets of many optional operations are what makes that hard, so it first
// tries two easier problems in which they play less of a part.
func (p problem) refuted(b budget) bool {
	const many = 8
	hasNoOrder := func(p problem, b budget) bool { return p.search(unlimited, b).verdict == NotLinearizable }
	if p.countOptional() < many {
		return hasNoOrder(p, b)
	}
	if easier, ok := p.excusing(); ok && hasNoOrder(easier, b.quarter()) {
		return true
	}
	if p.start.form == exact && hasNoOrder(problem{state{form: anything}, p.ops}, b.quarter()) {
		return true
	}
	firmer, possible := p.requiringWhatWasRead(b)
	return !possible || hasNoOrder(firmer, b)
}
