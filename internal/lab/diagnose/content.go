package diagnose

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/raftlab/raftlab/internal/lab/probe"
	"github.com/raftlab/raftlab/lab/record"
)

// unknown stands for a number that could not be told. A rule that needs it is not applied.
const unknown = math.MinInt

// content is a message's fields, by what they mean in figure 2.
type content struct {
	term int
	// index and indexTerm name an entry: the one before those sent, a candidate's
	// last, or a snapshot's last.
	index, indexTerm int
	commit           int
	entries          []probe.Entry
	preVote          bool
}

var (
	namesIndex     = regexp.MustCompile(`(prev|pre|last|include|snap).*(index|idx)`)
	namesIndexTerm = regexp.MustCompile(`(prev|pre|last|include|snap).*term`)
	namesTerm      = regexp.MustCompile(`^(leader|candidate|cur|current|reply)?term$`)
)

// meanings remembers what each name of a field stands for.
type meanings map[string]meaning

type meaning int

const (
	noMeaning meaning = iota
	meansTerm
	meansCommit
	meansIndex
	meansIndexTerm
)

func (known meanings) of(name string) meaning {
	m, seen := known[name]
	if seen {
		return m
	}
	switch lower := strings.ToLower(name); {
	case namesTerm.MatchString(lower):
		m = meansTerm
	case strings.Contains(lower, "commit"):
		m = meansCommit
	case namesIndex.MatchString(lower):
		m = meansIndex
	case namesIndexTerm.MatchString(lower):
		m = meansIndexTerm
	}
	known[name] = m
	return m
}

func (known meanings) read(m record.Message, entries []probe.Entry) content {
	c := content{term: unknown, index: unknown, indexTerm: unknown, commit: unknown, entries: entries}
	c.preVote = (m.Kind == record.VoteRequest || m.Kind == record.VoteReply) && strings.Contains(strings.ToLower(m.Method), "prevote")
	if m.Body != nil {
		known.fill(&c, "", *m.Body)
	}
	return c
}

func (known meanings) fill(c *content, prefix string, body record.Value) {
	for _, field := range body.Items {
		if field.Name == "" {
			continue
		}
		if field.Text == "" || field.Text == "true" || field.Text == "false" {
			c.preVote = c.preVote || field.Text == "true" && strings.HasPrefix(strings.TrimPrefix(strings.ToLower(field.Name), "is"), "pre")
			known.fill(c, prefix+field.Name, field)
			continue
		}
		target := [...]*int{meansTerm: &c.term, meansCommit: &c.commit, meansIndex: &c.index, meansIndexTerm: &c.indexTerm}[known.of(prefix+field.Name)]
		if number, err := strconv.Atoi(field.Text); target != nil && *target == unknown && err == nil {
			*target = number
		}
	}
}

func (m *message) isAppend() bool {
	return m != nil && (m.Kind == record.Entries || m.Kind == record.Heartbeat)
}

func (m *message) isSnapshot() bool { return m != nil && m.Kind == record.InstallSnapshot }

func (m *message) asksForVote() bool { return m != nil && m.Kind == record.VoteRequest && !m.preVote }

func (m *message) grantsVote() bool { return m.request.asksForVote() && m.Consents() }

// lastSent is the last index that an append or a snapshot vouches for.
func (m *message) lastSent() int { return m.index + len(m.entries) }

// activity is the sort of work that acting on m is.
func (m *message) activity() string {
	switch {
	case m == nil:
		return ""
	case m.request != nil:
		return m.request.activity() + " reply"
	case m.isAppend():
		return "append"
	default:
		return string(m.Kind)
	}
}

// String gives "AppendEntries from n1 (Term:2 …)".
func (m *message) String() string {
	return fmt.Sprintf("%s from %s, sent at %s (%s)", m.Label(), m.from, record.Clock(m.sent.At), shorten(m.Fields, 140))
}

func shorten(text string, limit int) string {
	if short := fmt.Sprintf("%.*s", limit, text); len(short) < len(text) {
		return short + "…"
	}
	return text
}
