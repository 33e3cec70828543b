package script

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
)

// NewestVersion is that of the language. Each version reads the scripts of all before it.
const NewestVersion = 3

// MaxGroups is how many a script may have.
const MaxGroups = 4

// The other limits on a setup.
const (
	maxServers      = 7
	maxGroupSize    = 5
	maxFlaws        = 8
	maxStartingTerm = 1000
)

// Setup is what the lines before the first action say, and who the clients will be.
type Setup struct {
	Voters, Spares int
	Groups         Groups
	Stage          string   // "" unless the script names one
	Test           Test     // likewise
	Names          []string // the cluster's servers, if a test has named them
	Clients        []string
	options        map[Option]With
}

// Setting is a step of the setup.
type Setting interface {
	Step
	enter(*Setup)
}

type (
	// Version says which raftlab can read the script.
	Version int
	// Cluster is so many voters, and so many more servers that run but are not members.
	Cluster struct{ Voters, Spares int }
	// Groups makes the cluster the controller of a sharded store, with so many groups of so many servers.
	Groups struct{ Count, Size int }
	// Stage names the stage of the coursework whose code the script is played on.
	Stage string
	// Log starts a server with entries of these terms.
	Log struct {
		Server string
		Terms  []int
	}
	// Term is the one in which all servers start.
	Term int
	// Flaw puts a wrong part into the reference.
	Flaw string
	// With turns an option on. Some take a Time, and some a Number.
	With struct {
		Option Option
		Time   time.Duration
		Number uint64
	}
)

func (v Version) String() string { return fmt.Sprint("version ", int(v)) }
func (c Cluster) String() string {
	return spaced(after("cluster", c.Voters), after("spares", c.Spares))
}
func (g Groups) String() string { return fmt.Sprintf("groups %d of %d", g.Count, g.Size) }
func (s Stage) String() string  { return "stage " + string(s) }
func (l Log) String() string    { return spaced("log", l.Server, strings.Trim(fmt.Sprint(l.Terms), "[]")) }
func (t Term) String() string   { return fmt.Sprint("term ", int(t)) }
func (f Flaw) String() string   { return "flaw " + string(f) }

func (w With) String() string {
	if w.Option == Seed { // which may be 0
		return fmt.Sprint("with seed ", w.Number)
	}
	return spaced("with", string(w.Option), after("", w.Time), after("", w.Number))
}

func (Version) enter(*Setup) {}

// SpareNames gives the servers that are not members at first.
func (c Cluster) SpareNames() []string { return numbered("n", c.Voters+c.Spares)[c.Voters:] }

func (c Cluster) enter(s *Setup)  { s.Voters, s.Spares = c.Voters, c.Spares }
func (g Groups) enter(s *Setup)   { s.Groups = g }
func (s Stage) enter(into *Setup) { into.Stage = string(s) }
func (Log) enter(*Setup)          {}
func (Term) enter(*Setup)         {}
func (Flaw) enter(*Setup)         {}

func (w With) enter(s *Setup) {
	if s.options == nil {
		s.options = map[Option]With{}
	}
	s.options[w.Option] = w
}

// Option is what may follow "with".
type Option string

// These options say how a script is played, on any code.
const (
	Timers       Option = "timers"
	Polls        Option = "polls"
	Seed         Option = "seed"
	MaxLogBytes  Option = "max-log-bytes"
	SoftExpects  Option = "soft-expects"
	Search       Option = "search"
	RaceDetector Option = "race-detector"
)

// These options choose a design of the reference's.
const (
	PreVote        Option = "pre-vote"
	CheckQuorum    Option = "check-quorum"
	NoOp           Option = "no-op"
	ReadIndex      Option = "read-index"
	Lease          Option = "lease"
	LastSequence   Option = "last-sequence"
	Generations    Option = "generations"
	BusinessKeys   Option = "business-keys"
	OneTransaction Option = "one-transaction"
	Shortcut       Option = "shortcut"
	IdleLimit      Option = "idle-limit"
)

var playOptions = []Option{Timers, Polls, Seed, MaxLogBytes, SoftExpects, Search, RaceDetector}

// DesignOptions lists the options that choose a design of the reference's.
func DesignOptions() []Option {
	return []Option{PreVote, CheckQuorum, NoOp, ReadIndex, Lease, LastSequence, Generations, BusinessKeys, OneTransaction, Shortcut, IdleLimit}
}

// Has reports whether an option is on.
func (s *Setup) Has(option Option) bool { return s.options[option].Option != "" }

// Option returns an option's line, which is zero if the option is off.
func (s *Setup) Option(option Option) With { return s.options[option] }

// ChoosesIDs reports whether clients choose their own ids, and register no sessions.
func (s *Setup) ChoosesIDs() bool { return s.Has(LastSequence) || s.Has(Generations) }

// Admin is the client that asks a controller for each change. A script with groups has it without declaring it.
const Admin = "admin"

// ServerNames returns those of the cluster, and then those of each group.
func (s *Setup) ServerNames() []string {
	names := numbered("n", s.Voters+s.Spares)
	copy(names, s.Names)
	for _, group := range s.GroupNames() {
		names = append(names, s.ServersOf(group)...)
	}
	return names
}

// GroupNames gives "g1", "g2" and so on.
func (s *Setup) GroupNames() []string { return numbered("g", s.Groups.Count) }

