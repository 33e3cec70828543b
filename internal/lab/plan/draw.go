package plan

import (
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/raftlab/raftlab/internal/lab/choice"
	"github.com/raftlab/raftlab/lab/script"
)

// longestEpisode bounds the plans that are drawn.
const longestEpisode = 48

// closing asks two servers to stand by what the three have committed.
const closing = "; survive without leader"

// drawing draws steps for a cluster of some size.
type drawing struct {
	*Space
	dice    *rand.Rand
	servers int
}

// Deal returns the plan of one run out of several. Between them the runs play
// every opening once. Each then adds some episodes that are drawn afresh.
// If any openings need five servers, the last run is theirs. A run has room for
// only one of those that come first.
func (s *Space) Deal(dice *rand.Rand, run, runs, drawn int) Plan {
	p, patterns := Plan{Servers: 3}, slices.Concat(s.onThree, s.compacted)
	if len(s.onFive) > 0 {
		if runs--; run == runs {
			p.Servers, patterns, run, runs = 5, s.onFive, 0, 1
		}
	}
	if first := expand(s.first...); p.Servers == 3 && run < len(first) {
		p.Steps = Steps(p.Servers, first[run]+closing)
	}
	for i, opening := range expand(patterns...) {
		if i%runs == run {
			p.Steps = append(p.Steps, Steps(p.Servers, "level; "+opening+closing)...)
		}
	}
	for range drawn {
		p.Steps = append(p.Steps, drawing{s, dice, p.Servers}.episode()...)
	}
	return p
}

// Fresh draws a whole plan, of one episode.
func (s *Space) Fresh(dice *rand.Rand) Plan {
	d := drawing{s, dice, choice.Pick(dice, 3, 3, 3, 5)}
	if d.servers == 3 && len(s.first) > 0 && choice.OneIn(dice, 8) {
		return Plan{3, d.vary(slices.Concat(d.pick(s.first...), d.ending()))}
	}
	return Plan{d.servers, d.episode()}
}

// Vary returns a plan that begins as p does, and from some step on goes differently.
func (s *Space) Vary(dice *rand.Rand, p Plan) Plan {
	return Plan{p.Servers, drawing{s, dice, p.Servers}.vary(p.Steps)}
}

// episode draws a few steps that begin with level logs. Most kinds of fault are off in
// any one episode, so that those which are on come often enough to meet each other.
func (d drawing) episode() []script.Step {
	steps := d.pick("level")
	for i, kind := range d.conditions {
		if choice.OneIn(d.dice, 3) || i == 0 && choice.OneIn(d.dice, 2) {
			steps = append(steps, d.pick(kind...)...)
		}
	}
	if len(d.onThree) > 0 && choice.OneIn(d.dice, 2) {
		return d.vary(slices.Concat(steps, d.opening(), d.draw(d.steps, d.dice.IntN(3)), d.ending()))
	}
	few := choice.Shuffled(d.dice, d.steps)[:min(len(d.steps), 2+d.dice.IntN(6))]
	return slices.Concat(steps, d.draw(few, 2+d.dice.IntN(6)), d.ending())
}

func (d drawing) opening() []script.Step {
	patterns := d.onThree
	if len(d.compacted) > 0 && choice.OneIn(d.dice, 4) {
		patterns = d.compacted
	}
	if d.servers == 5 {
		patterns = slices.Concat(patterns, d.onFive)
	}
	return d.pick(patterns...)
}

func (d drawing) ending() []script.Step {
	// Without the leader, a lost entry shows. With it, whatever it wrongly remembers of the others.
	last := d.pick("survive without {leader,leader,a,b,c}", "survive without leader", "")
	if len(d.afterwards) == 0 {
		return last
	}
	return slices.Concat(last, d.pick(d.afterwards...))
}

// pick gives each pattern the same chance, however many texts it stands for.
func (d drawing) pick(patterns ...string) []script.Step {
	text := choice.Pick(d.dice, patterns...)
	for strings.Contains(text, "{") {
		text = choice.Pick(d.dice, expandFirst(text)...)
	}
	return Steps(d.servers, text)
}

// draw lets time pass after most of its steps.
func (d drawing) draw(patterns []string, count int) (steps []script.Step) {
	for range count {
		if steps = append(steps, d.pick(patterns...)...); !choice.OneIn(d.dice, 3) {
			steps = append(steps, d.pick(waits...)...)
		}
	}
	return steps
}

func (d drawing) vary(steps []script.Step) []script.Step {
	at := min(1+d.dice.IntN(max(len(steps), 1)), len(steps))
	prefix, rest := steps[:at], steps[at:]
	switch way := d.dice.IntN(7); {
	case way == 0 || len(rest) == 0:
		rest = slices.Concat(d.draw(d.steps, 1+d.dice.IntN(4)), d.ending())
	case way == 1:
		rest = rest[1:]
	case way == 2:
		rest = slices.Concat(d.another(rest[0]), rest[1:])
	case way == 4:
		rest = slices.Concat(d.pick(choice.Pick(d.dice, d.conditions...)...), rest)
	case way == 3 && len(d.onThree) > 0: // with no level between, so that the opening starts from this state
		rest = slices.Concat(d.opening(), d.ending())
	default:
		rest = slices.Concat(d.draw(d.steps, 1), rest)
	}
	varied := slices.Concat(prefix, rest)
	return varied[:min(len(varied), longestEpisode)]
}

// another draws a step of the same kind, if the space has one.
func (d drawing) another(step script.Step) []script.Step {
	for _, pattern := range choice.Shuffled(d.dice, slices.Concat(d.steps, waits, slices.Concat(d.conditions...))) {
		if drawn := d.pick(pattern); script.KindOf(drawn[0]) == script.KindOf(step) {
			return drawn
		}
	}
	return []script.Step{step}
}
