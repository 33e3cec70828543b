package linearizability

import (
	"slices"
	"strings"
)

// vocabulary is the writes of a text key, by the value that they write.
type vocabulary struct {
	writers map[string][]*move
	lengths []int // of those values
}

func (v *vocabulary) add(m *move) {
	if v.writers == nil {
		v.writers = map[string][]*move{}
	}
	value := m.Input.Value
	v.writers[value] = append(v.writers[value], m)
	if i, known := slices.BinarySearch(v.lengths, len(value)); !known {
		v.lengths = slices.Insert(v.lengths, i, len(value))
	}
}

// eachPrefix visits the writers of each value that text begins with.
func (v *vocabulary) eachPrefix(text string, visit func(length int, writers []*move)) {
	for _, length := range v.lengths {
		if length > len(text) {
			return
		}
		if writers := v.writers[text[:length]]; writers != nil {
			visit(length, writers)
		}
	}
}

// traceReads sets move.reader. If a value can be spelled in one way only, each
// write that alone supplies a part of it must run, and stay, until that read.
// It returns false if some value cannot be spelled at all.
func (s *search) traceReads(start state) (spellable bool) {
	if s.seen == nil || start.form != exact {
		return true
	}
	var overwrites, appends vocabulary
	for i := range s.moves {
		switch m := &s.moves[i]; {
		case m.Input.Kind == Append && m.Input.Value != "":
			appends.add(m)
		case m.Input.Kind.overwrites() || m.Input.Kind == CAS:
			overwrites.add(m)
		}
	}

	spellable = true
	var spellings []spelling
	for _, read := range s.required {
		if !read.observes() || read.probes() || read.excused {
			continue
		}
		value := read.saw()
		if !s.budget.spend(1 + len(value)/8*len(appends.lengths)) {
			break
		}
		spellings = spell(value, start.value, overwrites, appends, spellings[:0])
		spellable = spellable && spellings[len(value)].ways > 0
		for end := len(value); end >= 0 && spellings[end].ways == 1; end = spellings[end].from {
			if writers := spellings[end].writers; len(writers) == 1 && writers[0] != read {
				writers[0].reader = calledLater(writers[0].reader, read)
			}
		}
	}
	return spellable
}

// requiringWhatWasRead returns the same problem, with each optional append that
// a read cannot do without made required. It returns false if it finds on the
// way that there is no order.
func (p problem) requiringWhatWasRead(b budget) (firmer problem, possible bool) {
	s := newSearch(p, unlimited, b)
	possible = s.traceReads(p.start)
	firmer = problem{p.start, slices.Clone(p.ops)}
	for i, m := range s.moves {
		if o := &firmer.ops[i]; o.optional && o.Input.Kind == Append && m.reader != nil {
			o.optional, o.deadline = false, min(o.deadline, m.reader.deadline)
			possible = possible && o.call <= o.deadline
		}
	}
	return firmer, possible
}

// spelling says how a prefix of a value can have come about.
type spelling struct {
	ways    int     // counted up to 2
	writers []*move // of its last part, in the last way found
	from    int     // where that part begins, or -1 if it replaced everything
}

// spell extends table with a spelling for each prefix of value, by length.
func spell(value, start string, overwrites, appends vocabulary, table []spelling) []spelling {
	table = append(table, make([]spelling, len(value)+1)...)
	reach := func(end, ways int, writers []*move, from int) {
		table[end] = spelling{ways: min(2, table[end].ways+ways), writers: writers, from: from}
	}
	if strings.HasPrefix(value, start) {
		reach(len(start), 1, nil, -1)
	}
	overwrites.eachPrefix(value, func(length int, writers []*move) { reach(length, 1, writers, -1) })
	for from := range len(value) {
		if ways := table[from].ways; ways > 0 {
			appends.eachPrefix(value[from:], func(length int, writers []*move) { reach(from+length, ways, writers, from) })
		}
	}
	return table
}

// calledLater treats nil as the earliest.
func calledLater(a, b *move) *move {
	if a == nil || b != nil && b.call > a.call {
		return b
	}
	return a
}
