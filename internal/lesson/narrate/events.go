package narrate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/raftlab/raftlab/lab/record"
)

// events gathers the sentences of one step. Servers that do the same thing
// share a sentence, and routine traffic gets none.
type events struct {
	sentences []*sentence
	byText    map[string]*sentence
	held      map[int]bool // by message
}

type sentence struct {
	subjects []string
	text     string
	times    int
	applied  int // the index, if it tells of an apply
}

func newEvents() events { return events{byText: map[string]*sentence{}, held: map[int]bool{}} }

func (h *events) add(e record.Event) {
	switch e.Kind {
	case record.Note:
		h.sentences = append(h.sentences, &sentence{text: strings.TrimSpace(e.Node + " " + e.Text)})
	case record.Apply:
		h.share(e.Node, fmt.Sprintf("apply|applies %d: %s", e.Index, cmp.Or(e.Text, "no-op"))).applied = e.Index
	case record.Snapshot:
		h.share(e.Node, fmt.Sprintf("take|takes a snapshot at %d", e.Index))
	case record.Installed:
		h.share(e.Node, fmt.Sprintf("load|loads a snapshot at %d", e.Index))
	case record.Role:
		if e.Leader {
			h.share(e.Node, fmt.Sprintf("lead|leads term %d", e.Term))
		}
	case record.Sent:
		h.addReply(e)
	case record.Held:
		h.held[e.Message.ID] = true
		h.count("held: " + describe(e))
	case record.Duplicated:
		h.count("copied: " + describe(e))
	case record.Lost:
		if e.Text == "dropped" || isClients(e.Message) {
			h.count(fmt.Sprintf("lost (%s): %s", e.Text, describe(e)))
		}
	case record.Delivered:
		if h.held[e.Message.ID] {
			h.count("arrives at last: " + describe(e))
		}
	default:
	}
}

// addReply tells of votes, and of refusals to take entries.
func (h *events) addReply(e record.Event) {
	fields := strings.Fields(e.Message.Fields)
	ballot := "a vote"
	if strings.HasSuffix(e.Message.Method, ".PreVote") {
		ballot = "a pre-vote"
	}
	switch {
	case e.Message.ReplyTo == 0 || isClients(e.Message):
	case slices.Contains(fields, "VoteGranted:true"):
		h.share(e.Node, fmt.Sprintf("grant|grants %s %s", e.Peer, ballot))
	case slices.Contains(fields, "VoteGranted:false"):
		h.share(e.Node, fmt.Sprintf("refuse|refuses %s %s", e.Peer, ballot))
	case slices.Contains(fields, "Success:false"):
		telling := slices.DeleteFunc(fields, func(field string) bool { return field == "Success:false" || strings.HasSuffix(field, ":0") })
		h.share(e.Node, fmt.Sprintf("refuse|refuses AppendEntries from %s (%s)", e.Peer, strings.Join(telling, " ")))
	}
}

func isClients(m record.Message) bool { return strings.HasPrefix(m.Method, "KVServer.") }

func describe(e record.Event) string {
	_, what, _ := strings.Cut(e.Message.Method, ".")
	switch isReply := e.Message.ReplyTo != 0; {
	case isClients(e.Message) && isReply:
		what = "reply"
	case isClients(e.Message):
		what = "request"
	case isReply:
		what += " reply"
	case strings.Contains(e.Message.Fields, " Entries:[] "):
		what = "heartbeat"
	}
	return fmt.Sprintf("%s from %s to %s", what, e.Node, e.Peer)
}

func (h *events) find(text string) *sentence {
	if h.byText[text] == nil {
		h.byText[text] = &sentence{text: text}
		h.sentences = append(h.sentences, h.byText[text])
	}
	return h.byText[text]
}

// share adds a subject to a sentence of the form "plural|singular and the rest".
func (h *events) share(subject, text string) *sentence {
	s := h.find(text)
	if i, found := slices.BinarySearch(s.subjects, subject); !found {
		s.subjects = slices.Insert(s.subjects, i, subject)
	}
	return s
}

func (h *events) count(text string) { h.find(text).times++ }

func (h *events) take() []string {
	var lines []string
	for len(h.sentences) > 0 {
		s, told := h.sentences[0], 1
		if run := runOfApplies(h.sentences); run > maxApplies {
			s.text, told = fmt.Sprintf("apply|applies %d to %d", s.applied, s.applied+run-1), run
		}
		lines, h.sentences = append(lines, s.String()), h.sentences[told:]
	}
	clear(h.byText)
	return lines
}

// maxApplies is the longest run of applies that is told one by one.
const maxApplies = 4

// runOfApplies counts the leading sentences in which the same servers apply one index after another.
func runOfApplies(sentences []*sentence) int {
	first := sentences[0]
	for i, s := range sentences {
		if s.applied == 0 || s.applied != first.applied+i || !slices.Equal(s.subjects, first.subjects) {
			return i
		}
	}
	return len(sentences)
}

func (s *sentence) String() string {
	switch {
	case s.times > 1:
		return fmt.Sprintf("%s (%d times)", s.text, s.times)
	case len(s.subjects) == 0:
		return s.text
	}
	verbs, rest, _ := strings.Cut(s.text, " ")
	verb, singular, _ := strings.Cut(verbs, "|")
	if len(s.subjects) == 1 {
		verb = singular
	}
	return fmt.Sprintf("%s %s %s", strings.Join(s.subjects, " "), verb, rest)
}
