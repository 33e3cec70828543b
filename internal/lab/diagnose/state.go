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
	termAt  int // among an entry's numbers
}

type entry struct {
	term    int
	command string
}

// position names an entry.
type position struct{ index, term int }

func (p position) String() string { return fmt.Sprintf("%d@%d", p.index, p.term) }

func (l logView) last() int { return l.first + len(l.entries) - 1 }

func (l logView) at(index int) (entry, bool) {
	if index < l.first || index > l.last() {
		return entry{}, false
	}
	e := l.entries[index-l.first]
	return entry{e.Numbers[l.termAt], e.Command}, true
}

// holds is also true of an entry that a snapshot covers.
func (l logView) holds(p position) bool {
	e, shown := l.at(p.index)
	return p.index < l.first || shown && e.term == p.term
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
		e, _ := l.at(index)
		slots = append(slots, position{index, e.term}.String())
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
	promises    map[part]*promise // the latest of each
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
