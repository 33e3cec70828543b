package linearizability

import "slices"

// needless reports whether the search can skip m here, whatever m would do.
func (s *search) needless(from *node, m *move) bool {
	switch {
	case from.forced != nil:
		return m != from.forced
	case from.unobserved && m.Input.Kind.overwrites():
		return true // the optional op before it might as well not have run
	case !m.optional:
		return false
	case m.elder != nil && !from.isPast(m.elder):
		return true // of two alike, the one called first can always go first
	default:
		return m.deadline < from.now || from.form == anything
	}
}

// merged folds all the values that nobody saw into one state, so that orders
// which differ only in those are explored once.
func (s *search) merged(from *node, m *move, next state) state {
	if next.form != exact || !s.merges(from, m) {
		return next
	}
	seen, ok := s.seen.find(next.value)
	if !ok {
		return state{form: unread}
	}
	return state{value: seen.value[:len(next.value)]} // equal, and shares the history's memory
}

func (s *search) merges(from *node, m *move) bool {
	return s.seen != nil && (s.seen.probe == nil || s.shield != nil && s.shield != m && !from.isPast(s.shield))
}

// extend makes the node in which m has led to next, unless it is a dead end.
func (s *search) extend(from *node, m *move, next state) outcome {
	if m.optional && (next == from.state || next.form == unread) {
		return outcome{} // it might as well not have run
	}
	owed, kept := s.owedAfter(from, m, next)
	if !kept {
		return outcome{blocked: owed}
	}

	to := &node{
		position: position{state: next, unobserved: m.optional || from.unobserved && !m.observes()},
		parent:   from, last: m, owed: owed, now: max(from.now, m.call), optionals: from.optionals,
		called: from.called, waiting: make([]int32, 0, len(from.waiting)+1),
	}
	for _, id := range from.waiting {
		if id != m.id && s.moves[id].deadline >= to.now {
			to.waiting = append(to.waiting, id)
		}
	}
	to.due, to.target = to.firstUnplaced(s.required, from.due), to.firstUnplaced(s.ahead.targets, from.target)
	if to.target < len(s.ahead.targets) && !s.ahead.canReach(s.ahead.targets[to.target], to, s.budget) {
		return outcome{blocked: s.ahead.targets[to.target]}
	}
	if m.optional {
		if to.optionals == s.allowance {
			return outcome{rationed: true}
		}
		to.optionals++
	}
	s.admit(to)
	return outcome{to: to}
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
func (s *search) isFree(from *node, m *move) bool {
	if m.optional || m.excused || m.probes() || from.unobserved && m.Input.Kind.overwrites() {
		return false
	}
	if m.mayWrite() && (from.form != unread || !s.merges(from, m) || !m.unseen()) {
		return false
	}
	if next, ok := m.step(from.state); !ok || s.merged(from, m, next) != from.state {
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

func (n *node) firstUnplaced(moves []*move, from int) int {
	for from < len(moves) && n.isPast(moves[from]) {
		from++
	}
	return from
}
