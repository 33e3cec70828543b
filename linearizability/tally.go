package linearizability

import (
	"hash/maphash"

	"github.com/anishathalye/porcupine"
)

// tally watches Porcupine call search.step, and notes the work done and how far
// it got. It changes no outcome until the budget is spent. Then it refuses every
// step, which is the only way to stop Porcupine without a clock, and Porcupine's
// answer is not used.
type tally struct {
	search *search
	finding
	memory int64
	newest *node
	goal   *node
}

// model is the one place where types are lost to Porcupine's interface.
func (t *tally) model(root *node) porcupine.Model {
	seed := maphash.MakeSeed()
	return porcupine.Model{
		Init:  func() any { return root },
		Equal: func(a, b any) bool { return a.(*node).position == b.(*node).position },
		Hash:  func(n any) uint64 { return maphash.Comparable(seed, n.(*node).position) },
		Step: func(state, input, _ any) (bool, any) {
			from, m := state.(*node), input.(*move)
			if t.goal == nil && !t.afford(1) {
				return false, nil
			}
			result := t.search.step(from, m)
			t.note(from, m, result)
			return result.to != nil, result.to
		},
	}
}

func (t *tally) afford(steps int) bool { return !t.outOfMemory && t.search.budget.spend(steps) }

func (t *tally) note(from *node, m *move, result outcome) {
	s := t.search
	if from == t.newest { // Porcupine had not met it before, and keeps it
		t.memory += s.nodeSize() + 4*int64(cap(from.waiting))
		if !s.merges(from.parent, from.last) {
			t.memory += int64(len(from.value))
		}
		t.outOfMemory = t.outOfMemory || t.memory > s.budget.memory
	}
	if m.Input.Kind == Append && (result.to != nil || len(s.ahead.overwrites) > 0) {
		s.budget.spend(cost(from.value) - 1)
	}
	t.newest, t.rationed = result.to, t.rationed || result.rationed
	switch to := result.to; {
	case result.blocked != nil:
		t.stuck = max(t.stuck, result.blocked.deadline)
	case to == nil:
	case to.due == len(s.required):
		t.goal = to
	default:
		t.stuck = max(t.stuck, s.required[to.due].deadline)
	}
}
