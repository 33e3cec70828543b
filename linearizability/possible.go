package linearizability

import (
	"cmp"
	"slices"
)

// maxPossible bounds the right answers that a violation lists.
const maxPossible = 5

// otherAnswers returns a few answers that would have been right in place of the
// wrong one, and whether they are all there are. It turns the operation into a
// probe, which accepts any answer not yet found, and asks again and again.
func (p problem) otherAnswers(wrong op, b budget, each int64) (answers []Output, all bool) {
	answers = p.evidentAnswers(wrong, b.atMost(each))
	wrong.anyAnswerBut, wrong.checked = &answers, false
	probing := p.without(wrong).with(wrong)
	for len(answers) <= maxPossible {
		found := probing.decide(b.atMost(each))
		if found.verdict != Linearizable {
			all = found.verdict == NotLinearizable && len(answers) > 0
			break
		}
		s := p.start
		for _, o := range found.order {
			var answer Output
			if s, answer = apply(s, o.Input); o.probes() {
				answers = append(answers, answer)
			}
		}
	}
	answers = answers[:min(len(answers), maxPossible)]
	slices.SortFunc(answers, func(a, b Output) int {
		return cmp.Or(cmp.Compare(a.Version, b.Version), cmp.Compare(len(a.Value), len(b.Value)),
			cmp.Compare(a.Value, b.Value), cmp.Compare(a.Refusal, b.Refusal))
	})
	return answers, all
}

// evidentAnswers returns what a read would have seen in one order of the others:
// at each place where it fits, and after each open write that the order does not
// need. On a busy key, where a probe is slow, those are more than enough.
func (p problem) evidentAnswers(read op, b budget) (answers []Output) {
	if !read.Input.Kind.reads() {
		return nil
	}
	others := p.without(read)
	found := others.directly(b)
	if found.verdict != Linearizable {
		return nil
	}
	see := func(s state) {
		if _, answer := apply(s, read.Input); len(answers) <= maxPossible && !slices.Contains(answers, answer) {
			answers = append(answers, answer)
		}
	}

	// The read fits anywhere after the last operation that returned before its call.
	earliest := len(found.order)
	for earliest > 0 && found.order[earliest-1].deadline >= read.call {
		earliest--
	}
	s := p.start
	for i, o := range found.order {
		if i >= earliest {
			see(s)
		}
		s, _ = apply(s, o.Input)
	}
	see(s)
	ran := indexSet(found.order)
	for _, o := range slices.Backward(others.ops) {
		if !ran[o.index] && len(answers) <= maxPossible {
			next, _ := apply(s, o.Input)
			see(next)
		}
	}
	return answers
}
