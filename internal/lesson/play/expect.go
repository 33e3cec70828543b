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
)

func parseExpect(p *parser) action {
	subjects := slices.Concat([]string{"all", "linearizable", "not", "invariants", "broken", "effects"}, p.serverNames(), p.clients)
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
		pl.fail(expectation, fmt.Sprintf("%s: wanted %s, got %s", what, want, got))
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
	look       func(*player, raft.Status, *machine.State) string
}

func parseExpectState(p *parser, first string) action {
	names := []string{first}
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
				s.kv.Inspect(func(state *machine.State) { got = probe.look(pl, s.kv.Raft().Status(), state) })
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
	return probe{show(key), show(p.text("value")), func(_ *player, _ raft.Status, state *machine.State) string {
		return show(state.Data[key])
	}}
}

var properties = map[string]func(*parser) probe{
	"term":     probeNumber("the term", func(r raft.Status, _ *machine.State) int { return int(r.Term) }),
	"commit":   probeNumber("the commit index", func(r raft.Status, _ *machine.State) int { return r.Commit }),
	"snapshot": probeNumber("the snapshot's index", func(r raft.Status, _ *machine.State) int { return int(r.Snapshot.Index) }),
	"applied":  probeNumber("the applied index", func(_ raft.Status, s *machine.State) int { return s.Applied }),
	"sessions": probeNumber("the number of sessions", func(_ raft.Status, s *machine.State) int { return len(s.Sessions) }),
	"is":       probeRole,
	"vote":     probeVote,
	"log":      probeLog,
	"entry":    probeEntry,
	"session":  probeSession,
}

// laterProperties came with version 2.
var laterProperties = map[string]func(*parser) probe{"has": probeMembers}

// probeMembers reads a configuration as the narration writes it.
func probeMembers(p *parser) probe {
	return probe{"the configuration", strings.ToLower(p.Rest("configuration")), func(_ *player, r raft.Status, _ *machine.State) string {
		return lab.ShowMembers(r.Members)
	}}
}

func (p *parser) count() string { return strconv.FormatInt(p.Int("number", 0, math.MaxInt32), 10) }

func probeNumber(what string, look func(raft.Status, *machine.State) int) func(*parser) probe {
	return func(p *parser) probe {
		return probe{what, p.count(), func(_ *player, r raft.Status, s *machine.State) string { return strconv.Itoa(look(r, s)) }}
	}
}

func probeRole(p *parser) probe {
	want := p.OneOf("role", "follower", "pre-candidate", "candidate", "leader")
	return probe{"the role", want, func(_ *player, r raft.Status, _ *machine.State) string { return r.Role }}
}

func probeVote(p *parser) probe {
	want := p.OneOf("node", append(p.serverNames(), "none")...)
	return probe{"the vote", want, func(_ *player, r raft.Status, _ *machine.State) string {
		if r.VotedFor == raft.Nobody {
			return "none"
		}
		return fmt.Sprint("n", r.VotedFor+1)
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
	return probe{"the log", p.described("log", "empty"), func(_ *player, r raft.Status, _ *machine.State) string {
		slots := make([]string, len(r.Entries))
		for i, entry := range r.Entries {
			slots[i] = fmt.Sprintf("%d@%d", int(r.Snapshot.Index)+i+1, entry.Term)
		}
		return cmp.Or(strings.Join(slots, " "), "empty")
	}}
}

func probeEntry(p *parser) probe {
	index := int(p.Int("index", 1, math.MaxInt32))
	return probe{fmt.Sprint("entry ", index), p.described("entry", "none", "no-op"), func(_ *player, r raft.Status, _ *machine.State) string {
		i := index - int(r.Snapshot.Index) - 1
		if i < 0 || i >= len(r.Entries) {
			return "none"
		}
		return cmp.Or(reference.ShowCommand(r.Entries[i].Command), "no-op")
	}}
}

func probeSession(p *parser) probe {
	name := p.client()
	return probe{"the session of " + name, p.described("session", "none", "tombstone"), func(pl *player, _ raft.Status, s *machine.State) string {
		return reference.ShowSession(s, pl.clients[name].session)
	}}
}
