package linearizability

import (
	"cmp"
	"hash/maphash"
	"math"
	"slices"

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
	placed bool  // it is in the order that the search is extending
	elder  *move // the previous optional op that is just like it
	reader *move // a read that cannot do without its effect
}

// node is a partial order of operations. It is the state that Porcupine holds.
// Only position takes part in equality: the other fields follow from it and
// from the set of placed operations, which Porcupine compares itself.
type node struct {
	position
	parent *node
	last   *move

	owed      *move // a read, not yet placed, that needs what the state holds now
	now       int64 // the latest call among the placed operations
	optionals int   // how many of them are optional
	due       int   // the first of search.required that is not placed
	target    int   // the first of lookahead.targets that is not placed
	forced    bool  // the one way on that is worth trying has been tried
}

type position struct {
	state
	unobserved bool // an optional op has run, and no observer since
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

	budget   budget
	memory   int64
	at, goal *node
	result   finding
}

// search asks Porcupine for an order with at most allowance optional operations.
func (p problem) search(allowance int, b budget) finding {
	s := newSearch(p.tightened(b), allowance, b)
	if len(s.required) == 0 {
		return finding{verdict: Linearizable}
	}
	if len(s.ahead.targets) == 0 || len(s.ahead.overwrites) > 0 { // or else the lookahead does as well
		s.traceReads(p.start)
	}
	s.result.stuck = s.required[0].deadline
	// Even a search that never backtracks keeps a node for each operation.
	s.result.outOfMemory = int64(len(s.required))*s.nodeSize() > b.memory

	switch {
	case s.afford(len(p.ops)) && porcupine.CheckOperations(s.model(), s.history()):
		return finding{verdict: Linearizable, order: s.goal.order()}
	case s.afford(0) && !s.result.rationed:
		s.result.verdict = NotLinearizable
	}
	return s.result
}

func newSearch(p problem, allowance int, b budget) *search {
	s := &search{seen: p.sightings(), allowance: allowance, budget: b, moves: make([]move, len(p.ops))}
	s.at = &node{position: position{state: p.start}, now: math.MinInt64}
	likeness, youngest := p.likenesses(), map[likeness]*move{}
	for i, o := range p.ops {
		m := &s.moves[i]
		m.op = o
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

// model is the one place where types are lost to Porcupine's interface.
func (s *search) model() porcupine.Model {
	root, seed := s.at, maphash.MakeSeed()
	return porcupine.Model{
		Init:  func() any { return root },
		Equal: func(a, b any) bool { return a.(*node).position == b.(*node).position },
		Hash:  func(n any) uint64 { return maphash.Comparable(seed, n.(*node).position) },
		Step: func(from, m, _ any) (bool, any) {
			to := s.step(from.(*node), m.(*move))
			return to != nil, to
		},
	}
}

// step returns the node after m, or nil. Once the budget is spent it refuses
// every step, and so Porcupine unwinds and returns.
func (s *search) step(from *node, m *move) *node {
	if s.goal != nil {
		return s.goal
	}
	s.follow(from)
	if !s.afford(1) || s.needless(from, m) {
		return nil
	}
	if m.Input.Kind == Append {
		if target := s.ahead.spoiledBy(m, from); target != nil {
			s.result.stuck = max(s.result.stuck, target.deadline)
			return nil
		}
		s.budget.spend(cost(from.value) - 1)
	}
	next, ok := m.step(from.state)
	if !ok {
		return nil
	}
	to, ok := s.extend(from, m, s.merged(m, next))
	if !ok {
		return nil
	}
	if to.due == len(s.required) {
		s.goal = to
	} else {
		s.result.stuck = max(s.result.stuck, s.required[to.due].deadline)
	}
	return to
}

// follow keeps move.placed true to the node that Porcupine stands on: a child
// of the last one, or an ancestor.
func (s *search) follow(n *node) {
	if n.parent == s.at {
		s.at, n.last.placed = n, true
		s.memory += s.nodeSize()
		if !s.merges(n.last) {
			s.memory += int64(len(n.value))
		}
		s.result.outOfMemory = s.result.outOfMemory || s.memory > s.budget.memory
	}
	for ; s.at != n; s.at = s.at.parent {
		s.at.last.placed = false
	}
}

// nodeSize estimates what is kept for each node visited: the node, an entry in
// Porcupine's cache, and one bit for each operation.
func (s *search) nodeSize() int64 {
	const overhead = 240
	return overhead + int64(len(s.moves))/8
}

func (s *search) afford(steps int) bool { return !s.result.outOfMemory && s.budget.spend(steps) }

func (n *node) order() []op {
	var order []op
	for ; n.parent != nil; n = n.parent {
		order = append(order, n.last.op)
	}
	slices.Reverse(order)
	return order
}
