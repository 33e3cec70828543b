package linearizability

import (
	"cmp"
	"slices"
	"sort"
)

// byReturn is the order in which answers arrived. The history's order breaks ties.
func byReturn(a, b op) int { return cmp.Or(byDeadline(a, b), cmp.Compare(a.index, b.index)) }

// asOf is what the clients knew when last returned. An operation that was still
// open has no answer yet: holding it to the one that it got later would blame
// others for that answer.
func (p problem) asOf(last op) problem {
	called := p.calledBy(last.deadline)
	known := problem{start: p.start, ops: make([]op, 0, len(called))}
	for _, o := range called {
		if byReturn(o, last) > 0 {
			if o = o.unanswered(); !o.mayWrite() {
				continue
			}
		}
		known.ops = append(known.ops, o)
	}
	return known
}

// firstWrong returns the first answer as of which p has no order, given that
// the whole has none. If an experiment runs out of budget, it may return a later
// answer of which that is true.
func (p problem) firstWrong(found finding, b budget, each int64) op {
	answers := filter(p.ops, func(o op) bool { return o.observes() })
	slices.SortFunc(answers, byReturn)
	isWrong := func(i int) bool {
		return b.left() > 0 && p.asOf(answers[i]).decide(b.atMost(each)).verdict == NotLinearizable
	}

	// The search got stuck close to it, so look there first, in growing steps.
	right, wrong := -1, len(answers)-1
	at := min(wrong-1, sort.Search(wrong, func(i int) bool { return answers[i].deadline >= found.stuck }))
	for step := 1; right < at && at < wrong; step *= 2 {
		if isWrong(at) {
			wrong, at = at, at-step
		} else {
			right, at = at, at+step
		}
	}
	return answers[right+1+sort.Search(wrong-right-1, func(i int) bool { return isWrong(right + 1 + i) })]
}
