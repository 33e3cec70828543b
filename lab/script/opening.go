package script

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
)

// A script may open with a run that it does not direct line by line: one of the
// lab's tests, or a search. It can then take that run over, at any time.

type (
	// Test opens the script with one of the lab's tests. Without lists the moves to leave out, as in "0-3,7".
	Test struct{ Name, Without string }
	// Servers gives the test's names for those of the cluster, with spaces between, where they are not n1, n2 and so on.
	Servers string
	// TakeOver ends the opening, at a time since the run began. Ordinary steps follow.
	TakeOver struct{ At time.Duration }
)

func (t Test) String() string     { return spaced("test", t.Name, after("without", t.Without)) }
func (t TakeOver) String() string { return fmt.Sprint("take-over ", t.At) }

func (s Servers) String() string { return "servers " + string(s) }

func (t Test) enter(s *Setup)       { s.Test = t }
func (s Servers) enter(into *Setup) { into.Names = strings.Fields(string(s)) }

// HasOpening reports whether the script begins with a test or a search.
func (s *Setup) HasOpening() bool { return s.Test.Name != "" || s.Has(Search) }

// Parts returns the script up to its [TakeOver], and from there on. The rest is nil if it has none.
func (s *Script) Parts() (opening, rest *Script) {
	i := slices.IndexFunc(s.Lines, func(line Line) bool { _, is := line.Step.(TakeOver); return is })
	if i < 0 {
		return s, nil
	}
	rest = &Script{s.Setup, s.Lines[i:]}
	rest.options = maps.Clone(s.options)
	delete(rest.options, Search)
	return &Script{s.Setup, s.Lines[:i]}, rest
}

func (p *parser) test() Setting {
	if p.script.Test.Name != "" {
		p.Failf("a script has one test")
	}
	t := Test{Name: p.text("name of the test")}
	if p.Accept("without") {
		t.Without = p.text("moves to leave out")
	}
	return t
}

func (p *parser) serverNames() Setting {
	if p.script.Test.Name == "" {
		p.Failf(`"servers" comes after a line "test"; any other script's servers are n1, n2 and so on`)
	}
	names := make([]string, p.script.Voters)
	for i := range names {
		names[i] = strings.ToLower(p.text("name of a server"))
	}
	return Servers(spaced(names...))
}

// isOpening is true until a script with an opening has been taken over.
func (p *parser) isOpening() bool { return p.script.HasOpening() && !p.isTakenOver }

// isSearching is true where the steps are a search's.
func (p *parser) isSearching() bool { return p.script.Has(Search) && !p.isTakenOver }

func (p *parser) takeOver() Step {
	if !p.isOpening() || p.repeats > 1 {
		p.Failf(`"take-over" comes once, in a script that has a line "test" or "with search"`)
	}
	p.begun, p.isTakenOver, p.roles, p.waited = true, true, []string{Leader}, 0
	return TakeOver{p.Duration("time", 0, 24*time.Hour)}
}
