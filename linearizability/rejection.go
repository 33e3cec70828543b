package linearizability

import "slices"

// fault is the first wrong answer on one key.
type fault struct {
	key   *key
	wrong op
	each  int64 // steps for one experiment, which is about as hard as the verdict was
}

// locate finds the fault of a problem that took so many steps to refute.
func (c *checker) locate(k *key, p problem, found finding, took int64) fault {
	b := c.budget()
	each := b.brief(p).left() + 2*took
	return fault{k, p.firstWrong(found, b, each), each}
}

// earliest returns f, unless another key went wrong before it. A key that is
// hard to decide does not get to hold up the news.
func (c *checker) earliest(f fault, keys []*key) fault {
	for _, k := range keys {
		if k == f.key || k.decided {
			continue
		}
		c.progress.Key = k.name
		p, b, before := c.problem(k).asOf(f.wrong), c.budget(), c.meter.steps
		if found := p.decide(b.atMost(b.brief(p).left() + f.each)); found.verdict == NotLinearizable {
			f = c.locate(k, p, found, c.meter.steps-before)
		}
	}
	return f
}

// rejection explains a fault. It has a budget of its own: running out of that
// makes the explanation longer or vaguer, and leaves the verdict alone.
func (c *checker) rejection(f fault) Result {
	c.progress.Key = f.key.name
	p, b := c.problem(f.key), c.budget()
	sofar := p.asOf(f.wrong)
	core := sofar.core(f.wrong, b.half())
	if len(core) == 1 && len(sofar.sources(f.wrong)) <= 1 { // wrong in itself, but a reader wants to see what was right
		core = append(sofar.lastWriteBefore(f.wrong), core...)
	}

	var failed []op
	for _, i := range f.key.indexes {
		if o := newOp(c.history, i); o.Output.Outcome == Failed && o.mayWrite() {
			failed = append(failed, o)
		}
	}
	possible, all := sofar.otherAnswers(f.wrong, b.half(), f.each)
	fits := p.diagnose(f.wrong, core, failed, b, f.each)
	for _, fit := range fits {
		if !indexSet(core)[fit.blamed.index] {
			core = append(core, fit.blamed)
		}
	}

	violation := &Violation{
		Key: f.key.name, Culprit: f.wrong.index, Possible: possible, PossibleIsComplete: all,
		neverWritten: sofar.neverWritten(f.wrong), operations: map[int]Operation{},
	}
	for _, fit := range fits {
		violation.suspects = append(violation.suspects, suspect{fit.pattern, fit.blamed.index})
	}
	if len(fits) == 1 {
		violation.Pattern = fits[0].pattern
	}
	counterexample := appendIndexes(nil, p.withSources(core))
	slices.Sort(counterexample)
	for _, i := range counterexample {
		violation.operations[i] = c.history[i]
	}
	return Result{Verdict: NotLinearizable, Witness: counterexample, Violation: violation}
}
