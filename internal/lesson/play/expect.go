package play

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/raftlab/raftlab/internal/lesson/reference"
	"github.com/raftlab/raftlab/kvraft/kvapi"
	"github.com/raftlab/raftlab/kvraft/machine"
	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/raft"
	"github.com/raftlab/raftlab/shardkv"
)

func parseExpect(p *parser) action {
	subjects := slices.Concat([]string{"all", "linearizable", "not", "invariants", "broken", "effects"}, p.serverNames(), p.script.groupNames(), p.clients)
	switch subject := p.OneOf("subject", subjects...); {
	case subject == "linearizable":
		return expectHistory(record.Pass)
	case subject == "not":
		p.OneOf("word", "linearizable")
		return expectHistory(record.Fail)
	case subject == "invariants":
		p.OneOf("word", "hold")
		return func(pl *player) {
			pl.expect("broken invariants", "none", cmp.Or(strings.Join(pl.brokenInvariants(), ", "), "none"))
		}
	case subject == "broken":
		return expectBroken(choose(p, "rule", p.script.breakable()))
	case subject == "effects":
		return expectEffects(p.count())
	case slices.Contains(p.clients, subject):
		return parseExpectAnswer(p, subject)
	default:
		return parseExpectState(p, subject)
	}
}

// expect ends the run unless got is what was wanted.
func (pl *player) expect(what, want, got string) {
	switch {
	case pl.judge != nil:
		pl.judge(what, want, got)
	case want != got:
		check := expectation.Broken(nil, "line %d: %s: wanted %s, got %s", pl.line, what, want, got)
		check.Evidence, check.Seen = []record.Clue{}, record.Pair{Key: what, Value: got}
		pl.Fail(check)
	default:
		pl.report(held(what, got))
	}
}

func held(what, got string) *record.Check {
	return &record.Check{Status: record.Pass, Rule: expectation.Name, Detail: what + ": " + got, Seen: record.Pair{Key: what, Value: got}}
}

func expectHistory(want record.Status) action {
	return func(pl *player) { pl.expectVerdict(want, pl.CheckHistory()) }
}

func (pl *player) expectVerdict(want record.Status, got *record.Check) {
	if got.Status == record.Inconclusive {
		pl.Fail(got) // the expectation is neither true nor false, and the run ends so
	}
	verdicts := map[record.Status]string{record.Pass: "linearizable", record.Fail: "not linearizable"}
	pl.expect("the history", verdicts[want], verdicts[got.Status])
	if want == record.Fail {
		pl.expected = append(pl.expected, lab.Linearizability.Name)
	}
}

func expectBroken(rule lab.Rule) action {
	return func(pl *player) {
		got := "unbroken"
		if rule == replicaAgreement && pl.diverged || slices.Contains(pl.brokenInvariants(), rule.Name) {
			got = "broken"
		}
		pl.expect(rule.Name, "broken", got)
		pl.expected = append(pl.expected, rule.Name)
	}
}

func expectEffects(want string) action {
	return func(pl *player) {
		got := 0
		for _, e := range pl.record.Events {
			if e.Kind == record.Note && strings.HasPrefix(e.Text, reference.OutsideEffect) {
				got++
			}
		}
		pl.expect("effects on the outside world", want, strconv.Itoa(got))
	}
}

// parseExpectAnswer takes a keyword in any letter case, and a value exactly.
func parseExpectAnswer(p *parser, name string) action {
	p.OneOf("word", "got")
	text, quoted := p.Word("answer")
	return func(pl *player) {
		got, want := pl.clients[name].latest, answer{value: &text}.String()
		switch {
		case got.value != nil:
		case quoted:
			want = strconv.Quote(text)
		case strings.EqualFold(text, got.String()):
			want = got.String()
		}
		pl.expect("the answer to "+name, want, got.String())
	}
}

// probe is one thing to look at in a server, and what should be seen there.
type probe struct {
	what, want string
	look       func(*player, seen) string
}

// seen is a server as a probe finds it.
type seen struct {
	*machine.State
	server    *server
	raft      raft.Status
	placement shardkv.Placement
}

func parseExpectState(p *parser, first string) action {
	names := []string{first}
	if gid := p.script.gidOf(first); gid > 0 {
		names = p.script.serversOf(gid)
	}
	for first != "all" && p.Peek(1) != "=" && slices.Contains(p.serverNames(), p.Peek(0)) {
		names = append(names, p.server())
	}
	if p.Peek(0) == "is" && p.Peek(1) == "down" && p.needVersion2("down") {
		p.Accept("is")
		p.Accept("down")
		return expectDown(p.script.serverNames(), names)
	}
	parse := probeKey
	if p.Peek(1) != "=" {
		if parse = choose(p, "property", inVersion(p, properties, laterProperties)); parse == nil {
			return nil
		}
	}
	probe := parse(p)
	return func(pl *player) {
		names := names
		if first == "all" {
			names = nil
			for _, s := range pl.up() {
				names = append(names, s.Name)
			}
			if len(names) == 0 && pl.judge != nil {
				pl.judge(probe.what, probe.want, "every server is down")
				return
			}
			pl.require(len(names) > 0, "every server is down")
		}
		for _, name := range names {
			s := pl.server(name)
			pl.require(s.Up() || pl.judge != nil, "%s is down", name)
			got := "(down)"
			if s.Up() {
				placement := s.placement()
				s.kv.Inspect(func(state *machine.State) { got = probe.look(pl, seen{state, s, s.kv.Raft().Status(), placement}) })
			}
			pl.expect(probe.what+" at "+name, probe.want, got)
		}
	}
}

