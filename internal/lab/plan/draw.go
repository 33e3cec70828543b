package plan

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/raftlab/raftlab/internal/lab/choice"
	"github.com/raftlab/raftlab/lab/script"
)

// longestEpisode bounds the plans that are drawn.
const longestEpisode = 48

// drawing draws steps for a cluster of some size.
type drawing struct {
	*Space
	dice    *rand.Rand
	servers int
}

// Deal returns the plan of one run out of several. The first runs each begin with
// a script of the corpus. All go on with so many episodes, which are drawn afresh.
func (s *Space) Deal(dice *rand.Rand, run, episodes int) (p Plan) {
	if run < len(s.Corpus()) {
		p = s.Corpus()[run]
	} else {
		p = s.Fresh(dice)
	}
	for range episodes {
		p.Steps = slices.Concat(p.Steps, drawing{s, dice, p.Servers}.episode())
	}
	return p
}

// Fresh draws a whole plan, of one episode. Code often has special cases
// for a log with no entries, so half of these come before any command.
func (s *Space) Fresh(dice *rand.Rand) Plan {
	d := drawing{s, dice, cmp.Or(s.servers, choice.Pick(dice, 3, 3, 3, 5))}
	return Plan{d.servers, slices.Concat(d.pick("level", "settle"), d.episode()[1:])}
}

// Vary returns a plan that begins as p does, and from some step on goes differently.
func (s *Space) Vary(dice *rand.Rand, p Plan) Plan {
	return Plan{p.Servers, drawing{s, dice, p.Servers}.vary(p.Steps)}
}

// episode draws a few steps that begin with level logs. Most kinds of fault are off in
// any one episode, so that those which are on come often enough to meet each other.
func (d drawing) episode() []script.Step {
	steps := d.pick("level")
	for _, kind := range d.conditions {
		if choice.OneIn(d.dice, 3) {
			steps = append(steps, d.pick(kind...)...)
		}
	}
	if opening := d.opening(); opening != nil && choice.OneIn(d.dice, 3) {
		return d.vary(slices.Concat(steps, opening, d.draw(d.steps, d.dice.IntN(2)), d.ending()))
	}
	few := choice.Shuffled(d.dice, d.steps)[:min(len(d.steps), 2+d.dice.IntN(6))]
	return slices.Concat(steps, d.draw(few, 2+d.dice.IntN(6)), d.ending())
}

// opening returns the middle of a script of the corpus, or nil. Once it is varied, it has no needs.
func (d drawing) opening() []script.Step {
	plans := d.Corpus()
	if d.inherited != nil && choice.OneIn(d.dice, 3) {
		plans = d.inherited()
	}
	plans = slices.DeleteFunc(slices.Clone(plans), func(p Plan) bool { return p.Servers > d.servers })
	if len(plans) == 0 {
		return nil
	}
	steps := slices.Clone(choice.Pick(d.dice, plans...).Steps)
	return slices.DeleteFunc(steps[1:len(steps)-1], func(step script.Step) bool { return script.KindOf(step) == string(script.Need) })
}

func (d drawing) ending() []script.Step {
	if d.servers == 1 {
		return nil
	}
	// Without the leader, a lost entry shows. With it, whatever it wrongly remembers of the others.
	// And a server that has fallen behind must not win, even if it stands first.
	last := d.pick("survive without {leader,a,b,c}", "survive without leader", "{elect c with b; survive without a,elect b with c; survive without a}", "")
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
	case way == 3: // with no level between, so that the opening starts from this state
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
