// Package check holds one Raft group to the rules of the paper.
//
// Each rule has a file, in which a small type reads the group's events and says
// when one of them breaks the rule. It knows nothing of clusters, goroutines or
// time, so it can be tested on a list of events.
package check

import (
	"slices"
	"time"

	"github.com/raftlab/raftlab/lab/record"
)

// Patience is how long a sound majority gets for anything. The course gives
// 10 s. This allows for a call that takes 7 s to fail and then for a string
// of split votes with the slowest timeouts, 1.5 s.
const Patience = 30 * time.Second

// checker judges one rule.
type checker interface {
	// observe takes the next event, before the group's facts have taken it.
	observe(g *Group, e *record.Event)
}

// definition is a rule, and what checks it.
type definition struct {
	record.Rule
	reads []record.Kind
	start func() checker
}

// definitions is filled by the rules' files, in the order of their names.
var definitions []definition

func define(rule record.Rule, start func() checker, reads ...record.Kind) {
	definitions = append(definitions, definition{rule, reads, start})
}

// Rules returns all the rules.
func Rules() []record.Rule {
	var rules []record.Rule
	for _, d := range definitions {
		rules = append(rules, d.Rule)
	}
	return rules
}

// Options say what a group's contract tolerates.
type Options struct {
	// Reapply makes it a warning, and no failure, to apply an index again.
	Reapply bool
}

// Group checks the events of one group's servers.
type Group struct {
	Facts
	options   Options
	readers   map[record.Kind][]checker
	evaluated []string
	breaches  []*record.Check
}

// NewGroup returns the checks of a group that has done nothing yet.
func NewGroup(members []string, options Options) *Group {
	g := &Group{Facts: newFacts(members), options: options, readers: map[record.Kind][]checker{}}
	for _, d := range definitions {
		c := d.start()
		for _, kind := range d.reads {
			g.readers[kind] = append(g.readers[kind], c)
		}
	}
	return g
}

// Observe takes the next event of the run, and returns the breaches that it
// shows. It keeps no pointer to the event.
func (g *Group) Observe(e *record.Event) []*record.Check {
	g.breaches = nil
	if g.concerns(e) {
		for _, c := range g.readers[e.Kind] {
			c.observe(g, e)
		}
		g.observe(e)
	}
	return g.breaches
}

// Evaluated names the rules that have had an event to judge. Of any other,
// nothing can be said.
func (g *Group) Evaluated() []string { return slices.Sorted(slices.Values(g.evaluated)) }

func (g *Group) evaluate(rule record.Rule) {
	if !slices.Contains(g.evaluated, rule.Name) {
		g.evaluated = append(g.evaluated, rule.Name)
	}
}

func (g *Group) report(breach *record.Check, evidence ...record.Clue) {
	breach.Evidence = InOrder(evidence)
	g.breaches = append(g.breaches, breach)
}
