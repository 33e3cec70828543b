// Package play gives a script its meaning, and plays it on real servers.
//
// The whole script is parsed before anything runs. Each verb has a function
// that reads the rest of its line and returns an action. It stands next to the
// code that the action runs, in servers.go, clients.go or expect.go. Faults are
// the lab's moves, which scenarios play too.
package play

import (
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/raftlab/raftlab/internal/lesson/script"
	"github.com/raftlab/raftlab/kvraft/kvapi"
	"github.com/raftlab/raftlab/lab"
)

// The limits on what a script may ask for. They bound the size of its record.
const (
	maxServers = 7
	maxClients = 32
	maxSteps   = 2000
	maxWait    = 5 * time.Minute
	maxWritten = 64 << 10 // bytes, in all puts and appends
	maxWork    = 150_000  // events, and entries sent; known only as it runs
)

// Script is a parsed script. It can be played any number of times.
type Script struct {
	setup
	steps []step
	goals []goal
}

type step struct {
	line *script.Line
	act  action // nil for a line of the setup, or for closing prose
}

type action func(*player)

// parser knows what earlier lines have declared.
type parser struct {
	*script.Line
	script  *Script
	verbs   []string
	clients []string
	begun   bool // an action has been read, so the setup is over

	repeats int
	steps   int
	waited  time.Duration
	written int
	orders  map[string]kvapi.Command // by business key
}

var verbs = map[string]func(*parser) action{
	"elect":    parseElect,
	"campaign": parseCampaign,
	"propose":  parsePropose,
	"snapshot": parseSnapshot,
	"expire":   parseExpire,
	"quota":    parseQuota,
	"wait":     parseWait,

	"client":   parseClient,
	"register": parseRegister,
	"retry":    parseRetry,
	"expect":   parseExpect,
}

// laterVerbs came with version 2.
func laterVerbs(version int) []string {
	if version == 1 {
		return nil
	}
	return []string{"interrupt", "timers", "goal"}
}

func setupVerbs(version int) []string {
	if version == 1 {
		return []string{"version", "cluster", "with", "flaw"}
	}
	return append(setupVerbs(1), "log", "term", "groups")
}

// Parse reads a whole script, and stops at its first fault.
func Parse(text []byte) (*Script, *script.Error) {
	lines, err := script.Split(text)
	if err != nil {
		return nil, err
	}
	p := &parser{script: &Script{setup: setup{version: 1}}, orders: map[string]kvapi.Command{}}
	for _, p.Line = range lines {
		var act action
		if p.More() {
			act = p.step()
		}
		if err := p.End(); err != nil {
			return nil, err
		}
		p.script.steps = append(p.script.steps, step{p.Line, act})
	}
	if p.script.servers == 0 {
		return nil, &script.Error{Message: `there is no step; a script begins with a line like "cluster 3"`}
	}
	if err := p.settleLogs(); err != nil {
		return nil, err
	}
	return p.script, nil
}

// verbsOf depends on the version, so that a client of an older script keeps a
// name that has since become a verb.
func verbsOf(version int) []string {
	return slices.Concat(slices.Sorted(maps.Keys(verbs)), lab.MoveVerbs(version), setupVerbs(version), laterVerbs(version), []string{"repeat"})
}

