package plan

import (
	"math/rand/v2"
	"slices"

	"github.com/raftlab/raftlab/lab/internal/choice"
)

// longestEpisode bounds the plans that are drawn.
const longestEpisode = 48

var (
	level = Plan{{Action: Level}}
	five  = Plan{{Action: Five}}
	// closing asks two servers to stand by what the three have committed.
	closing = Plan{{Survive, []string{"leader"}}}
)

// Deal returns the plan of one run out of several. Between them the runs play
// every opening once. Each then adds some episodes that are drawn afresh.
// If any openings need five servers, the last run is theirs. A run has room for
// only one of those that come first.
func (s Space) Deal(dice *rand.Rand, run, runs, drawn int) (p Plan) {
	patterns := slices.Concat(s.onThree, s.compacted)
	if len(s.onFive) > 0 {
		if runs--; run == runs {
			p, patterns, run, runs = five, s.onFive, 0, 1
		}
	}
	if first := expandAll(s.first); p == nil && run < len(first) {
		p = slices.Concat(first[run], closing)
	}
	for i, opening := range expandAll(patterns) {
		if i%runs == run {
			p = slices.Concat(p, level, opening, closing)
		}
	}
	for range drawn {
		p = slices.Concat(p, s.episode(dice, p.Servers()))
	}
	return p
}

// Fresh draws a whole plan, of one episode.
func (s Space) Fresh(dice *rand.Rand) Plan {
	if choice.OneIn(dice, 4) {
		return slices.Concat(five, s.episode(dice, 5))
	}
	if len(s.first) > 0 && choice.OneIn(dice, 8) {
		return s.Vary(dice, slices.Concat(pick(dice, s.first...), s.ending(dice)))
	}
	return s.episode(dice, 3)
}

// episode draws a few steps that begin with level logs.
func (s Space) episode(dice *rand.Rand, servers int) Plan {
	if choice.OneIn(dice, 3) {
		return slices.Concat(level, s.draw(dice, 4+dice.IntN(10)), s.ending(dice))
	}
	return s.Vary(dice, slices.Concat(level, s.opening(dice, servers), s.draw(dice, dice.IntN(4)), s.ending(dice)))
}

func (s Space) opening(dice *rand.Rand, servers int) Plan {
	patterns := s.onThree
	if len(s.compacted) > 0 && choice.OneIn(dice, 4) {
		patterns = s.compacted
	}
	if servers == 5 {
		patterns = slices.Concat(patterns, s.onFive)
	}
	return pick(dice, patterns...)
}

func (s Space) ending(dice *rand.Rand) Plan {
	last := pick(dice, "survive.leader|leader|a|b|c")
	if len(s.afterwards) == 0 {
		return last
	}
	return slices.Concat(last, pick(dice, s.afterwards...))
}

// pick gives each pattern the same chance, however many plans it stands for.
func pick(dice *rand.Rand, patterns ...string) Plan {
	return choice.Pick(dice, expand(choice.Pick(dice, patterns...))...)
}

func (s Space) draw(dice *rand.Rand, steps int) (p Plan) {
	for range steps {
		p = append(p, pick(dice, s.steps...)...)
	}
	return p
}

// Vary returns a plan that begins as p does, and from some step on goes differently.
func (s Space) Vary(dice *rand.Rand, p Plan) Plan {
	at := 1 + dice.IntN(len(p))
	prefix, rest := p[:at], p[at:]
	switch way := dice.IntN(6); {
	case way == 0 || len(rest) == 0:
		rest = slices.Concat(s.draw(dice, 1+dice.IntN(6)), s.ending(dice))
	case way == 1:
		rest = rest[1:]
	case way == 2:
		rest = slices.Concat(Plan{reworded(dice, rest[0])}, rest[1:])
	case way == 3: // with no Level between, so that the opening starts from this state
		rest = slices.Concat(s.opening(dice, p.Servers()), s.ending(dice))
	default:
		rest = slices.Concat(s.draw(dice, 1+dice.IntN(2)), rest)
	}
	varied := slices.Concat(prefix, rest)
	return varied[:min(len(varied), longestEpisode)]
}

func reworded(dice *rand.Rand, step Step) Step {
	if step.Words = slices.Clone(step.Words); len(step.Words) > 0 {
		i := dice.IntN(len(step.Words))
		step.Words[i] = choice.Pick(dice, parameters[step.Action][i]...)
	}
	return step
}
