package linearizability

import (
	"cmp"
	"fmt"
	"math"
	"slices"
)

// The budgets that zero Options stand for.
const (
	DefaultSteps  = 100_000_000
	DefaultMemory = 256 << 20
)

// Options adjusts a check. The zero value is right for most.
type Options struct {
	// Initial is what every key holds at first. If it is not empty, a versioned
	// key holds it at version 1.
	Initial string
	// Steps bounds the search of each key, in steps of the model.
	Steps int64
	// Memory bounds the bytes that the search holds, as estimated from counts.
	Memory int64
	// Progress, if set, is called about once in a million steps, never
	// concurrently, and not after Check has returned.
	Progress func(Progress)
}

// Progress is how far a check has come.
type Progress struct {
	Key           string // being searched
	Decided, Keys int
	Steps         int64
}

// Check judges a history. Keys are independent, so it judges each on its own.
// Of several violations it reports the first to return. A history that is
// malformed, such as by a return before its call, is Inconclusive.
func Check(h History, opts Options) Result {
	c := checker{history: h, opts: opts}
	c.opts.Steps, c.opts.Memory = cmp.Or(opts.Steps, DefaultSteps), cmp.Or(opts.Memory, DefaultMemory)
	c.meter = meter{nextReport: progressInterval, report: c.reportProgress}
	result := c.check()
	result.Steps, result.operations = c.meter.steps, len(h)
	return result
}

type checker struct {
	history  History
	opts     Options
	meter    meter
	progress Progress
}

// key is one key's share of a history.
type key struct {
	name        string
	indexes     []int // into the history; once decided, of those that ran, in the order found
	decided     bool
	outOfMemory bool
}

func (c *checker) check() Result {
	keys, err := splitByKey(c.history)
	if err != nil {
		return Result{obstacle: err.Error()}
	}
	c.progress.Keys = len(keys)

	// Every key gets a brief look before any gets its whole budget, so that a
	// hard key does not hold up the news of an easy violation.
	undecided := slices.Clone(keys)
	for _, briefly := range []bool{true, false} {
		var harder []*key
		for _, k := range undecided {
			c.progress.Key = k.name
			p, b, before := c.problem(k), c.budget(), c.meter.steps
			if briefly {
				b = b.brief(p)
			}
			switch found := p.decide(b); found.verdict {
			case NotLinearizable:
				return c.rejection(c.earliest(c.locate(k, p, found, c.meter.steps-before), keys))
			case Linearizable:
				k.decided, k.indexes = true, appendIndexes(k.indexes[:0], found.order)
				c.progress.Decided++
			case Inconclusive:
				k.outOfMemory = found.outOfMemory
				harder = append(harder, k)
			}
		}
		undecided = harder
	}
	if len(undecided) > 0 {
		return c.outOfBudget(undecided)
	}
	return Result{Verdict: Linearizable, Order: interleave(c.history, keys)}
}

// splitByKey returns the keys in the order of their first use.
func splitByKey(h History) ([]*key, error) {
	var keys []*key
	byName := map[string]*key{}
	for i := range h {
		o := &h[i]
		k := byName[o.Input.Key]
		if k == nil {
			k = &key{name: o.Input.Key}
			byName[k.name], keys = k, append(keys, k)
		}
		k.indexes = append(k.indexes, i)

		var flaw string
		switch outcome := o.Output.Outcome; {
		case !o.Input.Kind.valid():
			flaw = fmt.Sprintf("is of the unknown kind %q", o.Input.Kind)
		case outcome != OK && outcome != Failed && outcome != Unknown:
			flaw = fmt.Sprintf("has the unknown outcome %q", outcome)
		case outcome == OK && o.Return < o.Call:
			flaw = "returns before its call"
		case o.Input.Kind.versioned() != h[k.indexes[0]].Input.Kind.versioned():
			flaw = "mixes versioned and plain operations on one key"
		default:
			continue
		}
		return nil, fmt.Errorf("the history is malformed: %s %s", place(i, o), flaw)
	}
	return keys, nil
}

// problem leaves out what says nothing: failures, and reads with no answer.
func (c *checker) problem(k *key) problem {
	p := problem{start: state{value: c.opts.Initial}, ops: make([]op, 0, len(k.indexes))}
	if c.opts.Initial != "" && c.history[k.indexes[0]].Input.Kind.versioned() {
		p.start.version = 1
	}
	for _, i := range k.indexes {
		o := newOp(c.history, i)
		if o.Output.Outcome == OK || o.Output.Outcome == Unknown && o.mayWrite() {
			p.ops = append(p.ops, o)
		}
	}
	slices.SortStableFunc(p.ops, byCall)
	return p
}

func (c *checker) budget() budget {
	return budget{meter: &c.meter, limit: math.MaxInt64, memory: c.opts.Memory}.atMost(c.opts.Steps)
}

func (c *checker) reportProgress() {
	if c.opts.Progress != nil {
		c.progress.Steps = c.meter.steps
		c.opts.Progress(c.progress)
	}
}

func (c *checker) outOfBudget(keys []*key) Result {
	limit := fmt.Sprintf("%d steps", c.opts.Steps)
	if keys[0].outOfMemory {
		limit = fmt.Sprintf("%.4g MiB of memory", float64(c.opts.Memory)/(1<<20))
	}
	result := Result{obstacle: fmt.Sprintf("the search of key %s ran out of its budget of %s", clip(keys[0].name, 0), limit)}
	for _, k := range keys {
		result.Undecided = append(result.Undecided, k.name)
	}
	return result
}

func appendIndexes(indexes []int, ops []op) []int {
	for _, o := range ops {
		indexes = append(indexes, o.index)
	}
	return indexes
}
