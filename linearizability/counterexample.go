package linearizability

import (
	"slices"
	"strings"
)

// core returns a few required operations that cannot be ordered, whichever of
// the others ran, in the order of their returns. The last is wrong, at whose
// return p ends. Deleting operations would not do: any read looks wrong without
// the write that it saw. So an operation leaves the core by becoming optional.
func (p problem) core(wrong op, b budget) []op {
	others := filter(p.required(), func(o op) bool { return o.index != wrong.index })
	direct := p.directly(b).verdict == NotLinearizable
	suffice := func(b budget, some ...[]op) bool {
		core := append(slices.Concat(some...), wrong)
		if direct {
			inCore := indexSet(core)
			return p.requiringOnly(wrong.deadline, func(o op) bool { return inCore[o.index] }).directly(b).verdict == NotLinearizable
		}
		return p.around(core).refuted(b)
	}

	// A write that was missed says more than a read that saw it among many others.
	if writes := filter(others, func(o op) bool { return o.mayWrite() }); direct && suffice(b, writes) {
		others = writes
	}
	// The reason is seldom far back.
	for length, near := 1, b.half(); length < len(others) && near.left() > 0; length *= 2 {
		if last := others[len(others)-length:]; suffice(near.quarter(), last) {
			others = last
		}
	}
	for chunk := (len(others) + 1) / 2; b.left() > 0; chunk = (chunk + 1) / 2 {
		for at := 0; at < len(others) && b.left() > 0; {
			if end := min(at+chunk, len(others)); suffice(b.brief(p), others[:at], others[end:]) {
				others = slices.Delete(others, at, end)
			} else {
				at += chunk
			}
		}
		if chunk <= 1 {
			break
		}
	}
	return append(others, wrong)
}

// withSources adds to a counterexample the writes that its reads saw, so that a
// reader can tell where each value came from. It adds a handful at most.
func (p problem) withSources(counterexample []op) []op {
	const handful = 6
	limit := len(counterexample) + handful
	for i := 0; i < len(counterexample); i++ {
		listed, sources := indexSet(counterexample), p.sources(counterexample[i])
		unlisted := func(o op) bool { return !listed[o.index] }
		missing := filter(sources, unlisted)
		if len(counterexample)+len(missing) > limit {
			missing = filter(sources[len(sources)-1:], unlisted) // where the value began
		}
		if len(counterexample)+len(missing) <= limit {
			counterexample = append(counterexample, missing...)
		}
	}
	return counterexample
}

// lastWriteBefore returns the last write, if any, to return before o was called.
func (p problem) lastWriteBefore(o op) []op {
	writes := filter(p.ops, func(w op) bool { return w.mayWrite() && w.deadline < o.call })
	if len(writes) == 0 {
		return nil
	}
	return []op{slices.MaxFunc(writes, byReturn)}
}

// sources returns the writes that most likely made the value which o saw: the
// latest that wrote all of it, or else the latest that wrote each part.
func (p problem) sources(o op) []op {
	if !o.observes() || o.Output.Refusal != "" || !o.Input.Kind.reads() && o.Input.Kind != CAS {
		return nil
	}
	var parts []op
	saw, found := o.saw(), map[string]bool{"": true}
	appends := slices.ContainsFunc(p.ops, func(o op) bool { return o.Input.Kind == Append })
	for _, w := range slices.Backward(p.calledBy(o.deadline)) {
		kind, wrote := w.Input.Kind, w.Input.Value
		switch {
		case !w.mayWrite() || w.index == o.index:
		case kind.counts():
			if !w.optional && w.Output.Value == saw {
				return []op{w}
			}
		case kind == Append:
			if !found[wrote] && strings.Contains(saw, wrote) {
				parts, found[wrote] = append(parts, w), true
			}
		case wrote == saw:
			return []op{w}
		case appends && wrote != "" && strings.HasPrefix(saw, wrote):
			return append(parts, w)
		}
	}
	return parts
}
