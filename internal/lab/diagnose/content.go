package diagnose

import (
	"fmt"
	"strings"

	"github.com/raftlab/raftlab/lab/record"
)

// content is a message's fields, by what they mean in figure 2.
type content struct {
	term int
	// index and indexTerm name an entry: the one before those sent, a candidate's
	// last, or a snapshot's last.
	index, indexTerm int
	commit           int
	entries          []entry
	consent          consent
	preVote          bool
}

// consent is whether a reply grants a vote, or takes entries.
type consent int

const (
	unread consent = iota
	yes
	no
)

// messageType tells apart what may have different fields.
type messageType struct{ method, activity string }

// layout has the path of each field of a message that has a meaning.
type layout struct {
	term, index, indexTerm, commit string
	// consent holds yes in a reply that says so.
	consent, yes string
}

func (m *message) messageType() messageType { return messageType{m.Method, m.activity()} }

// scalars calls see with each number, bool and string of a body that is not in a list.
func scalars(body record.Value, prefix string, see func(path, text string)) {
	for _, field := range body.Items {
		if field.Name != "" && field.Items != nil {
			scalars(field, prefix+field.Name+".", see)
		} else if field.Name != "" && field.Len == 0 {
			see(prefix+field.Name, field.Text)
		}
	}
}

// field returns the text of a field, or "" if that is a zero which the copy has left out.
func (m *message) field(path string) (found string) {
	scalars(*m.Body, "", func(at, text string) {
		if at == path {
			found = text
		}
	})
	return found
}

// readContent fills in what the reading knows of a message.
func (r *Reading) readContent(m *message) {
	l := r.layouts[m.messageType()]
	if l == nil {
		l = new(layout)
	}
	number := func(path string, origin int) int {
		if path == "" {
			return unknown
		} else if n := numberIn(m.field(path)); n != unknown {
			return n + origin
		}
		return origin
	}
	m.content = content{term: number(l.term, 0), index: number(l.index, r.origin), indexTerm: number(l.indexTerm, 0), commit: number(l.commit, r.origin)}
	for _, e := range m.sender.Entries {
		m.entries = append(m.entries, entry{e.Numbers[r.shape.term], e.Command})
	}
	if l.consent != "" && m.field(l.consent) == l.yes {
		m.consent = yes
	} else if l.consent != "" {
		m.consent = no
	}
}

// fieldNames returns the student's words for a message's meaningful fields.
func (r *Reading) fieldNames(m *message) (names []string) {
	if l := r.layouts[m.messageType()]; l != nil {
		for _, path := range []string{l.term, l.index, l.indexTerm, l.commit, l.consent} {
			names = append(names, strings.TrimPrefix(m.sender.Type+"."+path, "."))
		}
	}
	return names
}

func (m *message) isAppend() bool {
	return m != nil && (m.Kind == record.Entries || m.Kind == record.Heartbeat)
}

func (m *message) isSnapshot() bool { return m != nil && m.Kind == record.InstallSnapshot }

func (m *message) asksForVote() bool { return m != nil && m.Kind == record.VoteRequest && !m.preVote }

// isCall is true of a request to a service, from a client or from another group.
func (m *message) isCall() bool { return m != nil && m.Kind == record.Request }

// lastSent is the last index that an append or a snapshot vouches for.
func (m *message) lastSent() int { return m.index + len(m.entries) }

// activity is the sort of work that acting on m is.
func (m *message) activity() string {
	switch {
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
