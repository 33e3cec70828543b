package linearizability

import (
	"slices"
	"sort"
	"strings"
)

// core returns a few required operations that cannot be ordered, whichever of
// the others ran, in the order of their returns. Deleting operations would not
// do: any read looks wrong without the write that it saw. So an operation
// leaves the core by becoming optional.
func (f finding) core(b budget) []op {
	proof := f.proof
	if stretch, ok := proof.refuteNear(f.stuck, b.half()); ok {
		proof = stretch
	}
	// End at the first answer that cannot be right: later ones prove nothing.
	core := proof.required()
	first := sort.Search(len(core)-1, func(i int) bool { return proof.until(core[i].deadline).refuted(b.brief(proof)) })
	core = proof.until(core[first].deadline).required()

	for chunk := (len(core) + 1) / 2; b.left() > 0; chunk = (chunk + 1) / 2 {
		for at := 0; at < len(core) && b.left() > 0; {
			rest := slices.Concat(core[:at], core[min(at+chunk, len(core)):])
			if len(rest) > 0 && proof.around(rest).refuted(b.brief(proof)) {
				core = rest
			} else {
				at += chunk
			}
		}
		if chunk == 1 {
			break
		}
	}
	return core
}

// culprit is the last operation of a core whose answer was checked.
func culprit(core []op) op {
	for _, o := range slices.Backward(core) {
		if o.observes() {
			return o
		}
	}
	panic("linearizability: operations that check nothing can always be ordered")
}

// withSources adds to a witness the writes that its reads saw, so that a reader
// can tell where each value came from. It adds a handful at most.
func (p problem) withSources(witness []op) []op {
	const handful = 6
	limit := len(witness) + handful
	for i := 0; i < len(witness); i++ {
		listed := indexSet(witness)
		missing := filter(p.sources(witness[i]), func(o op) bool { return !listed[o.index] })
		if len(witness)+len(missing) <= limit {
			witness = append(witness, missing...)
		}
	}
	return witness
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
