package diagnose

import (
	"fmt"
	"slices"
	"strings"

	"github.com/raftlab/raftlab/internal/lab/probe"
)

// The roles.
const (
	follower  = "follower"
	candidate = "candidate"
	leader    = "leader"
)

// state is figure 2's state of one server at one moment. It is never changed.
type state struct {
	term, vote, commit, applied int
	role                        string // "" if unknown
	log                         logView
	next, match                 []int
}

// logView is a log without its placeholder. All before first is in a snapshot.
type logView struct {
	known   bool
	first   int
	entries []probe.Entry
}

// position names an entry.
type position struct{ index, term int }

func (p position) String() string { return fmt.Sprintf("%d@%d", p.index, p.term) }

func (l logView) last() int { return l.first + len(l.entries) - 1 }

func (l logView) at(index int) (probe.Entry, bool) {
	if index < l.first || index > l.last() {
		return probe.Entry{}, false
	}
	return l.entries[index-l.first], true
}

// holds is also true of an entry that a snapshot covers.
func (l logView) holds(p position) bool {
	entry, shown := l.at(p.index)
	return p.index < l.first || shown && entry.Term == p.term
}

func (s *schema) read(f *fields, servers int) *state {
	st := &state{
		term: f.number(s.paths[termPart]), vote: f.number(s.paths[votePart]),
		commit: f.number(s.paths[commitPart]), applied: f.number(s.paths[appliedPart]),
		role: s.readRole(f), log: s.readLog(f),
	}
	for peer := range servers {
		st.next, st.match = append(st.next, f.number(ofPeer(s.paths[nextPart], peer))), append(st.match, f.number(ofPeer(s.paths[matchPart], peer)))
	}
	return st
}

func (s *schema) readRole(f *fields) string {
	switch value := f.values[s.paths[rolePart]]; {
	case value == "":
		return ""
	case value == s.leader:
		return leader
	case value == s.follower, strings.Contains(strings.ToLower(value), "follow"):
		return follower
	default:
		return candidate
	}
}

func (s *schema) readLog(f *fields) logView {
	entries, base := f.logs[s.paths[logPart]], max(f.number(s.paths[basePart]), 0)
	if s.paths[basePart] == firstEntry && len(entries) > 0 {
		base = max(entries[0].Index, 0)
	}
	log := logView{known: s.has(logPart), first: base + s.shift[boolToInt(base > 0)], entries: entries}
	if len(entries) > 0 && (log.first <= 0 || log.first == base && !s.baseIsKept) {
		log.first, log.entries = log.first+1, entries[1:]
	}
	return log
}

// describe gives a state under the student's names.
func (s *schema) describe(st *state) string {
	if st == nil {
		return ""
	}
	var words []string
	add := func(p part, value any) {
		if s.has(p) {
			words = append(words, fmt.Sprintf("%s=%v", s.name(p), value))
		}
	}
	add(termPart, st.term)
	add(rolePart, st.role)
	add(votePart, st.vote)
	add(logPart, st.log)
	add(commitPart, st.commit)
	add(appliedPart, st.applied)
	if st.role == leader {
		add(nextPart, st.next)
		add(matchPart, st.match)
	}
	return strings.ReplaceAll(strings.Join(words, " "), fmt.Sprint(unknown), "-")
}

// String gives the end of the log as "[… 7@2 8@3]".
func (l logView) String() string {
	const shown = 4
	var slots []string
	from := max(l.first, l.last()-shown+1)
	if len(l.entries) == 0 && l.first > 1 {
		slots = append(slots, fmt.Sprint("snapshot to ", l.first-1))
	} else if from > 1 {
		slots = append(slots, "…")
	}
	for index := from; index <= l.last(); index++ {
		slots = append(slots, position{index, l.entries[index-l.first].Term}.String())
	}
	return "[" + strings.Join(slots, " ") + "]"
}

// transition is the writes that one goroutine made without letting another run or sending anything.
type transition struct {
	process       *process
	writes        []*step
	before, after *state
}

func (t *transition) last() *step { return t.writes[len(t.writes)-1] }

func (t *transition) cause() *message { return t.last().cause }

// save is a call of the persister.
type save struct {
	*step
	state *state // in memory at the time
}

// history is a server's states since it started.
type history struct {
	fields      *fields
	initial     *state
	transitions []*transition
	saves       []save
}

func (h *history) now() *state {
	if n := len(h.transitions); n > 0 {
		return h.transitions[n-1].after
	}
	return h.initial
}

// at returns the state just after a moment.
func (h *history) at(order int) *state { return h.between(order, order)[0] }

// between returns the state at one moment, and each up to another.
func (h *history) between(from, to int) []*state {
	i, _ := slices.BinarySearchFunc(h.transitions, from+1, func(t *transition, order int) int { return t.last().order - order })
	states := []*state{h.initial}
	if i > 0 {
		states[0] = h.transitions[i-1].after
	}
	for ; i < len(h.transitions) && h.transitions[i].last().order <= to; i++ {
		states = append(states, h.transitions[i].after)
	}
	return states
}

// lastTransition returns the latest for which wanted is true, or nil.
func (h *history) lastTransition(wanted func(*transition) bool) *transition {
	for _, t := range slices.Backward(h.transitions) {
		if wanted(t) {
			return t
		}
	}
	return nil
}

// lastSave looks into earlier incarnations too.
func (p *process) lastSave() (save, bool) {
	for ; p != nil; p = p.previous {
		if n := len(p.saves); n > 0 {
			return p.saves[n-1], true
		}
	}
	return save{}, false
}

// whileHandling returns the states that the receiver of a request had until it answered.
func (m *message) whileHandling() []*state {
	return m.receiver.between(m.delivered, m.reply.sender.order)
}

func always(states []*state, holds func(*state) bool) bool {
	return !slices.ContainsFunc(states, func(s *state) bool { return !holds(s) })
}
