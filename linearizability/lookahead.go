package linearizability

import (
	"slices"
	"strings"
)

// lookahead spots a dead end early on a key that moves one way between
// overwrites: text that only grows, or a balance that only rises. Without it,
// the search would learn that n concurrent appends are in the wrong order only
// at the next read, after trying n! orders.
type lookahead struct {
	leadsTo    func(value, later string) bool
	targets    []*move // the operations that name a value, in the order of their returns
	overwrites []*move
	resets     map[*move][]*move // a cache: for each target, the overwrites that could lead to it
}

// newLookahead finds no targets on a key that can move both ways.
func newLookahead(moves []move, required []*move) lookahead {
	var ahead lookahead
	var appends, adds bool
	for i := range moves {
		switch m := &moves[i]; {
		case m.Input.Kind.overwrites():
			ahead.overwrites = append(ahead.overwrites, m)
		case m.Input.Kind == Append:
			appends = true
		case m.Input.Kind == Add && m.Input.Amount >= 0:
			adds = true
		case m.Input.Kind != Get && m.Input.Kind != Read:
			return lookahead{}
		}
	}
	if appends == adds {
		return lookahead{}
	}
	ahead.leadsTo, ahead.resets = growsTo, map[*move][]*move{}
	if adds {
		ahead.leadsTo = risesTo
	}
	for _, m := range required {
		if m.Input.Kind.returnsValue() && m.Output.Refusal == "" && !m.probes() {
			ahead.targets = append(ahead.targets, m)
		}
	}
	return ahead
}

func growsTo(value, later string) bool { return strings.HasPrefix(later, value) }

func risesTo(value, later string) bool {
	from, fromNumber := balance(value)
	to, toNumber := balance(later)
	return value == later || fromNumber && toNumber && from <= to
}

// spoiledBy returns the next target, if the append would put it out of reach on
// a key with no overwrites. It spares building the value, which may be long.
func (l lookahead) spoiledBy(appending *move, from *node) *move {
	if appending.Input.Kind != Append || from.form != exact || from.target == len(l.targets) || len(l.overwrites) > 0 {
		return nil
	}
	target := l.targets[from.target]
	if want := target.Output.Value; len(from.value) <= len(want) && growsTo(appending.Input.Value, want[len(from.value):]) {
		return nil
	}
	return target
}

// canReach reports whether target can still get its answer from n.
func (l lookahead) canReach(target *move, n *node, b budget) bool {
	want := target.Output.Value
	if n.form == anything || n.form == exact && l.leadsTo(n.value, want) {
		return true
	}
	resets, cached := l.resets[target]
	if !cached {
		b.spend(len(l.overwrites))
		for _, m := range slices.Backward(l.overwrites) {
			if m.call <= target.deadline && l.leadsTo(m.Input.Value, want) {
				resets = append(resets, m)
			}
		}
		l.resets[target] = resets
	}
	return slices.ContainsFunc(resets, func(m *move) bool { return !n.isPast(m) })
}