// ServersOf gives "g1-1", "g1-2" and so on.
func (s *Setup) ServersOf(group string) []string { return numbered(group+"-", s.Groups.Size) }

// GID returns a group's id, or 0 if the name is no group's.
func (s *Setup) GID(name string) int { return slices.Index(s.GroupNames(), name) + 1 }

func numbered(prefix string, count int) []string {
	names := make([]string, count)
	for i := range names {
		names[i] = prefix + strconv.Itoa(i+1)
	}
	return names
}

var settings = map[string]func(*parser) Setting{
	"version": (*parser).version, "cluster": (*parser).cluster, "groups": (*parser).groups, "log": (*parser).log,
	"with": (*parser).with, "flaw": (*parser).flaw,
	"stage": func(p *parser) Setting { return Stage(strings.ToLower(p.text("stage"))) },
	"term":  (*parser).term, "test": (*parser).test, "servers": (*parser).serverNames,
}

func (p *parser) term() Setting {
	p.hasStartingLogs = true
	return Term(p.Int("term", 1, maxStartingTerm))
}

func (p *parser) version() Setting {
	version := p.Int("version", 1, math.MaxInt32)
	if version > NewestVersion {
		p.Failf("script version %d is newer than this raftlab, which reads up to version %d", version, NewestVersion)
	}
	return Version(version)
}

func (p *parser) cluster() Setting {
	if p.script.Voters > 0 {
		p.Failf("a script has one cluster")
	}
	c := Cluster{Voters: int(p.Int("number of servers", 1, maxServers))}
	if p.More() && p.OneOf("word", "spares") != "" {
		if c.Spares = int(p.Int("number of spares", 1, maxServers)); c.Voters+c.Spares > maxServers {
			p.Failf("a script may have at most %d servers, spares included", maxServers)
		}
	}
	return c
}

func (p *parser) groups() Setting {
	if p.script.Groups.Count > 0 {
		p.Failf(`a script has one line of "groups"`)
	}
	count := p.Int("number of groups", 1, MaxGroups)
	p.OneOf("word", "of")
	return Groups{int(count), int(p.Int("number of servers in each", 1, maxGroupSize))}
}

func (p *parser) log() Setting {
	if p.logs[p.Peek(0)] {
		p.Failf("%s has a log already", p.Peek(0))
	}
	log := Log{Server: p.OneOf("node", slices.DeleteFunc(numbered("n", p.script.Voters), func(name string) bool { return p.logs[name] })...)}
	for len(log.Terms) == 0 || p.More() {
		log.Terms = append(log.Terms, int(p.Int("term of an entry", 1, maxStartingTerm)))
	}
	if p.logs[log.Server], p.hasStartingLogs = true, true; !slices.IsSorted(log.Terms) {
		p.Failf("Raft cannot reach this log: terms never fall along one (§5.3)")
	}
	return log
}

// flaw leaves it to the reference to know the name.
func (p *parser) flaw() Setting {
	if p.flaws++; p.flaws > maxFlaws {
		p.Failf("a script may have at most %d flaws", maxFlaws)
	}
	return Flaw(strings.ToLower(p.text("flaw")))
}

// longestLease is just below the reference's election timeout.
const longestLease = 399 * time.Millisecond

func (p *parser) with() Setting {
	w := With{Option: oneOf(p, "option", slices.Sorted(slices.Values(append(DesignOptions(), playOptions...)))...)}
	switch w.Option {
	case Lease:
		w.Time = p.Duration("lease", time.Millisecond, longestLease)
	case IdleLimit:
		w.Time = p.Duration("idle limit", time.Second, maxWait)
	case MaxLogBytes:
		w.Number = uint64(p.Int("size", 1, math.MaxInt32))
	case Seed:
		w.Number = p.seed()
	default:
	}
	return w
}

func (p *parser) seed() uint64 {
	if seed, err := strconv.ParseUint(p.Peek(0), 10, 64); err == nil {
		p.text("seed")
		return seed
	}
	return uint64(p.Int("seed", 0, math.MaxInt64)) // which says what is wrong
}

// checkSetup refuses settings that do not go together.
func (p *parser) checkSetup() {
	s := &p.script.Setup
	p.refuseWithGroups(s.Spares > 0, "spares")
	p.refuseWithGroups(p.hasStartingLogs, "starting logs")
	p.refuseWithGroups(s.ChoosesIDs(), "client-chosen ids")
	p.refuseWithGroups(s.Has(BusinessKeys), "business keys")
	p.refuseWithGroups(s.Has(OneTransaction), "a store beside Raft's")
	if s.Test.Name != "" && (s.Has(Search) || s.Stage != "" || s.Spares > 0) {
		p.Failf("a test has its own stage and servers, so a script that names one has no stage, no spares and no search")
	}
	if s.Has(Search) && (s.Voters != 1 && s.Voters != 3 && s.Voters != 5 || s.Spares > 0 || s.Groups.Count > 0) {
		p.Failf("a search has a cluster of 3 or of 5, or a single server, with no spares and no groups")
	}
}

// refuseWithGroups is for what only a lone cluster has.
func (p *parser) refuseWithGroups(isUsed bool, what string) {
	if isUsed && p.script.Groups.Count > 0 {
		p.Failf("a script with groups cannot have %s", what)
	}
}
