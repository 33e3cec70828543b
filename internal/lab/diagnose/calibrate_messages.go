package diagnose

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"github.com/raftlab/raftlab/internal/lab/probe"
	"github.com/raftlab/raftlab/lab/record"
)

// messageTrackers follows the fields of one type of message.
type messageTrackers struct {
	term, index, indexTerm, commit tracker[string]
	declared                       []string
	// yeses and noes are replies that must have said so, by what was seen to follow.
	yeses, noes []*message
	isReply     bool
	bools       map[string]bool
}

// findMessages compares each message with the state of its sender.
func (c *calibration) findMessages() {
	all := map[messageType]*messageTrackers{}
	known := map[*message]*state{} // the sender's state
	applied := map[*fields]int{}
	c.walk(func(s sighting) {
		if s.is(record.Apply) || s.is(record.Installed) {
			applied[s.fields] = s.event.Index
		}
		m := s.sent()
		if m == nil {
			return
		}
		t := all[m.messageType()]
		if t == nil {
			t = &messageTrackers{bools: map[string]bool{}, isReply: m.request != nil}
			all[m.messageType()] = t
		}
		if known[m] = c.read(s.fields, 0); !c.readsCutLogs() && s.replay.hasSnapshotBefore(s.order) {
			known[m].log.known = false
		}
		c.sampleMessage(t, s.run, m, known[m])
		t.sortReply(m, known[m.request], known[m], applied[s.servers[m.to]]+1 < applied[s.fields])
	})
	for of, t := range all {
		byPlace := func(a, b string) int { return slices.Index(t.declared, a) - slices.Index(t.declared, b) }
		l := new(layout)
		l.term, _ = t.term.best(byPlace)
		other := func(t *tracker[string]) string {
			return cmp.Or(slices.DeleteFunc(t.verified(byPlace), func(path string) bool { return path == l.term || path == l.index })...)
		}
		l.index = other(&t.index)
		l.indexTerm, l.commit = other(&t.indexTerm), other(&t.commit)
		if t.isReply {
			l.consent, l.yes = t.consent(l.term)
		}
		c.layouts[of] = l
	}
	for m := range maps.Keys(known) {
		c.readContent(m)
	}
}

func (c *calibration) sampleMessage(t *messageTrackers, run int, m *message, sender *state) {
	sample := func(of *tracker[string], wanted ...int) {
		var agreeing []string
		scalars(*m.Body, "", func(path, text string) {
			if slices.ContainsFunc(wanted, func(n int) bool { return text == strconv.Itoa(n) }) {
				agreeing = append(agreeing, path)
			}
		})
		if wanted[0] > 0 { // a zero may be left out, and a placeholder's term may be anything
			of.sample(run, wanted[0], agreeing)
		}
	}
	scalars(*m.Body, "", func(path, text string) {
		if !slices.Contains(t.declared, path) {
			t.declared, t.bools[path] = append(t.declared, path), text == "true" || text == "false"
		}
	})
	named, log := unknown, sender.log
	switch {
	case m.Kind == record.VoteRequest:
		sample(&t.term, sender.term, sender.term+1) // a pre-vote is for the next term
		named = log.last()
	case m.isSnapshot():
		sample(&t.term, sender.term)
		named = log.first - 1
	case m.isAppend():
		sample(&t.term, sender.term)
		sample(&t.commit, max(sender.commit, 0)-c.origin)
		if sent := m.sender.Entries; len(sent) > 0 && sent[0].Command != "" && slotOf(log.entries, sent[0].Command) >= 0 {
			named = log.first + slotOf(log.entries, sent[0].Command) - 1
		}
	default:
		sample(&t.term, sender.term)
	}
	if named != unknown && log.known {
		sample(&t.index, named-c.origin)
		if e, shown := log.at(named); shown {
			sample(&t.indexTerm, e.term)
		}
	}
}

// sortReply keeps a reply whose meaning is known from outside its fields.
func (t *messageTrackers) sortReply(reply *message, asker, answerer *state, isFarBehind bool) {
	switch asked := reply.request; {
	case asked == nil || asker == nil:
	case asked.Kind == record.VoteRequest && isFarBehind, asked.isAppend() && (answerer.term > asker.term || leavesGap(asked, asker.log, answerer.log)):
		t.noes = append(t.noes, reply)
	case asked.Kind == record.VoteRequest && reply.elected, asked.isAppend() && asked.wrote(func(c probe.Change) bool { return c.IsLog && len(c.Entries) > 0 }):
		t.yeses = append(t.yeses, reply)
	}
}

// leavesGap is true of entries that begin past the end of their receiver's log.
func leavesGap(m *message, from, to logView) bool {
	sent := m.sender.Entries
	return from.known && to.known && len(sent) > 0 && sent[0].Command != "" && from.first+slotOf(from.entries, sent[0].Command) > to.last()+1
}

// consent returns the field that has one value in every yes, and never has that in a no.
// Code that shows too little for that is taken to say yes with its reply's only bool.
func (t *messageTrackers) consent(term string) (path, yes string) {
	bools := slices.DeleteFunc(slices.Clone(t.declared), func(path string) bool { return !t.bools[path] })
	for _, path := range slices.Concat(bools, t.declared) {
		if len(t.yeses) < 2 {
			break
		}
		yes = t.yeses[0].field(path)
		says := func(m *message) bool { return m.field(path) == yes }
		isProven := len(t.noes) > 0 && path != term || yes == "true"
		if isProven && !slices.ContainsFunc(t.noes, says) && !slices.ContainsFunc(t.yeses, func(m *message) bool { return !says(m) }) {
			return path, yes
		}
	}
	if len(bools) == 1 {
		return bools[0], "true"
	}
	return "", ""
}