func (p *parser) step() action {
	p.verbs, p.repeats = verbsOf(p.script.version), 1
	if p.script.groups > 0 {
		p.verbs = append(p.verbs, slices.Sorted(maps.Keys(groupVerbs))...)
	}
	repeated := p.Accept("repeat")
	if repeated {
		p.repeats = int(p.Int("count", 1, maxSteps))
	}
	p.spend(p.repeats)

	choices := slices.Concat(p.verbs, p.clients)
	if word := p.Peek(0); !slices.Contains(choices, word) {
		if slices.Contains(verbsOf(newestVersion), word) {
			p.needVersion2(word)
		} else if groupVerbs[word] != nil {
			p.Failf(`%q needs a line like "groups 2 of 3", and "version 2" before it`, word)
		}
		choices = p.fitting(choices, repeated)
	}
	first := p.OneOf("verb or client", choices...)
	switch {
	case first == "repeat":
		p.Failf("a repeat cannot be repeated")
	case p.script.servers == 0 && first != "cluster" && first != "version":
		p.Failf(`a script begins with a line like "cluster 3"`)
	case slices.Contains(setupVerbs(p.script.version), first):
		p.setUp(first)
	case slices.Contains(laterVerbs(p.script.version), first):
		return p.laterStep(first, repeated)
	case groupVerbs[first] != nil && p.script.groups > 0:
		return p.repeated(groupVerbs[first](p))
	case verbs[first] != nil:
		return p.repeated(verbs[first](p))
	case slices.Contains(lab.MoveVerbs(p.script.version), first):
		return p.repeated(parseMove(p, first))
	default:
		return p.repeated(parseClientLine(p, first))
	}
	return nil
}

func (p *parser) laterStep(verb string, repeated bool) action {
	switch {
	case verb == "timers":
		return p.repeated(parseTimers(p))
	case verb == "goal":
		p.declareGoal()
	case repeated:
		p.Failf(`"interrupt" comes before "repeat"`)
	default:
		return parseInterrupt(p)
	}
	return nil
}

// fitting keeps the words that may begin this line, so that no other is
// suggested for a typo.
func (p *parser) fitting(words []string, repeated bool) []string {
	if p.script.servers == 0 {
		return []string{"cluster", "version"}
	}
	return slices.DeleteFunc(words, func(word string) bool {
		return word == "cluster" || word == "repeat" && repeated || word == "client" && p.repeats > 1 ||
			slices.Contains(setupVerbs(p.script.version), word) && (p.begun || p.repeats > 1) ||
			(word == "retry" || word == "expire") && len(p.clients) == 0
	})
}

// needVersion2 reports whether the script may use a word that version 1 lacks.
func (p *parser) needVersion2(word string) bool {
	if p.script.version < 2 {
		p.Failf(`%q needs the line "version 2" at the top of the script`, word)
	}
	return p.script.version >= 2
}

// inVersion returns the words that the script's version has. The later ones came with version 2.
func inVersion[V any](p *parser, first, later map[string]V) map[string]V {
	if _, isLater := later[p.Peek(0)]; isLater {
		p.needVersion2(p.Peek(0))
	}
	table := maps.Clone(first)
	if p.script.version >= 2 {
		maps.Copy(table, later)
	}
	return table
}

func (p *parser) spend(steps int) {
	if p.steps += steps; p.steps > maxSteps {
		p.Failf("a script may take at most %d steps", maxSteps)
	}
}

func (p *parser) repeated(act action) action {
	p.begun = true
	repeats := p.repeats
	return func(pl *player) {
		for range repeats {
			act(pl)
		}
	}
}

func (p *parser) serverNames() []string { return p.script.serverNames() }

func (s setup) serverNames() []string {
	names := make([]string, s.servers)
	for i := range names {
		names[i] = "n" + strconv.Itoa(i+1)
	}
	for gid := 1; gid <= s.groups; gid++ {
		names = append(names, s.serversOf(gid)...)
	}
	return names
}

func (p *parser) server() string { return p.OneOf("node", p.serverNames()...) }

func (p *parser) client() string { return p.OneOf("client", p.clients...) }

// list reads one name or more, up to the end of the line. "all" is every server.
func (p *parser) list(read func() string) []string {
	if p.Accept("all") {
		return p.serverNames()
	}
	names := []string{read()}
	for p.More() {
		names = append(names, read())
	}
	return names
}

// target reads an optional "at NODE". Without one, "" stands for the leader.
func (p *parser) target() string {
	if p.Accept("at") {
		return p.place()
	}
	return ""
}

func (p *parser) text(what string) string {
	text, _ := p.Word(what)
	return text
}

// choose reads one of the keys of table, and returns its value, or the zero
// value after a fault.
func choose[V any](p *parser, what string, table map[string]V) V {
	return table[p.OneOf(what, slices.Sorted(maps.Keys(table))...)]
}
