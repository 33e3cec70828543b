package play

import (
	"fmt"
	"strings"

	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/lab/record"
)

var goalRule = lab.Rule{Name: "Goal"}

// goal is an expectation that is held to the end of the run, wherever its line stands.
type goal struct {
	text   string
	expect action
}

func (p *parser) declareGoal() {
	if p.repeats > 1 {
		p.Failf("a goal cannot be repeated")
	}
	words := strings.SplitN(p.Text, " ", 2)
	p.script.goals = append(p.script.goals, goal{words[len(words)-1], parseExpect(p)})
}

// checkGoals gives each goal one check, which says what stands in its way.
func (pl *player) checkGoals(goals []goal) {
	for _, g := range goals {
		check := &record.Check{Status: record.Pass, Rule: goalRule.Name, Detail: g.text, Seen: record.Pair{Key: g.text}}
		pl.judge = func(what, want, got string) {
			if want != got && check.Status == record.Pass {
				check.Status, check.Seen.Value = record.Fail, what+": "+got
				check.Detail = fmt.Sprintf("%s is not met (%s)", g.text, check.Seen.Value)
			}
		}
		g.expect(pl)
		pl.report(check)
	}
}

// warnUnlessHeld is how a script "with soft-expects" takes an expectation.
func (pl *player) warnUnlessHeld(what, want, got string) {
	check := held(what, got)
	if want != got {
		check.Status, check.Detail = record.Warn, fmt.Sprintf("line %d: %s: wanted %s, got %s", pl.line, what, want, got)
	}
	pl.report(check)
}
