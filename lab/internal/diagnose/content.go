package diagnose

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/raftlab/raftlab/lab/internal/probe"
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
	namesIndex     = regexp.MustCompile(`(prev|pre|last|includ|snap).*(index|idx)`)
	namesIndexTerm = regexp.MustCompile(`(prev|pre|last|includ|snap).*term`)
	namesTerm      = regexp.MustCompile(`^(leader|candidate|cur|current|reply)?term$`)
	namesCommit    = regexp.MustCompile(`commit`)
)

func readContent(m record.Message, entries []probe.Entry) content {
	c := content{term: unknown, index: unknown, indexTerm: unknown, commit: unknown, entries: entries}
	c.preVote = strings.Contains(strings.ToLower(m.Method), "prevote")
	if m.Body != nil {
		c.read("", *m.Body)
	}
	return c
}

func (c *content) read(prefix string, body record.Value) {
	for _, field := range body.Items {
		name := prefix + strings.ToLower(field.Name)
		number, err := strconv.Atoi(field.Text)
		switch {
		case field.Name == "":
		case field.Text == "true" && strings.HasPrefix(strings.TrimPrefix(name, "is"), "pre"):
			c.preVote = true
		case err != nil:
			c.read(name, field)
		case namesTerm.MatchString(name):
			c.term = number
		case namesCommit.MatchString(name):
			c.commit = number
		case namesIndex.MatchString(name) && c.index == unknown:
			c.index = number
		case namesIndexTerm.MatchString(name) && c.indexTerm == unknown:
			c.indexTerm = number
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
