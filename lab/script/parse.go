package script

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/raftlab/raftlab/internal/lab/fault"
	"github.com/raftlab/raftlab/kvraft/kvapi"
)

// The limits on what a script may ask for. They bound the size of its record.
const (
	maxSteps = 2000
	maxWait  = 5 * time.Minute
)

// parser reads a line, and knows what the earlier ones have declared.
type parser struct {
	*words
	script *Script
	// roles is the names that stand for servers in this script.
	roles       []string
	begun       bool // an action has been read, so the setup is over
	isTakenOver bool

	logs            map[string]bool
	hasStartingLogs bool
	orders          map[string]kvapi.Command // by business key

	// These count towards the limits.
	repeats, steps, flaws, written int
	waited                         time.Duration
}

// Parse reads a whole script in UTF-8, and stops at its first fault.
func Parse(text string) (*Script, *Error) {
	lines, err := split(text)
	if err != nil {
		return nil, err
	}
	p := &parser{script: new(Script), logs: map[string]bool{}, orders: map[string]kvapi.Command{}}
	if !slices.ContainsFunc(lines, func(w *words) bool { return w.Peek(1) == Leader && (w.Peek(0) == "client" || w.Peek(0) == "register") }) {
		p.roles = []string{Leader}
	}
	for _, p.words = range lines {
		if p.More() {
			p.Step = p.step()
		}
		if err := p.End(); err != nil {
			return nil, err
		}
		p.script.Lines = append(p.script.Lines, p.Line)
	}
	if p.script.Voters == 0 {
		return nil, &Error{Message: `there is no step; a script begins with a line like "cluster 3"`}
	}
	return p.script, nil
}

// actions has the verbs that are neither moves nor a search's. Each file adds its own.
var actions = map[string]func(*parser) Step{}

func (p *parser) step() Step {
	p.repeats = 1
	if p.isClientsLine() || !p.Accept("repeat") {
		return p.single(false)
	}
	p.repeats = int(p.Int("count", 1, maxSteps))
	return Repeat{p.repeats, p.single(true)}
}

// isClientsLine lets a client have a name that is also a verb, so that a new verb breaks no old script.
func (p *parser) isClientsLine() bool {
	name := p.Peek(0)
	return slices.Contains(p.script.Clients, name) && (slices.Contains(clientOperations, p.Peek(1)) || !slices.Contains(allVerbs(), name))
}

func allVerbs() []string {
	return slices.Concat(slices.Sorted(maps.Keys(actions)), fault.Verbs(), slices.Sorted(maps.Keys(settings)), []string{"repeat", "take-over"})
}

func (p *parser) single(isRepeated bool) Step {
	p.spend(p.repeats)
	verb, isSearch := p.Peek(0), p.isSearching()
	form := p.searchForm()
	switch {
	case p.script.Voters == 0 && verb != "cluster" && verb != "version":
		if slices.Contains(allVerbs(), verb) {
			p.Failf(`a script begins with a line like "cluster 3"`)
		}
		p.OneOf("verb or client", "cluster", "version")
		return nil
	case p.isClientsLine():
		p.begun = true
		return p.clientsLine(p.client())
	case settings[verb] != nil:
		return p.setting(p.OneOf("verb", verb))
	case verb == "repeat":
		p.Failf("a repeat cannot be repeated")
	case p.Accept("take-over"):
		return p.takeOver()
	case p.isOpening() && !isSearch:
		p.Failf(`a test plays by itself, so a line such as "take-over 2s" must come before any step`)
	case form != nil && isSearch:
		p.begun = true
		return form.read(p)
	case actions[verb] != nil && (!isSearch || slices.Contains(alsoInASearch, verb)):
		p.begun = p.begun || verb != "goal"
		return actions[p.OneOf("verb", verb)](p)
	case slices.Contains(fault.Verbs(), verb) && form == nil:
		p.begun = true
		return p.move(p.OneOf("verb", verb))
	case form != nil:
		p.Failf(`%q is a step of a search, and needs the line "with search" at the top of the script`, p.Text)
	case actions[verb] != nil:
		p.Failf(`a script "with search" cannot have %q; docs/reference/search-scripts.md lists its steps`, verb)
	default:
		p.OneOf("verb or client", p.fitting(isRepeated)...)
	}
	return nil
}

// fitting returns the words that may begin this line, so that no other is suggested for a typo.
func (p *parser) fitting(isRepeated bool) []string {
	if p.isSearching() {
		return slices.Concat(searchVerbs(), alsoInASearch, fault.Verbs())
	}
	return slices.DeleteFunc(slices.Concat(allVerbs(), p.script.Clients), func(word string) bool {
		return word == "cluster" || word == "take-over" || word == "repeat" && isRepeated || (word == "client" || word == "goal" || word == "interrupt") && p.repeats > 1 ||
			settings[word] != nil && (p.begun || p.repeats > 1) ||
			(word == "retry" || word == "expire") && len(p.script.Clients) == 0 ||
			groupVerbs[word] != nil && p.script.Groups.Count == 0
	})
}

func (p *parser) setting(verb string) Step {
	if p.begun || p.repeats > 1 {
		p.Failf("%q belongs at the top of the script, before anything happens", verb)
	}
	setting := settings[verb](p)
	setting.enter(&p.script.Setup)
	if p.checkSetup(); p.script.Has(Search) {
		p.roles = []string{A, B, C, Leader}
	}
	return setting
}

func (p *parser) move(verb string) Step {
	p.refuseWithGroups(verb == "members" || verb == "transfer", fmt.Sprintf("%q", verb))
	clients := p.script.Clients
	if p.script.Groups.Count > 0 {
		clients = append(slices.Clip(clients), Admin)
	}
	return fault.Read(verb, p.words, fault.Names{Servers: p.script.ServerNames(), Roles: p.roles, Clients: clients})
}

func (p *parser) spend(steps int) {
	if p.steps += steps; p.steps > maxSteps {
		p.Failf("a script may take at most %d steps", maxSteps)
	}
}

// servers returns the names that a server may go by.
func (p *parser) servers() []string { return append(p.script.ServerNames(), p.roles...) }

func (p *parser) server() string { return p.OneOf("node", p.servers()...) }

func (p *parser) client() string { return p.OneOf("client", p.script.Clients...) }

// serverList reads one server or more, up to the end of the line. "all" is every server.
func (p *parser) serverList() []string {
	if p.Accept("all") {
		return p.script.ServerNames()
	}
	return p.listOf("node", p.servers())
}

func (p *parser) listOf(what string, choices []string) []string {
	names := []string{p.OneOf(what, choices...)}
	for p.More() {
		names = append(names, p.OneOf(what, choices...))
	}
	return names
}

// target reads an optional "at NODE", where a group stands for its leader.
func (p *parser) target() string {
	if p.Accept("at") {
		return p.OneOf("node", slices.Concat(p.servers(), p.script.GroupNames())...)
	}
	return ""
}

func (p *parser) text(what string) string {
	text, _ := p.Word(what)
	return text
}

// oneOf is [words.OneOf] for a type of words.
func oneOf[W ~string](p *parser, what string, choices ...W) W {
	plain := make([]string, len(choices))
	for i, choice := range choices {
		plain[i] = string(choice)
	}
	return W(p.OneOf(what, plain...))
}

// KindOf is the same for steps that differ only in what follows their verb.
func KindOf(step Step) string {
	if search, ok := step.(SearchStep); ok {
		return string(search.Verb)
	}
	return strings.ToLower(fmt.Sprintf("%T", step))
}
