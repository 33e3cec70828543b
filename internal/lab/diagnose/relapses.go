package diagnose

import (
	"maps"
	"slices"
)

// relapses returns the writes that take back what figure 2 says must stay: a vote within its term, and the commit index.
func (j *judge) relapses() (steps []*wrongStep) {
	for _, owner := range slices.Sorted(maps.Keys(j.processes)) {
		p := j.processes[owner]
		j.turnTo(p.name)
		for i, t := range p.transitions {
			before, after := t.before, p.settled(i)
			// To forget a vote for a candidate that lost does no harm.
			winner := j.leaders[before.term]
			forgets := func(s *state) bool { return s.term == before.term && s.vote != before.vote }
			falls := func(s *state) bool { return s.commit != unknown && s.commit < before.commit }
			switch {
			case after == nil:
			case winner != nil && before.vote == j.indexOf(winner.name) && forgets(t.after) && forgets(after):
				steps = append(steps, j.wrongWrite(voteForgotten, t, votePart).say("%s forgot its vote for %s, within term %d", p.name, winner.name, before.term))
			case falls(t.after) && falls(after):
				steps = append(steps, j.wrongWrite(goesBack, t, commitPart).
					say("%s lowered its %s from %d to %d", p.name, j.name(commitPart), before.commit, t.after.commit))
			}
		}
	}
	return steps
}

// settled returns the state once the goroutine that made transition number i has finished that piece of work.
// It may, for example, clear the vote first and raise the term next. The state is nil if the server did nothing later.
func (p *process) settled(i int) *state {
	last := p.transitions[i]
	for _, t := range p.transitions[i+1:] {
		isSameWork := t.last().At-last.last().At <= lingering || t.cause() != nil && t.cause() == last.cause()
		if !isSameWork {
			break
		}
		if t.last().Goroutine == last.last().Goroutine {
			last = t
		}
	}
	if p.lastStep().At-last.last().At <= lingering {
		return nil
	}
	return last.after
}
