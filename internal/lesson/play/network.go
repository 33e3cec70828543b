package play

import (
	"maps"
	"reflect"
	"slices"

	"github.com/raftlab/raftlab/kvraft/kvapi"
	"github.com/raftlab/raftlab/labrpc"
)

func parsePartition(p *parser) action {
	groups := [][]string{nil}
	var named []string
	for len(named) == 0 || p.More() {
		if p.Accept("|") {
			groups = append(groups, nil)
		}
		name := p.party()
		if slices.Contains(named, name) {
			p.Failf("%s is named twice", name)
		}
		named = append(named, name)
		groups[len(groups)-1] = append(groups[len(groups)-1], name)
	}
	if len(groups) < 2 {
		p.Failf(`a partition needs two groups or more, as in "partition n1 | n2 n3"`)
	}
	return func(pl *player) {
		pl.Partition(groups...)
		pl.settle()
	}
}

func parseCut(p *parser) action {
	link := labrpc.Link{From: p.party()}
	p.OneOf("word", "to")
	link.To = p.party()
	return func(pl *player) {
		pl.Cut(link)
		pl.settle()
	}
}

func parseHeal(*parser) action {
	return func(pl *player) {
		pl.Heal()
		pl.endRules(func(r *rule) bool { return r.every })
		pl.settle()
	}
}

// kinds tells the messages apart, by their names in a script.
var kinds = map[string]func(*labrpc.Packet) bool{
	"message":      func(*labrpc.Packet) bool { return true },
	"request":      requestOf(kvapi.SubmitRPC),
	"reply":        replyOf(kvapi.SubmitRPC),
	"vote-request": requestOf("Raft.RequestVote", "Raft.PreVote"),
	"vote-reply":   replyOf("Raft.RequestVote", "Raft.PreVote"),
	"entries":      func(p *labrpc.Packet) bool { return entriesIn(p) > 0 },
	"heartbeat":    func(p *labrpc.Packet) bool { return isAppend(p) && entriesIn(p) == 0 },
	"snapshot":     requestOf("Raft.InstallSnapshot"),
	"ack":          replyOf("Raft.AppendEntries", "Raft.InstallSnapshot"),
}

var isAppend = requestOf("Raft.AppendEntries")

func requestOf(methods ...string) func(*labrpc.Packet) bool {
	return func(p *labrpc.Packet) bool { return !p.IsReply() && slices.Contains(methods, p.Method) }
}

func replyOf(methods ...string) func(*labrpc.Packet) bool {
	return func(p *labrpc.Packet) bool { return p.IsReply() && slices.Contains(methods, p.Method) }
}

// entriesIn uses reflection, as Raft keeps its message types to itself.
func entriesIn(p *labrpc.Packet) int {
	if !isAppend(p) {
		return 0
	}
	return reflect.ValueOf(p.Body()).Elem().FieldByName("Entries").Len()
}

// selector is "KIND [from NAME] [to NAME]".
type selector struct {
	kind string
	link labrpc.Link
}

func (s selector) matches(p *labrpc.Packet) bool { return s.link.Matches(p.Link) && kinds[s.kind](p) }

func (p *parser) selector() selector {
	s := selector{kind: p.OneOf("kind of message", slices.Sorted(maps.Keys(kinds))...)}
	for p.More() {
		if p.OneOf("word", "from", "to") == "from" {
			s.link.From = p.party()
		} else {
			s.link.To = p.party()
		}
	}
	return s
}

// rule lies in wait for the next message that it selects, or for every one.
type rule struct {
	selector
	fate   labrpc.Fate
	every  bool
	line   int
	caught int
	ended  bool
}

func parseLose(p *parser) action      { return parseRule(p, labrpc.Drop) }
func parseHold(p *parser) action      { return parseRule(p, labrpc.Hold) }
func parseDuplicate(p *parser) action { return parseRule(p, labrpc.Duplicate) }
func parseCopy(p *parser) action      { return parseRule(p, labrpc.HoldCopy) }

func parseRule(p *parser, fate labrpc.Fate) action {
	every := p.OneOf("word", "next", "every") == "every"
	selected := p.selector()
	return func(pl *player) {
		pl.rules = append(pl.rules, &rule{selector: selected, fate: fate, every: every, line: pl.line})
	}
}

func (pl *player) endRules(which func(*rule) bool) {
	for _, r := range pl.rules {
		r.ended = r.ended || which(r)
	}
}

// fateOf decides each message that sets out over a working link.
func (pl *player) fateOf(p *labrpc.Packet) labrpc.Fate {
	pl.entriesSent += entriesIn(p)
	if pl.keepForFrozen(p) {
		return labrpc.Hold
	}
	for _, r := range pl.rules {
		if !r.ended && r.matches(p) {
			r.caught++
			r.ended = !r.every
			return r.fate
		}
	}
	return labrpc.Pass
}

func (pl *player) keepForFrozen(p *labrpc.Packet) bool {
	s := pl.server(p.To)
	if s == nil || !s.frozen {
		return false
	}
	if !slices.Contains(s.inbox, p) {
		s.inbox = append(s.inbox, p)
	}
	return true
}

func parseRelease(p *parser) action {
	selected := selector{kind: "message"}
	if p.More() {
		selected = p.selector()
	}
	return func(pl *player) {
		held := slices.DeleteFunc(pl.Net.Held(labrpc.Link{}), func(p *labrpc.Packet) bool { return !selected.matches(p) })
		pl.require(len(held) > 0, "no such message is held")
		pl.endRules(func(r *rule) bool { return r.every && r.fate == labrpc.Hold })
		pl.Net.Release(slices.DeleteFunc(held, pl.keepForFrozen)...)
		pl.settle()
	}
}
