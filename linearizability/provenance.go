package linearizability

import (
	"slices"
)

// A writer is the position of a write in its problem, or one of these.
const (
	several = -1 - iota // more than one write has the value
	nobody              // no write has
	initial             // the key held it at the start
)

// vocabulary is some writes of a text key, by the value that they write.
type vocabulary struct {
	writers map[string]int
	lengths []int // of those values
}

// vocabularies returns the writes that replace the value, and those that extend it.
func (p problem) vocabularies() (overwrites, appends vocabulary) {
	overwrites.writers, appends.writers = make(map[string]int, len(p.ops)/2), map[string]int{}
	for i := range p.ops {
		switch in := &p.ops[i].Input; {
		case in.Kind == Append && in.Value != "":
			appends.add(in.Value, i)
		case in.Kind.overwrites() || in.Kind == CAS:
			overwrites.add(in.Value, i)
		}
	}
	overwrites.add(p.start.value, initial)
	return overwrites, appends
}

func (v *vocabulary) add(value string, writer int) {
	if _, taken := v.writers[value]; taken {
		writer = several
	}
	v.writers[value] = writer
	if i, known := slices.BinarySearch(v.lengths, len(value)); !known {
		v.lengths = slices.Insert(v.lengths, i, len(value))
	}
}

// eachPrefix visits the writer of each value that text begins with.
func (v *vocabulary) eachPrefix(text string, visit func(length, writer int)) {
	for _, length := range v.lengths {
		if length > len(text) {
			return
		}
		if writer, ok := v.writers[text[:length]]; ok {
			visit(length, writer)
		}
	}
}

// spelling says how a prefix of a value can have come about.
type spelling struct {
	ways   int  // counted up to 2
	writer int  // of its last part, in the last way found
	from   int  // where that part begins, or -1 if it replaced everything
	traced bool // chains.traceParts has been here
}

// spell extends table with a spelling for each prefix of value, by length. It
// returns false if the budget ran out.
func spell(value string, overwrites, appends vocabulary, table []spelling, b budget) ([]spelling, bool) {
	table = append(table, make([]spelling, len(value)+1)...)
	reach := func(end, ways, writer, from int) {
		table[end] = spelling{ways: min(2, table[end].ways+ways), writer: writer, from: from}
	}
	overwrites.eachPrefix(value, func(length, writer int) { reach(length, 1, writer, -1) })
	for from := range len(value) {
		if ways := table[from].ways; ways > 0 {
			if !b.spend(len(appends.lengths)) {
				return table, false
			}
			appends.eachPrefix(value[from:], func(length, writer int) { reach(from+length, ways, writer, from) })
		}
	}
	return table, b.spend(cost(value))
}

// traceReads sets move.reader. If a value can be spelled in one way only, each
// write that alone supplies a part of it must run, and stay, until that read.
// It returns false if some value cannot be spelled at all.
func (s *search) traceReads(p problem) (spellable bool) {
	if s.seen == nil || p.start.form != exact {
		return true
	}
	overwrites, appends := p.vocabularies()
	spellable = true
	var spellings []spelling
	for _, read := range s.required {
		if !read.observes() || read.probes() || read.excused {
			continue
		}
		var afforded bool
		value := read.saw()
		if spellings, afforded = spell(value, overwrites, appends, spellings[:0], s.budget); !afforded {
			break
		}
		spellable = spellable && spellings[len(value)].ways > 0
		for end := len(value); end >= 0 && spellings[end].ways == 1; end = spellings[end].from {
			if writer := spellings[end].writer; writer >= 0 && &s.moves[writer] != read {
				s.moves[writer].reader = calledLater(s.moves[writer].reader, read)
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
	possible = s.traceReads(p)
	firmer = problem{p.start, slices.Clone(p.ops)}
	for i, m := range s.moves {
		if o := &firmer.ops[i]; o.optional && o.Input.Kind == Append && m.reader != nil {
			o.optional, o.deadline = false, min(o.deadline, m.reader.deadline)
			possible = possible && o.call <= o.deadline
		}
	}
	return firmer, possible
}

// calledLater treats nil as the earliest.
func calledLater(a, b *move) *move {
	if a == nil || b != nil && b.call > a.call {
		return b
	}
	return a
}
