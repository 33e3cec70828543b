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
func (s *search) merged(m *move, next state) state {
	if next.form != exact || !s.merges(m) {
		return next
	}
	seen, ok := s.seen.find(next.value)
	if !ok {
		return state{form: unread}
	}
	return state{value: seen.value[:len(next.value)]} // equal, and shares the history's memory
}

func (s *search) merges(after *move) bool {
	return s.seen != nil && (s.seen.probe == nil || s.shield != nil && s.shield != after && !s.shield.placed)
}

// extend returns the node in which m has led to next, unless it is a dead end.
func (s *search) extend(from *node, m *move, next state) (*node, bool) {
	if m.optional && (next == from.state || next.form == unread) {
		return nil, false // it might as well not have run
	}
	if s.isFree(from, m, next) {
		from.forced = true
	}

	owed, kept := s.owedAfter(from, m, next)
	if !kept {
		s.result.stuck = max(s.result.stuck, owed.deadline)
		return nil, false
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
		parent:   from, last: m, owed: owed,
		now: max(from.now, m.call), optionals: optionals, due: due, target: target,
	}, true
}

// owedAfter returns a read that needs the state after m, and false if m puts the
// value of such a read out of reach for good.
func (s *search) owedAfter(from *node, m *move, next state) (owed *move, kept bool) {
	if from.owed != m {
		owed = from.owed
	}
	if owed != nil && next != from.state && m.Input.Kind != Append {
		return owed, false
	}
	for _, read := range []*move{owed, m.reader} {
		if read != nil && (next.form == unread || !growsTo(next.value, read.saw())) {
			return read, false
		}
	}
	return calledLater(owed, m.reader), true
}

// isFree reports whether any order that places m later works as well with m
// here. That is so if m changes nothing here, is missed by nobody there, and
// leaves no optional operation behind its deadline.
func (s *search) isFree(from *node, m *move, next state) bool {
	if next != from.state || m.excused || m.probes() || m.mayWrite() && (next.form != unread || s.mayBeSeen(m)) {
		return false
	}
	i, _ := slices.BinarySearch(s.deadlines, from.now)
	return i == len(s.deadlines) || m.call <= s.deadlines[i]
}

func (s *search) mayBeSeen(write *move) bool {
	if s.seen.probe != nil && write.deadline >= s.shield.call {
		return true
	}
	return s.seen.lastSeen(write.op, s.budget) >= write.call
}

func firstUnplaced(moves []*move, from int) int {
	for from < len(moves) && moves[from].placed {
		from++
	}
	return from
}
