package linearizability

import (
	"cmp"
	"math"
	"slices"
	"strings"
)

// When each answer names the writes that made it, no search is needed (Gibbons
// and Korach, 1997). An overwrite, the writes that built on it and the reads of
// each form a block. Nothing else can run inside a block, and the answers give
// the order within it. All that is left is to sort the blocks.

// link is what the answers say of one operation's neighbours in its block.
type link struct {
	next     int  // the write that built on this one, or nobody
	reader   int  // the first read of this write, or the next read after this one
	follows  bool // it is not the first of its block
	observed bool // some answer holds its effect, so it ran
}

// chains is a link for each operation of a problem, and a last one for its start.
type chains []link

// directly decides a problem without a search. The verdict is Inconclusive if
// some answer does not name its writes.
func (p problem) directly(b budget) finding {
	var appends, swaps bool
	for i := range p.ops {
		o := &p.ops[i]
		kind := o.Input.Kind
		if kind.counts() || kind.versioned() || o.Output.Refusal != "" || o.probes() || kind == Append && o.Input.Value == "" {
			return finding{}
		}
		appends, swaps = appends || kind == Append, swaps || kind == CAS
	}
	if appends && swaps || p.start.form != exact {
		return finding{}
	}

	c := make(chains, len(p.ops)+1)
	for i := range c {
		c[i] = link{next: nobody, reader: nobody}
	}
	trace := c.traceWholeValues
	if appends {
		trace = c.traceParts
	}
	writers, found := trace(p, b)
	if writers == nil {
		return found
	}
	for i, writer := range slices.Backward(writers) {
		if p.ops[i].Input.Kind.reads() {
			c[i].follows, c[i].reader, c.of(writer).reader = true, c.of(writer).reader, i
		}
	}
	b.spend(len(p.ops))
	return c.order(p)
}

func (c chains) of(writer int) *link {
	if writer == initial {
		return &c[len(c)-1]
	}
	return &c[writer]
}

// join notes that one write ran next after another. It returns false if the
// answers have given either of them a different neighbour.
func (c chains) join(first, second int) bool {
	if c.of(first).next == nobody && !c[second].follows {
		c.of(first).next, c[second].follows = second, true
	}
	return c.of(first).next == second
}

func noOrderPast(o *op) finding { return finding{verdict: NotLinearizable, stuck: o.deadline} }

// traceWholeValues links the writes of a key without appends, and returns the
// write that each observer saw. If it cannot, it returns nil and a finding.
func (c chains) traceWholeValues(p problem, _ budget) ([]int, finding) {
	overwrites, _ := p.vocabularies()
	writers := make([]int, len(p.ops))
	for i := range p.ops {
		if !p.ops[i].observes() {
			continue
		}
		// An unknown CAS whose value was seen has run, and so has seen a value too.
		for at := i; at >= 0 && !p.ops[at].Input.Kind.overwrites() && !c[at].follows; at = writers[at] {
			writer, written := overwrites.writers[p.ops[at].saw()]
			switch {
			case writer == several:
				return nil, finding{}
			case !written, p.ops[at].Input.Kind == CAS && !c.join(writer, at):
				return nil, noOrderPast(&p.ops[i])
			}
			writers[at], c.of(writer).observed = writer, true
		}
	}
	return writers, finding{}
}

// traceParts does the same for a key with appends. In descending order, a value
// comes after the longer ones that begin with it, and needs no spelling of its own.
func (c chains) traceParts(p problem, b budget) ([]int, finding) {
	var reads []int
	for i := range p.ops {
		if p.ops[i].Input.Kind.reads() {
			reads = append(reads, i)
		}
	}
	slices.SortFunc(reads, func(a, b int) int {
		return cmp.Or(strings.Compare(p.ops[b].Output.Value, p.ops[a].Output.Value), cmp.Compare(a, b))
	})

	overwrites, appends := p.vocabularies()
	writers := make([]int, len(p.ops))
	var spelled string
	var table []spelling
	for _, i := range reads {
		value := p.ops[i].Output.Value
		if table == nil || !strings.HasPrefix(spelled, value) {
			var afforded bool
			if table, afforded = spell(value, overwrites, appends, table[:0], b); !afforded {
				return nil, finding{}
			}
			spelled = value
		}
		if table[len(value)].ways == 0 {
			return nil, noOrderPast(&p.ops[i])
		}
		writers[i] = table[len(value)].writer
		for part := &table[len(value)]; !part.traced; part = &table[part.from] {
			if part.ways > 1 || part.writer == several || part.from >= 0 && table[part.from].writer == several {
				return nil, finding{}
			}
			part.traced, c.of(part.writer).observed = true, true
			if part.from < 0 {
				break
			}
			if !c.join(table[part.from].writer, part.writer) {
				return nil, noOrderPast(&p.ops[i])
			}
		}
	}
	return writers, finding{}
}

// each visits the operations of the block that begins with first, in order.
func (c chains) each(first int, visit func(position int)) {
	for write := first; write != nobody; write = c.of(write).next {
		if write != initial {
			visit(write)
		}
		for read := c.of(write).reader; read != nobody; read = c[read].reader {
			visit(read)
		}
	}
}

// order sorts the blocks, and holds the result to the clock. A block cannot begin
// after its first return, nor end before its last call. If those two are in that
// order, it needs all the time between them, and otherwise one instant will do.
// Each takes the earliest time that it can, which leaves the most to the others.
func (c chains) order(p problem) finding {
	type block struct {
		first      int
		begin, end int64
	}
	blocks := make([]block, 1, 1+len(p.ops)/2)
	blocks[0].first = initial
	for first := range p.ops {
		// An append that nobody saw can run between any two blocks, as a put can.
		if c[first].follows || p.ops[first].optional && !c[first].observed {
			continue
		}
		firstReturn, lastCall := int64(never), int64(math.MinInt64)
		c.each(first, func(i int) { firstReturn, lastCall = min(firstReturn, p.ops[i].deadline), max(lastCall, p.ops[i].call) })
		blocks = append(blocks, block{first, min(firstReturn, lastCall), lastCall})
	}
	slices.SortFunc(blocks[1:], func(a, b block) int {
		return cmp.Or(cmp.Compare(a.begin, b.begin), cmp.Compare(a.end, b.end), cmp.Compare(a.first, b.first))
	})

	order, placed := make([]op, 0, len(p.ops)), make([]bool, len(p.ops))
	for _, block := range blocks {
		c.each(block.first, func(i int) { order, placed[i] = append(order, p.ops[i]), true })
	}
	for i := range p.ops {
		if !placed[i] && !p.ops[i].optional { // its writes build on one another in a circle
			return noOrderPast(&p.ops[i])
		}
	}
	now := int64(math.MinInt64)
	for i := range order {
		if now = max(now, order[i].call); order[i].deadline < now {
			return finding{verdict: NotLinearizable, stuck: now}
		}
	}
	return finding{verdict: Linearizable, order: order}
}
