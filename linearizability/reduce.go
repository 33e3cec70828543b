package linearizability

import (
	"cmp"
	"math"
	"slices"
	"strings"
)

// The reductions rest on one fact. An optional operation whose effect nobody
// observes can be taken out of a linearization, and what remains is still one.
// So the search need only try optional operations that somebody could have seen.

// sighting is a value that some operation saw, and the last instant at which
// one could have.
type sighting struct {
	value string
	last  int64
}

// sightings is everything that was seen of a key that only holds text. There,
// an observer names the whole value. An Add or a refusal does not.
type sightings struct {
	sorted  []sighting // by value
	appends bool       // a value can grow, so a prefix of a sighting is seen too
	probe   *op        // sees whatever there is

	cachedLongest []sighting
}

// sightings returns nil if the key holds more than text.
func (p problem) sightings() *sightings {
	var seen sightings
	for i := range p.ops {
		o := &p.ops[i]
		switch kind := o.Input.Kind; {
		case kind.counts(), kind.versioned(), o.Output.Refusal != "":
			return nil
		case o.probes():
			seen.probe = o
		case kind == Append:
			seen.appends = true
		case !kind.overwrites():
			seen.sorted = append(seen.sorted, sighting{o.saw(), o.deadline})
		}
	}
	slices.SortFunc(seen.sorted, func(a, b sighting) int {
		return cmp.Or(strings.Compare(a.value, b.value), cmp.Compare(b.last, a.last))
	})
	seen.sorted = slices.CompactFunc(seen.sorted, func(a, b sighting) bool { return a.value == b.value })
	return &seen
}

// saw is the value that a read returned, or that a CAS found.
func (o *Operation) saw() string {
	if o.Input.Kind == CAS {
		return o.Input.Expect
	}
	return o.Output.Value
}

// find returns a sighting that value is, or can grow into.
func (s *sightings) find(value string) (sighting, bool) {
	i, found := slices.BinarySearchFunc(s.sorted, value, func(s sighting, value string) int {
		return strings.Compare(s.value, value)
	})
	if found || s.appends && i < len(s.sorted) && strings.HasPrefix(s.sorted[i].value, value) {
		return s.sorted[i], true
	}
	return sighting{}, false
}

// lastSeen returns the last instant at which the write's value could have been
// seen, or else one before its call.
func (s *sightings) lastSeen(write op, b budget) int64 {
	if !s.appends {
		if at, ok := s.find(write.Input.Value); ok {
			return at.last
		}
		return math.MinInt64
	}
	for _, at := range s.longest() {
		if at.last < write.call {
			break
		}
		if !b.spend(cost(at.value)) || strings.Contains(at.value, write.Input.Value) {
			return at.last
		}
	}
	return math.MinInt64
}

// longest returns the sightings that are no prefix of another, latest first.
// Each takes over the instants of its prefixes.
func (s *sightings) longest() []sighting {
	if s.cachedLongest != nil {
		return s.cachedLongest
	}
	var longest []sighting
	for _, next := range s.sorted {
		if n := len(longest) - 1; n >= 0 && strings.HasPrefix(next.value, longest[n].value) {
			longest[n] = sighting{next.value, max(next.last, longest[n].last)}
		} else {
			longest = append(longest, next)
		}
	}
	slices.SortStableFunc(longest, func(a, b sighting) int { return cmp.Compare(b.last, a.last) })
	s.cachedLongest = longest
	return longest
}

// tightened moves the deadline of each optional write up to the last instant at
// which it could have been seen, and drops the write if that is before its call.
func (p problem) tightened(b budget) problem {
	if p.countOptional() == 0 {
		return p
	}
	seen := p.sightings()
	if seen == nil {
		return p
	}
	tight := problem{start: p.start, ops: make([]op, 0, len(p.ops))}
	for _, o := range p.ops {
		if o.optional {
			last := seen.lastSeen(o, b)
			if seen.probe != nil {
				last = max(last, seen.probe.deadline)
			}
			o.deadline = min(o.deadline, last)
		}
		if o.call <= o.deadline {
			tight.ops = append(tight.ops, o)
		}
	}
	return tight
}

// cost is the number of steps charged for one pass over a value.
func cost(value string) int {
	const bytesPerStep = 512
	return 1 + len(value)/bytesPerStep
}

// likeness is equal for optional operations that can stand in for one another.
type likeness struct {
	input    Input
	answer   Output
	deadline int64
	unseen   bool
}

// likenesses returns the function that tells an optional op's likeness. Puts at
// one version whose values nobody read are alike: each only raises the version.
func (p problem) likenesses() func(op) likeness {
	read, probed := map[state]bool{}, false
	for _, o := range p.ops {
		probed = probed || o.probes()
		if o.Input.Kind == GetVersioned {
			read[o.leaves()] = true
		}
	}
	return func(o op) likeness {
		like := likeness{input: o.Input, deadline: o.deadline}
		if o.checked {
			like.answer = o.Output
		}
		if o.Input.Kind == PutVersioned && !probed && !read[state{value: o.Input.Value, version: o.Input.Version + 1}] {
			like.input.Value, like.unseen = "", true
		}
		return like
	}
}

// excusing returns an easier problem with no optional operations, in which an
// observer may see any value that an optional write could have put there, as
// often as it likes. It returns false for a key whose values build on each other.
func (p problem) excusing() (problem, bool) {
	if seen := p.sightings(); seen == nil || seen.appends || seen.probe != nil {
		return problem{}, false
	}
	firstOffered := map[string]int64{}
	for _, o := range slices.Backward(p.ops) {
		if o.optional {
			firstOffered[o.Input.Value] = o.call
		}
	}
	easier := problem{start: p.start}
	for _, o := range p.ops {
		if !o.optional {
			call, offered := firstOffered[o.saw()]
			o.excused = o.observes() && offered && call <= o.deadline
			easier.ops = append(easier.ops, o)
		}
	}
	return easier, true
}
