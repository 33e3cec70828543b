package linearizability

import "math"

// inPieces cuts the problem after each operation that overlaps no other and
// tells what it left behind, and decides each piece from that state. Every order
// passes through it, so the verdict is exact. On a quiet key most pieces are one
// operation, and need no search.
func (p problem) inPieces(b budget) finding {
	order := make([]op, 0, len(p.ops))
	start, begin, busyUntil := p.start, 0, int64(math.MinInt64)
	for i := range p.ops {
		o, isLast := &p.ops[i], i == len(p.ops)-1
		alone := (i == 0 || busyUntil < o.call) && (isLast || o.deadline < p.ops[i+1].call)
		busyUntil = max(busyUntil, o.deadline)
		cuts := alone && !o.optional && !o.probes() && o.leaves().form == exact

		switch {
		case cuts && begin == i:
			if !b.spend(1) {
				return finding{stuck: o.deadline}
			}
			if _, ok := o.step(start); !ok {
				return noOrderPast(o)
			}
			order = append(order, *o)
		case cuts || isLast:
			found := problem{start, p.ops[begin : i+1]}.bySearch(b)
			if found.verdict != Linearizable {
				return found
			}
			order = append(order, found.order...)
		default:
			continue
		}
		start, begin = o.leaves(), i+1
	}
	return finding{verdict: Linearizable, order: order}
}
