package script

import (
	"fmt"
	"maps"
	"time"
)

// A step may name a server by its role. A, B and C are for a search, where A
// led at the latest "level" or "settle".
const (
	Leader = "leader" // of the latest term, when the step is played

	A = "a"
	B = "b"
	C = "c"
)

// The steps of servers and of time. An At that is "" stands for the leader.
type (
	// Campaign runs out the election timers of some servers, in one instant.
	Campaign struct{ Servers []string }
	// Elect has a server campaign until it leads.
	Elect struct{ Server string }
	// Propose adds a log entry for each name, with no effect on the service.
	Propose struct {
		Names []string
		At    string
	}
	// Snapshot has servers take a snapshot now.
	Snapshot struct{ Servers []string }
	// Isolate parts one server from all the others.
	Isolate struct{ Server string }
	// Wait lets time pass.
	Wait struct{ For time.Duration }
	// SetTimers starts the election timers afresh, or stops them.
	SetTimers struct{ On bool }
	// Repeat takes a step so many times.
	Repeat struct {
		Times int
		Step  Step
	}
	// Interrupt gives a step only so much time. What is then on its way is still so at the next line.
	Interrupt struct {
		After time.Duration
		Step  Step
	}
)

func (s Campaign) String() string { return "campaign " + spaced(s.Servers...) }
func (s Elect) String() string    { return "elect " + s.Server }
func (s Snapshot) String() string { return "snapshot " + spaced(s.Servers...) }
func (s Isolate) String() string  { return "isolate " + s.Server }
func (s Wait) String() string     { return fmt.Sprint("wait ", s.For) }
func (s SetTimers) String() string {
	return "timers " + map[bool]string{true: "on", false: "off"}[s.On]
}
func (s Repeat) String() string    { return fmt.Sprint("repeat ", s.Times, " ", s.Step) }
func (s Interrupt) String() string { return fmt.Sprint("interrupt ", s.After, " ", s.Step) }

func (s Propose) String() string {
	line := []string{"propose"}
	for _, name := range s.Names {
		line = append(line, quoted(name))
	}
	return spaced(append(line, after("at", s.At))...)
}

// Unwrapped returns the step that a [Repeat] or an [Interrupt] has inside, or else the step itself.
func Unwrapped(step Step) Step {
	switch step := step.(type) {
	case Repeat:
		return Unwrapped(step.Step)
	case Interrupt:
		return Unwrapped(step.Step)
	}
	return step
}

func init() {
	maps.Copy(actions, map[string]func(*parser) Step{
		"campaign":  func(p *parser) Step { return Campaign{p.serverList()} },
		"elect":     func(p *parser) Step { return Elect{p.server()} },
		"snapshot":  func(p *parser) Step { return Snapshot{p.serverList()} },
		"isolate":   func(p *parser) Step { return Isolate{p.server()} },
		"timers":    func(p *parser) Step { return SetTimers{p.OneOf("word", "on", "off") == "on"} },
		"propose":   (*parser).propose,
		"wait":      (*parser).wait,
		"interrupt": (*parser).interrupt,
	})
}

func (p *parser) propose() Step {
	names := []string{p.text("name of the entry")}
	for p.More() && p.Peek(0) != "at" {
		names = append(names, p.text("name of the entry"))
	}
	p.spend(p.repeats * (len(names) - 1))
	return Propose{names, p.target()}
}

// wait sets no limit on a search, whose waits end as soon as there is something to follow up.
func (p *parser) wait() Step {
	duration := p.Duration("time to wait", time.Millisecond, maxWait)
	if p.waited += duration * time.Duration(p.repeats); p.waited > maxWait && !p.isSearching() {
		p.Failf("a script may wait for at most %v in all", maxWait)
	}
	return Wait{duration}
}

func (p *parser) interrupt() Step {
	if p.repeats > 1 {
		p.Failf(`"interrupt" comes before "repeat"`)
	}
	limit := p.Duration("time", 0, 2*maxWait)
	if p.Peek(0) == "interrupt" || p.Peek(0) == "take-over" {
		p.Failf("a step is interrupted only once")
	}
	step := p.step()
	if _, isGoal := step.(Goal); isGoal || !IsAction(step) {
		p.Failf("only an action can be interrupted")
	}
	return Interrupt{limit, step}
}
