package plan

import (
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/raftlab/raftlab/lab/internal/choice"
)

// longestEpisode bounds the plans that are drawn.
const longestEpisode = 40

var level = Plan{{Action: Level}}

// Deal returns the plan of one run out of several. Between them the runs play
// every opening once. Each then adds some episodes that are drawn afresh.
func (s Space) Deal(dice *rand.Rand, run, runs, drawn int) (p Plan) {
	for i, opening := range s.Openings() {
		if i%runs == run {
			p = slices.Concat(p, level, opening, closing(dice))
		}
	}
	for range drawn {
		p = append(p, s.Episode(dice)...)
	}
	return p
}

// Episode draws a short plan that begins with level logs.
func (s Space) Episode(dice *rand.Rand) Plan {
	if choice.OneIn(dice, 3) {
		return slices.Concat(level, s.draw(dice, 4+dice.IntN(10)), closing(dice))
	}
	opening := choice.Pick(dice, expand(choice.Pick(dice, s.openings...))...)
	return s.Vary(dice, slices.Concat(level, opening, s.draw(dice, dice.IntN(4)), closing(dice)))
}

// closing asks two servers to stand by what the three have committed.
func closing(dice *rand.Rand) Plan { return choice.Pick(dice, expand("survive.a|a|a|b|c")...) }

func (s Space) draw(dice *rand.Rand, steps int) (p Plan) {
	for range steps {
		p = append(p, choice.Pick(dice, expandStep(strings.Split(choice.Pick(dice, s.steps...), "."))...))
	}
	return p
}

// Vary returns a plan that begins as p does, and from some step on goes differently.
func (s Space) Vary(dice *rand.Rand, p Plan) Plan {
	at := 1 + dice.IntN(len(p))
	prefix, rest := p[:at], p[at:]
	switch way := dice.IntN(6); {
	case way == 0 || len(rest) == 0:
		rest = slices.Concat(s.draw(dice, 1+dice.IntN(6)), closing(dice))
	case way == 1:
		rest = rest[1:]
	case way == 2:
		rest = slices.Concat(Plan{reworded(dice, rest[0])}, rest[1:])
	case way == 3: // with no Level between, so that the opening starts from this state
		rest = slices.Concat(choice.Pick(dice, s.Openings()...), closing(dice))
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
