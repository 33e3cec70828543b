package linearizability

import (
	"cmp"
	"math"
	"slices"
	"sync"

	"github.com/anishathalye/porcupine"
)

// finding is the answer to a problem.
type finding struct {
	verdict Verdict
	order   []op  // if Linearizable: the operations that ran
	stuck   int64 // otherwise: the latest return that no order got past

	rationed    bool // an order with more optional operations may exist
	outOfMemory bool
}

// unlimited lets a search run any number of optional operations.
const unlimited = math.MaxInt

// move is an op within one search.
type move struct {
	op
	id     int32       // its position in the problem
	elder  *move       // the previous optional op that is just like it
	reader *move       // a read that cannot do without its effect
	unseen func() bool // whether it is a write that no answer can hold
}

// node is a partial order of operations. It is the state that Porcupine holds,
// and never changes. Only position takes part in equality: the other fields
// follow from it and from the set of placed operations, which Porcupine compares
// itself.
type node struct {
	position
	parent *node
	last   *move

	called  int32   // how many moves were called before the first return that is due
	waiting []int32 // those of them that are neither placed nor too late, in order

	forced    *move // if set, the one way on that is worth trying
	owed      *move // a read, not yet placed, that needs what the state holds now
	now       int64 // the latest call among the placed operations
	optionals int   // how many of them are optional
	due       int   // the first of search.required that is not placed
	target    int   // the first of lookahead.targets that is not placed
}

type position struct {
	state
	unobserved bool // an optional op has run, and no observer since
}

// isPast reports whether m is placed, or can be no longer.
func (n *node) isPast(m *move) bool {
	if m.id >= n.called {
		return false
	}
	_, waits := slices.BinarySearch(n.waiting, m.id)
	return !waits
}

// search is the model that Porcupine explores, depth first. It accepts a step
// if the specification does, unless the rules in prune.go show that a search
// without the step finds an order whenever there is one.
type search struct {
	moves     []move
	required  []*move // in the order of their returns
	deadlines []int64 // of the optional moves, sorted
	seen      *sightings
	shield    *move // until it is placed, no state can reach the probe unobserved
	ahead     lookahead
	allowance int // the most optional moves that one order may hold
	budget    budget
}

// search asks Porcupine for an order with at most allowance optional operations.
func (p problem) search(allowance int, b budget) finding {
	p = p.tightened(b)
	s := newSearch(p, allowance, b)
	if len(s.required) == 0 {
		return finding{verdict: Linearizable}
	}
	if len(s.ahead.targets) == 0 || len(s.ahead.overwrites) > 0 { // or else the lookahead does as well
		s.traceReads(p)
	}
	t := tally{search: s, finding: finding{stuck: s.required[0].deadline}}
	// Even a search that never backtracks keeps a node for each operation.
	t.outOfMemory = int64(len(s.required))*s.nodeSize() > b.memory

	switch root := s.root(p.start); {
	case t.afford(len(p.ops)) && porcupine.CheckOperations(t.model(root), s.history()):
		return finding{verdict: Linearizable, order: t.goal.order()}
	case t.afford(0) && !t.rationed:
		t.verdict = NotLinearizable
	}
	return t.finding
}

func newSearch(p problem, allowance int, b budget) *search {
	s := &search{seen: p.sightings(), allowance: allowance, budget: b, moves: make([]move, len(p.ops))}
	likeness, youngest := p.likenesses(), map[likeness]*move{}
	for i, o := range p.ops {
		m := &s.moves[i]
		m.op, m.id = o, int32(i)
		if o.optional {
			like := likeness(o)
			m.elder, youngest[like] = youngest[like], m
			s.deadlines = append(s.deadlines, o.deadline)
			continue
		}
		s.required = append(s.required, m)
		if s.seen != nil && s.seen.probe != nil && o.deadline < s.seen.probe.call && o.Input.Kind != Append {
			s.shield = m
		}
		if s.seen != nil && o.mayWrite() {
			m.unseen = sync.OnceValue(func() bool { return !s.mayBeSeen(m) })
		}
	}
	slices.Sort(s.deadlines)
	slices.SortStableFunc(s.required, func(a, b *move) int { return cmp.Compare(a.deadline, b.deadline) })
	s.ahead = newLookahead(s.moves, s.required)
	return s
}

// history leaves optional operations open to the end. One that Porcupine places
// after the last required operation is one that never ran.
func (s *search) history() []porcupine.Operation {
	history := make([]porcupine.Operation, 0, len(s.moves))
	rank := map[*move]int{} // among its likes
	for i := range s.moves {
		m := &s.moves[i]
		operation := porcupine.Operation{Input: m, Call: m.call, Return: m.deadline}
		if m.optional {
			operation.Return = never
			// The first one past the allowance stays, to show that it ran out.
			if rank[m] = rank[m.elder] + 1; rank[m]-1 > s.allowance {
				continue
			}
		}
		history = append(history, operation)
	}
	return history
}

func (s *search) root(start state) *node {
	n := &node{position: position{state: start}, now: math.MinInt64}
	s.admit(n)
	return n
}

// admit completes a new node with the moves that may come next.
func (s *search) admit(n *node) {
	if n.due == len(s.required) {
		return
	}
	for ; int(n.called) < len(s.moves) && s.moves[n.called].call <= s.required[n.due].deadline; n.called++ {
		n.waiting = append(n.waiting, n.called)
	}
	for _, id := range n.waiting {
		if m := &s.moves[id]; s.isFree(n, m) {
			n.forced = m
			return
		}
	}
}

// outcome is where a step leads: to a node, or nowhere.
type outcome struct {
	to       *node
	blocked  *move // a read that the step would leave without its answer
	rationed bool  // it takes one optional move too many
}

// step is pure, as Porcupine requires: its outcome depends on from and m alone.
func (s *search) step(from *node, m *move) outcome {
	if from.due == len(s.required) {
		return outcome{to: from} // m is optional, and never ran
	}
	if s.needless(from, m) {
		return outcome{}
	}
	if target := s.ahead.spoiledBy(m, from); target != nil {
		return outcome{blocked: target}
	}
	next, ok := m.step(from.state)
	if !ok {
		return outcome{}
	}
	return s.extend(from, m, s.merged(from, m, next))
}

// nodeSize estimates what is kept for each node visited: the node, an entry in
// Porcupine's cache, and one bit for each operation.
func (s *search) nodeSize() int64 {
	const overhead = 280
	return overhead + int64(len(s.moves))/8
}

func (n *node) order() []op {
	var order []op
	for ; n.parent != nil; n = n.parent {
		order = append(order, n.last.op)
	}
	slices.Reverse(order)
	return order
}
