package linearizability

import "slices"

// needless reports whether the search can skip m here, whatever m would do.
func (s *search) needless(from *node, m *move) bool {
	switch {
	case from.forced:
		return true
	case from.unobserved && m.Input.Kind.overwrites():
		return true // the optional op before it might as well not have run
	case !m.optional:
		return false
	case m.elder != nil && !m.elder.placed:
		return true // of two alike, the one called first can always go first
	default:
		return m.deadline < from.now || from.form == anything
	}
}

// merged folds all the values that nobody saw into one state, so that orders
// which differ only in those are explored once.
func (s *search) merged(next state) state {
	if next.form != exact || !s.merges() {
		return next
	}
	seen, ok := s.seen.find(next.value)
	if !ok {
		return state{form: unread}
	}
	return state{value: seen.value[:len(next.value)]} // equal, and shares the history's memory
}

func (s *search) merges() bool {
	return s.seen != nil && (s.seen.probe == nil || s.shield != nil && !s.shield.placed)
}

// extend returns the node in which m has led to next, unless it is a dead end.
func (s *search) extend(from *node, m *move, next state) (*node, bool) {
	if m.optional && (next == from.state || next.form == unread) {
		return nil, false // it might as well not have run
	}
	if s.isFree(from, m, next) {
		from.forced = true
	}

	m.placed = true
	due, target := firstUnplaced(s.required, from.due), firstUnplaced(s.ahead.targets, from.target)
	doomed := target < len(s.ahead.targets) && !s.ahead.canReach(s.ahead.targets[target], next, s.budget)
	m.placed = false
	if doomed {
		s.result.stuck = max(s.result.stuck, s.ahead.targets[target].deadline)
		return nil, false
	}

	optionals := from.optionals
	if m.optional {
		if optionals == s.allowance {
			s.result.rationed = true
			return nil, false
		}
		optionals++
	}
	return &node{
		position: position{state: next, unobserved: m.optional || from.unobserved && !m.observes()},
		parent:   from, last: m,
		now: max(from.now, m.call), optionals: optionals, due: due, target: target,
	}, true
}

// isFree reports whether placing m now can spoil nothing: m only looks, likes
// what it sees, and leaves no optional operation behind its deadline. Any order
// that places m later then works as well with m here.
func (s *search) isFree(from *node, m *move, next state) bool {
	if m.mayWrite() || m.excused || m.probes() || next != from.state {
		return false
	}
	i, _ := slices.BinarySearch(s.deadlines, from.now)
	return i == len(s.deadlines) || m.call <= s.deadlines[i]
}

func firstUnplaced(moves []*move, from int) int {
	for from < len(moves) && moves[from].placed {
		from++
	}
	return from
}