func expectDown(all, names []string) action {
	if names[0] == "all" {
		names = all
	}
	return func(pl *player) {
		for _, name := range names {
			pl.expect(name, "down", map[bool]string{true: "up", false: "down"}[pl.isUp(name)])
		}
	}
}

func probeKey(p *parser) probe {
	key := p.text("key")
	p.Accept("=")
	show := func(value string) string { return kvapi.Result{Value: value}.String() }
	return probe{show(key), show(p.text("value")), func(_ *player, s seen) string {
		return show(s.Data[key])
	}}
}

var properties = map[string]func(*parser) probe{
	"term":     probeNumber("the term", func(s seen) int { return int(s.raft.Term) }),
	"commit":   probeNumber("the commit index", func(s seen) int { return s.raft.Commit }),
	"snapshot": probeNumber("the snapshot's index", func(s seen) int { return int(s.raft.Snapshot.Index) }),
	"applied":  probeNumber("the applied index", func(s seen) int { return s.Applied }),
	"sessions": probeNumber("the number of sessions", func(s seen) int { return len(s.Sessions) }),
	"is":       probeRole,
	"vote":     probeVote,
	"log":      probeLog,
	"entry":    probeEntry,
	"session":  probeSession,
}

// laterProperties came with version 2.
var laterProperties = map[string]func(*parser) probe{
	"has": probeMembers, "config": probeConfig,
	"has-applied": probeApplied(true), "has-not-applied": probeApplied(false),
}

// probeApplied asks after a proposed name, whatever its index.
func probeApplied(wanted bool) func(*parser) probe {
	answers := map[bool]string{true: "applied", false: "not applied"}
	return func(p *parser) probe {
		name := p.text("name of the entry")
		return probe{name, answers[wanted], func(pl *player, s seen) string {
			shown := reference.ShowCommand(reference.Label(name))
			return answers[slices.ContainsFunc(pl.record.Events, func(e record.Event) bool {
				return e.Kind == record.Apply && e.Text == shown && e.Index <= s.Applied
			})]
		}}
	}
}

// probeMembers reads a configuration as the narration writes it.
func probeMembers(p *parser) probe {
	return probe{"the configuration", strings.ToLower(p.Rest("configuration")), func(_ *player, s seen) string {
		return lab.ShowMembers(s.raft.Members)
	}}
}

func (p *parser) count() string { return strconv.FormatInt(p.Int("number", 0, math.MaxInt32), 10) }

func probeNumber(what string, look func(seen) int) func(*parser) probe {
	return func(p *parser) probe {
		return probe{what, p.count(), func(_ *player, s seen) string { return strconv.Itoa(look(s)) }}
	}
}

func probeRole(p *parser) probe {
	want := p.OneOf("role", "follower", "pre-candidate", "candidate", "leader")
	return probe{"the role", want, func(_ *player, s seen) string { return s.raft.Role }}
}

func probeVote(p *parser) probe {
	want := p.OneOf("node", append(p.serverNames(), "none")...)
	return probe{"the vote", want, func(pl *player, s seen) string {
		if s.raft.VotedFor == raft.Nobody {
			return "none"
		}
		return pl.inGroup(s.server.gid)[s.raft.VotedFor].Name
	}}
}

// described reads the rest of the line, in which only the keywords ignore letter case.
func (p *parser) described(what string, keywords ...string) string {
	if slices.Contains(keywords, p.Peek(0)) && p.Peek(1) == "" {
		return p.OneOf(what, keywords...)
	}
	return p.Rest(what)
}

func probeLog(p *parser) probe {
	return probe{"the log", p.described("log", "empty"), func(_ *player, s seen) string {
		slots := make([]string, len(s.raft.Entries))
		for i, entry := range s.raft.Entries {
			slots[i] = fmt.Sprintf("%d@%d", int(s.raft.Snapshot.Index)+i+1, entry.Term)
		}
		return cmp.Or(strings.Join(slots, " "), "empty")
	}}
}

func probeEntry(p *parser) probe {
	index := int(p.Int("index", 1, math.MaxInt32))
	return probe{fmt.Sprint("entry ", index), p.described("entry", "none", "no-op"), func(_ *player, s seen) string {
		i := index - int(s.raft.Snapshot.Index) - 1
		if i < 0 || i >= len(s.raft.Entries) {
			return "none"
		}
		return cmp.Or(reference.ShowCommand(s.raft.Entries[i].Command), "no-op")
	}}
}

func probeSession(p *parser) probe {
	name := p.client()
	return probe{"the session of " + name, p.described("session", "none", "tombstone"), func(pl *player, s seen) string {
		return reference.ShowSession(s.State, pl.clients[name].session)
	}}
}
